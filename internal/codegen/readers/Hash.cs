/// <summary>Hashes names as the registry does.</summary>
public struct PackHasher
{
    const int MaxName = 1024;
    const ulong Prime1 = 0x9e3779b185ebca87, Prime2 = 0xc2b2ae3d27d4eb4f, Prime3 = 0x165667b19e3779f9;

    static readonly string[] algorithms = { "xxh3", "fnv1a64", "crc32", "crc32-bzip2", "fnv1", "fnv1a", "lookup3", "joaat" };
    static readonly int[] mixing = { 4, 6, 8, 16, 19, 4 }, closing = { 14, 11, 25, 16, 4, 14, 24 };
    static readonly ulong[] secrets =
    {
@SECRET@
    };

    readonly int algorithm;
    readonly bool folded;

    internal PackHasher(string name, bool ignoreCase)
    {
        algorithm = global::System.Array.IndexOf(algorithms, name);
        folded = ignoreCase;
    }

    static readonly PackHasher own = new PackHasher("@ALGORITHM@", @FOLDED@);

    internal bool Known { get { return algorithm >= 0; } }
    internal bool Narrow { get { return algorithm > 1; } }
    internal bool IsOwn { get { return algorithm == own.algorithm && folded == own.folded; } }

    /// <summary>Returns the hash of a name as the constants have it. Where letter case is
    /// ignored, a name that is not ASCII gives zero: use its constant.</summary>
    public static ulong HashName(string name) { return own.Sum(name, false); }

    internal static int Lower(int c) { return c >= 'A' && c <= 'Z' ? c + 32 : c; }

    // With fingerprint, it returns the XXH3 that tells apart names of one 32-bit hash.
    internal ulong Sum(string name, bool fingerprint)
    {
        if (name == null || name.Length > MaxName) return 0;
        var text = new Input { Ascii = name, Folded = folded, Length = name.Length };
        foreach (char c in name)
        {
            if (c < 0x80) continue;
            if (folded) return 0;
            text.Bytes = global::System.Text.Encoding.UTF8.GetBytes(name);
            text.Length = text.Bytes.Length;
            break;
        }
        if (text.Length > MaxName) return 0;
        switch (fingerprint ? 0 : algorithm)
        {
            case 0: return Xxh3(text, text.Length);
            case 1: return Fnv(text, 0xcbf29ce484222325, 0x100000001b3, true);
            case 2: return Crc32(text);
            case 3: return Crc32BZip2(text);
            case 4: return Fnv(text, 0x811c9dc5, 0x1000193, false) & 0xffffffff;
            case 5: return Fnv(text, 0x811c9dc5, 0x1000193, true) & 0xffffffff;
            case 6: return Lookup3(text);
            default: return Joaat(text);
        }
    }

    // Bytes as a hash reads them: in lower case if they are folded, and zero past the end.
    struct Input
    {
        public string Ascii;
        public byte[] Bytes; // null if the text is ASCII
        public bool Folded;
        public int Length;

        public uint At(int i) { return i >= Length ? 0 : Bytes != null ? Bytes[i] : (uint)(Folded ? Lower(Ascii[i]) : Ascii[i]); }
        public uint Word32(int i) { return At(i) | At(i + 1) << 8 | At(i + 2) << 16 | At(i + 3) << 24; }
        public ulong Word64(int i) { return Word32(i) | (ulong)Word32(i + 4) << 32; }
    }

    // The high 64 bits of a product.
    internal static ulong High(ulong a, ulong b)
    {
        ulong a0 = a & 0xffffffff, a1 = a >> 32, b0 = b & 0xffffffff, b1 = b >> 32;
        ulong middle = a1 * b0 + (a0 * b0 >> 32);
        return a1 * b1 + (middle >> 32) + (a0 * b1 + (middle & 0xffffffff) >> 32);
    }

    static uint Rotate(uint x, int n) { return x << n | x >> 32 - n; }
    static ulong Rotate(ulong x, int n) { return x << n | x >> 64 - n; }
    static ulong Fold(ulong a, ulong b) { return unchecked(a * b) ^ High(a, b); }

    static ulong Secret(int at)
    {
        return at % 8 == 0 ? secrets[at / 8] : secrets[at / 8] >> at % 8 * 8 | secrets[at / 8 + 1] << 64 - at % 8 * 8;
    }

    static ulong Mix(Input text, int at, int key) { return Fold(text.Word64(at) ^ Secret(key), text.Word64(at + 8) ^ Secret(key + 8)); }

    static ulong Finish(ulong h)
    {
        h = unchecked((h ^ h >> 37) * 0x165667919e3779f9);
        return h ^ h >> 32;
    }

