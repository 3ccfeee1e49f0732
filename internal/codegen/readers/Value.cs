/// <summary>Invalid stands for a value that is absent, or whose bytes are malformed.</summary>
public enum PackType { Invalid, Null, Bool, Int, Uint, Float, String, Bytes, Reference, List, Map }

/// <summary>A value inside a pack, read in place.</summary>
public struct PackValue
{
    const double TwoTo63 = 9223372036854775808.0;

    static readonly byte[] operands =
    {
        0, 0, 0, 0, 1, 2, 4, 1, 2, 4, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 0, 0, 0, 0, 0, 1, 2, 4, 2, 4, 2, 4,
    };

    readonly byte[] data;
    readonly int end;
    int at; // after the token; text and bytes lie just before it
    ulong number;
    PackType type;

    // Reads the start of MessagePack data.
    internal PackValue(byte[] bytes, int start, int limit) : this()
    {
        data = bytes;
        at = start;
        end = limit;
        if (!Take(1)) return;
        int code = (int)number;
        if (code < 0x80 || code >= 0xe0)
        {
            Signed(1);
        }
        else if (code < 0xc0)
        {
            number &= code < 0xa0 ? 0x0fu : 0x1fu;
            Sized(code < 0x90 ? PackType.Map : code < 0xa0 ? PackType.List : PackType.String);
        }
        else if (Take(operands[code - 0xc0]))
        {
            Coded(code);
        }
    }

    /// <summary>The sort of the value.</summary>
    public PackType Type { get { return type; } }

    /// <summary>The number of entries of a list or map, and else zero.</summary>
    public int Count { get { return type == PackType.List || type == PackType.Map ? (int)number : 0; } }

    /// <summary>The value if it is a bool.</summary>
    public bool? AsBool() { return type == PackType.Bool ? number != 0 : (bool?)null; }

    /// <summary>The hash if the value is a reference.</summary>
    public ulong? AsReference() { return type == PackType.Reference ? number : (ulong?)null; }

    /// <summary>The value if it is text.</summary>
    public string AsString()
    {
        return type == PackType.String ? global::System.Text.Encoding.UTF8.GetString(data, at - (int)number, (int)number) : null;
    }

    /// <summary>The value if it is a whole number that fits.</summary>
    public long? AsInt()
    {
        if (type != PackType.Float) return type == PackType.Int ? unchecked((long)number) : (long?)null;
        double f = AsDouble().Value;
        return f >= -TwoTo63 && f < TwoTo63 && (long)f == f ? (long)f : (long?)null;
    }

    /// <summary>The value if it is a whole number that is not negative.</summary>
    public ulong? AsUint()
    {
        if (type == PackType.Uint) return number;
        long n = AsInt() ?? -1;
        return n >= 0 ? (ulong)n : (ulong?)null;
    }

    /// <summary>The value if it is a number that a double holds exactly.</summary>
    public double? AsDouble()
    {
        long n = unchecked((long)number);
        if (type == PackType.Float) return global::System.BitConverter.Int64BitsToDouble(n);
        if (type == PackType.Uint) return (number & 0x7ff) == 0 ? 2.0 * (long)(number >> 1) : (double?)null;
        double f = n;
        return type == PackType.Int && f < TwoTo63 && (long)f == n ? f : (double?)null;
    }

    /// <summary>The value under a key of a map.</summary>
    public PackValue this[string key]
    {
        get
        {
            foreach (Entry entry in this)
            {
                if (entry.Key.Is(key)) return entry.Value;
            }
            return default(PackValue);
        }
    }

    /// <summary>The value at a place in a list.</summary>
    public PackValue this[int place]
    {
        get
        {
            if (type != PackType.List || place < 0 || place >= Count) return default(PackValue);
            var value = new PackValue(data, at, end);
            for (; place > 0; place--) value = value.Next();
            return value;
        }
    }

