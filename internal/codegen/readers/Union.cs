    // Returns the place of a union's case among the names, from 1, or 0 for null.
    internal static int ReadCase(PackValue v, int depth, string tag, string[] names)
    {
        if (!Opens(v, PackType.Map, depth)) return 0;
        int place = Place(v[tag], names);
        if (place < 0) throw new misfitError { Path = tag };
        return place + 1;
    }