    // XXH3-64 with seed 0, for at most MaxName bytes.
    static ulong Xxh3(Input text, int n)
    {
        if (n <= 16) return Xxh3Short(text, n);
        if (n > 240) return Xxh3Long(text, n);
        unchecked
        {
            ulong h = (ulong)n * Prime1;
            if (n <= 128)
            {
                for (int i = 0; 32 * i < n; i++) h += Mix(text, 16 * i, 32 * i) + Mix(text, n - 16 * i - 16, 32 * i + 16);
                return Finish(h);
            }
            for (int i = 0; i < 8; i++) h += Mix(text, 16 * i, 16 * i);
            h = Finish(h);
            for (int i = 8; i < n / 16; i++) h += Mix(text, 16 * i, 16 * (i - 8) + 3);
            return Finish(h + Mix(text, n - 16, 119));
        }
    }

    static ulong Xxh3Short(Input text, int n)
    {
        unchecked
        {
            if (n > 8)
            {
                ulong a = text.Word64(0) ^ Secret(24) ^ Secret(32), b = text.Word64(n - 8) ^ Secret(40) ^ Secret(48), reversed = 0;
                for (int shift = 0; shift < 64; shift += 8) reversed = reversed << 8 | a >> shift & 0xff;
                return Finish((ulong)n + reversed + b + Fold(a, b));
            }
            ulong h = Secret(56) ^ Secret(64);
            if (n > 3)
            {
                h = ((ulong)text.Word32(0) << 32 | text.Word32(n - 4)) ^ Secret(8) ^ Secret(16);
                h = (h ^ Rotate(h, 49) ^ Rotate(h, 24)) * 0x9fb21c651e98df25;
                h = (h ^ (h >> 35) + (ulong)n) * 0x9fb21c651e98df25;
                return h ^ h >> 28;
            }
            if (n > 0) h = (text.At(0) << 16 | text.At(n / 2) << 24 | text.At(n - 1) | (uint)n << 8) ^ (uint)(Secret(0) ^ Secret(4));
            h = (h ^ h >> 33) * Prime2;
            h = (h ^ h >> 29) * Prime3;
            return h ^ h >> 32;
        }
    }

    static ulong Xxh3Long(Input text, int n)
    {
        unchecked
        {
            ulong[] lanes = { 0xc2b2ae3d, Prime1, Prime2, Prime3, 0x85ebca77c2b2ae63, 0x85ebca77, 0x27d4eb2f165667c5, 0x9e3779b1 };
            for (int stripe = 0, last = (n - 1) / 64; stripe <= last; stripe++)
            {
                int at = stripe < last ? 64 * stripe : n - 64, key = stripe < last ? 8 * stripe : 121;
                for (int i = 0; i < 8; i++)
                {
                    ulong word = text.Word64(at + 8 * i), keyed = word ^ Secret(key + 8 * i);
                    lanes[i ^ 1] += word;
                    lanes[i] += (keyed & 0xffffffff) * (keyed >> 32);
                }
            }
            ulong h = (ulong)n * Prime1;
            for (int i = 0; i < 8; i += 2) h += Fold(lanes[i] ^ Secret(11 + 8 * i), lanes[i + 1] ^ Secret(19 + 8 * i));
            return Finish(h);
        }
    }

    internal static uint CrcStep(uint crc)
    {
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
        return crc;
    }

    static uint Crc32(Input text)
    {
        uint crc = 0xffffffff;
        for (int i = 0; i < text.Length; i++) crc = CrcStep(crc ^ text.At(i));
        return ~crc;
    }

    static uint Crc32BZip2(Input text)
    {
        uint crc = 0xffffffff;
        for (int i = 0; i < text.Length; i++)
        {
            crc ^= text.At(i) << 24;
            for (int bit = 0; bit < 8; bit++) crc = crc << 1 ^ (crc >> 31) * 0x04c11db7;
        }
        return ~crc;
    }

    static ulong Fnv(Input text, ulong h, ulong prime, bool xorFirst)
    {
        for (int i = 0; i < text.Length; i++) h = unchecked(xorFirst ? (h ^ text.At(i)) * prime : h * prime ^ text.At(i));
        return h;
    }

    static uint Joaat(Input text)
    {
        unchecked
        {
            uint h = 0;
            for (int i = 0; i < text.Length; i++)
            {
                h += text.At(i);
                h += h << 10;
                h ^= h >> 6;
            }
            h += h << 3;
            h ^= h >> 11;
            return h + (h << 15);
        }
    }

    // Each step works on the next word of the three, so they take turns in a, b and c.
    static uint Lookup3(Input text)
    {
        unchecked
        {
            uint a = 0xdeadbeef + (uint)text.Length, b = a, c = a;
            if (text.Length == 0) return c;
            for (int at = 0; ; at += 12)
            {
                a += text.Word32(at);
                b += text.Word32(at + 4);
                c += text.Word32(at + 8);
                if (text.Length - at <= 12) break;
                foreach (int n in mixing)
                {
                    uint mixed = a - c ^ Rotate(c, n);
                    a = b;
                    b = c + b;
                    c = mixed;
                }
            }
            foreach (int n in closing)
            {
                uint closed = (c ^ b) - Rotate(b, n);
                c = a;
                a = b;
                b = closed;
            }
            return b;
        }
    }
}
