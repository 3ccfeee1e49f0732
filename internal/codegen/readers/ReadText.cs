    internal static @TEXT@ ReadText(PackValue v, int depth)
    {
        if (!Opens(v, PackType.Map, depth)) return null;
        return Fill(new @TEXT@(), v, depth, (texts, key, value, d) =>
        {
            if (key.Type != PackType.String) throw new misfitError();
            texts[key.AsString()] = ReadString(value);
        });
    }