    /// <summary>Lets foreach go through a list or map.</summary>
    public Enumerator GetEnumerator() { return new Enumerator(this); }

    /// <summary>An entry of a map, or of a list, whose entries have no key.</summary>
    public struct Entry
    {
        /// <summary>The parts of the entry.</summary>
        public PackValue Key, Value;
    }

    /// <summary>A place in a list or map.</summary>
    public struct Enumerator
    {
        readonly PackValue whole;
        Entry entry;
        int done;

        internal Enumerator(PackValue of) : this() { whole = of; }

        /// <summary>The entry at this place.</summary>
        public Entry Current { get { return entry; } }

        /// <summary>Moves on, if there is another entry.</summary>
        public bool MoveNext()
        {
            if (done == whole.Count) return false;
            entry.Value = done++ == 0 ? new PackValue(whole.data, whole.at, whole.end) : entry.Value.Next();
            if (whole.type == PackType.Map)
            {
                entry.Key = entry.Value;
                entry.Value = entry.Key.Next();
            }
            return true;
        }
    }

    // Compares text, and makes no garbage if it is ASCII.
    internal bool Is(string text)
    {
        if (type != PackType.String || text == null || (ulong)text.Length > number) return false;
        for (int i = 0, start = at - (int)number; i < text.Length; i++)
        {
            if (text[i] >= 0x80) return AsString() == text;
            if (data[start + i] != text[i]) return false;
        }
        return (ulong)text.Length == number;
    }

    internal PackValue Unwrapped() { return type == PackType.Bytes ? new PackValue(data, at - (int)number, at) : default(PackValue); }

    // The value that follows this one and all that is in it.
    PackValue Next()
    {
        PackValue value = this;
        for (long left = 1; left > 0 && value.type != PackType.Invalid; left--)
        {
            left += value.Count * (value.type == PackType.Map ? 2L : 1L);
            value = new PackValue(data, value.at, end);
        }
        return value;
    }

    // Reads a big-endian number.
    bool Take(int bytes)
    {
        if (bytes > end - at) return false;
        for (number = 0; bytes > 0; bytes--) number = number << 8 | data[at++];
        return true;
    }

    void Signed(int bytes)
    {
        ulong sign = 1UL << 8 * bytes - 1;
        number = unchecked((number ^ sign) - sign);
        type = PackType.Int;
    }

    // Accepts number as a length, if that many bytes remain.
    void Sized(PackType sort)
    {
        if (number > (ulong)(end - at)) return;
        type = sort;
        if (sort != PackType.List && sort != PackType.Map) at += (int)number;
    }

    void Coded(int code)
    {
        switch (code)
        {
            case 0xc0: type = PackType.Null; break;
            case 0xc2: case 0xc3: type = PackType.Bool; number = (ulong)(code & 1); break;
            case 0xc4: case 0xc5: case 0xc6: Sized(PackType.Bytes); break;
            case 0xc7: case 0xc8: case 0xc9: Reference(number); break;
            case 0xcb: type = PackType.Float; break;
            case 0xcc: case 0xcd: case 0xce: case 0xcf: type = number >> 63 != 0 ? PackType.Uint : PackType.Int; break;
            case 0xd0: case 0xd1: case 0xd2: case 0xd3: Signed(operands[code - 0xc0]); break;
            case 0xd7: Reference(8); break;
            case 0xd8: Reference(16); break;
            case 0xd9: case 0xda: case 0xdb: Sized(PackType.String); break;
            case 0xdc: case 0xdd: Sized(PackType.List); break;
            case 0xde: case 0xdf: Sized(PackType.Map); break;
        }
    }

    // Extension 1: a hash, then perhaps a name.
    void Reference(ulong length)
    {
        if (length < 8 || length >= (ulong)(end - at) || !Take(1) || number != 1 || !Take(8)) return;
        at += (int)length - 8;
        type = PackType.Reference;
    }
}
