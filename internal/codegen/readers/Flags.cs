    // The names are those of the bits, from the lowest. An unused bit has an empty one.
    internal static ulong ReadFlags(PackValue v, int depth, string[] names)
    {
        if (!Opens(v, PackType.List, depth)) return 0;
        return Fill(new ulong[1], v, depth, (bits, key, value, d) =>
        {
            int bit = Place(value, names);
            if (bit < 0 || names[bit] == "") throw new misfitError();
            bits[0] |= 1UL << bit;
        })[0];
    }
