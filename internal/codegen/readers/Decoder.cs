// Fills the generated types. Null gives a type's default.
static class PackDecoder
{
    const int MaxDepth = 64;

    internal delegate T Reader<T>(PackValue v, int depth);

    // Gathers, on its way out, the path of a value that does not fit. Its name starts in lower case
    // so that it hides no generated type.
    sealed class misfitError : global::System.Exception
    {
        public string Path = "";

        public void Under(string key) { Path = key + (Path == "" ? "" : ".") + Path; }
    }

    internal static T ReadWhole<T>(PackItem item, Reader<T> read) where T : class
    {
        try
        {
            return read(item.Fields, 0) ?? Absent<T>(default(PackValue));
        }
        catch (misfitError e)
        {
            throw new PackException("item " + item.Name + ": field " + e.Path + " does not fit its type: generate the code again");
        }
    }

    static T Absent<T>(PackValue v)
    {
        if (v.Type != PackType.Null) throw new misfitError();
        return default(T);
    }

    static bool Opens(PackValue v, PackType type, int depth) { return v.Type == type && depth < MaxDepth || Absent<bool>(v); }

    internal static bool ReadBool(PackValue v) { return v.AsBool() ?? Absent<bool>(v); }
    internal static string ReadString(PackValue v) { return v.AsString() ?? Absent<string>(v); }
    internal static ulong ReadReference(PackValue v) { return v.AsReference() ?? Absent<ulong>(v); }
    internal static double ReadDouble(PackValue v) { return v.AsDouble() ?? Absent<double>(v); }

    internal static long ReadInt(PackValue v, long most)
    {
        long n = v.AsInt() ?? Absent<long>(v);
        return n >= -most - 1 && n <= most ? n : Absent<long>(v);
    }

    internal static ulong ReadUint(PackValue v, ulong most)
    {
        ulong n = v.AsUint() ?? Absent<ulong>(v);
        return n <= most ? n : Absent<ulong>(v);
    }

    // A fraction is rounded. An integer must survive, and so must the magnitude.
    internal static float ReadFloat(PackValue v)
    {
        double wide = ReadDouble(v);
        float f = (float)wide;
        return !float.IsInfinity(f) && (f == wide || v.Type == PackType.Float && f != 0) ? f : Absent<float>(v);
    }

    static int Place(PackValue v, string[] texts)
    {
        for (int i = 0; i < texts.Length; i++)
        {
            if (v.Is(texts[i])) return i;
        }
        return -1;
    }

    internal static int ReadChoice(PackValue v, string[] values)
    {
        int place = Place(v, values);
        return place >= 0 ? place + 1 : Absent<int>(v);
    }

    // Calls add for each entry of a list or map.
    static T Fill<T>(T into, PackValue v, int depth, global::System.Action<T, PackValue, PackValue, int> add)
    {
        int place = 0;
        foreach (PackValue.Entry entry in v)
        {
            try
            {
                if (entry.Value.Type == PackType.Invalid) throw new misfitError();
                add(into, entry.Key, entry.Value, depth + 1);
                place++;
            }
            catch (misfitError e)
            {
                e.Under(entry.Key.AsString() ?? place.ToString());
                throw;
            }
        }
        return into;
    }

    internal static List<T> ReadList<T>(PackValue v, int depth, Reader<T> read)
    {
        if (!Opens(v, PackType.List, depth)) return null;
        return Fill(new List<T>(), v, depth, (list, key, value, d) => list.Add(read(value, d)));
    }

    internal static Dictionary<K, T> ReadMap<K, T>(PackValue v, int depth, Reader<K> readKey, Reader<T> read)
    {
        if (!Opens(v, PackType.Map, depth)) return null;
        return Fill(new Dictionary<K, T>(), v, depth, (map, key, value, d) =>
        {
            if (key.Type == PackType.Null) throw new misfitError();
            map[readKey(key, d)] = read(value, d);
        });
    }

    internal static object ReadAny(PackValue v, int depth)
    {
        switch (v.Type)
        {
            case PackType.Bool: return v.AsBool().Value;
            case PackType.Int: return v.AsInt().Value;
            case PackType.Uint: return v.AsUint().Value;
            case PackType.Reference: return v.AsReference().Value;
            case PackType.Float: return v.AsDouble().Value;
            case PackType.String: return v.AsString();
            case PackType.List: return ReadList<object>(v, depth, ReadAny);
            default: return ReadMap<string, object>(v, depth, (key, d) => ReadString(key), ReadAny);
        }
    }
@TYPES@
}
