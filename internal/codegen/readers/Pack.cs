/// <summary>A pack cannot be opened, or a value in it does not fit its generated type.</summary>
public sealed class PackException : global::System.Exception
{
    internal PackException(string message) : base(message) { }

    /// <summary>Whether a sound patch was refused because it was made for another pack.</summary>
    public bool WrongBase { get; internal set; }

    internal bool TooNew { get; set; }
}

/// <summary>An item of a pack, or none.</summary>
public partial struct PackItem
{
    const int FlagsPart = 0, NamePart = 1, KindPart = 2, FieldsPart = 3, TagsPart = 4, LabelsPart = 5, ExtraPart = 6;
    const int FingerprintPart = 2, IdPart = 3, RedirectsPart = 4;
    const long Hidden = 3, HasId = 16;

    readonly ulong hash;
    readonly PackValue parts;

    internal PackItem(ulong itemHash, PackValue itemParts)
    {
        hash = itemHash;
        parts = itemParts;
    }

    /// <summary>Whether the lookup found an item.</summary>
    public bool Exists { get { return hash != 0; } }

    /// <summary>The hash of the item's current name.</summary>
    public ulong Hash { get { return hash; } }

    /// <summary>The name, or the hash as text if the pack has no names.</summary>
    public string Name
    {
        get
        {
            string name = parts[NamePart].AsString();
            return string.IsNullOrEmpty(name) ? "0x" + hash.ToString("x16") : name;
        }
    }

    /// <summary>The kind, or "".</summary>
    public string Kind { get { return parts[KindPart].AsString() ?? ""; } }

    /// <summary>The map of fields.</summary>
    public PackValue Fields { get { return parts[FieldsPart].Unwrapped(); } }

    /// <summary>The list of tags.</summary>
    public PackValue Tags { get { return parts[TagsPart].Unwrapped(); } }

    /// <summary>The map of display names by language.</summary>
    public PackValue Labels { get { return parts[LabelsPart].Unwrapped(); } }

    /// <summary>The game's numeric id.</summary>
    public long? Id { get { return (Flags & HasId) != 0 ? Extra[IdPart].AsInt() : null; } }

    /// <summary>Whether the item has the tag.</summary>
    public bool HasTag(string tag)
    {
        foreach (PackValue.Entry entry in Tags)
        {
            if (entry.Value.Is(tag)) return true;
        }
        return false;
    }

    /// <summary>The display name. It falls back from "pt-BR" to "pt", to "en", to the first label, and from "zh-CN" to "zh-Hans". With no label it is "".</summary>
    public string Label(string language)
    {
        foreach (string wanted in Fallbacks(language))
        {
            foreach (PackValue.Entry entry in Labels)
            {
                if (Plain(entry.Key.AsString()) == wanted) return entry.Value.AsString() ?? "";
            }
        }
        PackValue.Enumerator first = Labels.GetEnumerator();
        return (first.MoveNext() ? first.Current.Value.AsString() : null) ?? "";
    }

    // The plain tags that can serve for a language, best first.
    internal static IEnumerable<string> Fallbacks(string language)
    {
        language = Plain(language);
        for (string tag = language; tag != ""; tag = tag.Substring(0, global::System.Math.Max(0, tag.LastIndexOf('-')))) yield return tag;
        foreach (string tag in SameScript(language)) yield return tag;
        yield return "en";
    }

    static readonly string[] Simplified = { "zh-hans", "zh-cn", "zh-sg" }, Traditional = { "zh-hant", "zh-tw", "zh-hk", "zh-mo" }, NoLanguages = { };

    // The tags that can stand in for a plain Chinese one, best first.
    internal static string[] SameScript(string tag)
    {
        return tag == "zh" || Extends(tag, Simplified) ? Simplified : Extends(tag, Traditional) ? Traditional : NoLanguages;
    }

    static bool Extends(string tag, string[] group)
    {
        foreach (string member in group)
        {
            if (tag.StartsWith(member, global::System.StringComparison.Ordinal) && (tag.Length == member.Length || tag[member.Length] == '-')) return true;
        }
        return false;
    }

    static string Plain(string language) { return (language ?? "").Replace('_', '-').ToLowerInvariant(); }

    long Flags { get { return parts[FlagsPart].AsInt() ?? 0; } }
    PackValue Extra { get { return parts[ExtraPart].Unwrapped(); } }
    internal bool IsHidden { get { return (Flags & Hidden) != 0; } }
    internal bool IsOfKind(string kind) { return parts[KindPart].Is(kind); }

    // The XXH3 of the name that has this 32-bit hash, which may be an old one.
    internal ulong? FingerprintOf(ulong wanted)
    {
        foreach (PackValue.Entry entry in Extra[RedirectsPart])
        {
            if (entry.Value[0].AsUint() == wanted) return entry.Value[1].AsUint();
        }
        return Extra[FingerprintPart].AsUint();
    }
}

/// <summary>A file written by itemreg pack. Any number of threads may read it.</summary>
public sealed partial class PackFile
{
    const int HeaderSize = 16, ChecksumSize = 4, FooterSize = 8, PilotSize = 8, SlotSize = 12, EntryHeadSize = 16;
    const long OffsetMask = 0x7fffffff;

    struct Index
    {
        public long Start, Pilots, Slots;
        public long End { get { return Start + Pilots * PilotSize + Slots * SlotSize; } }
        public bool Valid { get { return Slots > 0 && Pilots > 0 && (Pilots & Pilots - 1) == 0; } }
    }

    static readonly uint[] crcTable = MakeCrcTable();

    readonly byte[] data;
    readonly int end, count, blobs;
    readonly long dataVersion;
    readonly bool big;
    readonly PackHasher hasher;
    readonly Index hashes, ids;
    readonly long[] stamp;
    readonly PackFile under; // with a patch: the base. The other fields are then the overlay's, except for count and stamp

    /// <summary>Reads a file. Where a pack is not a plain file, give its bytes to the constructor.</summary>
    public static PackFile Load(string path) { return new PackFile(global::System.IO.File.ReadAllBytes(path)); }

    /// <summary>Uses bytes in place, so they must not change again. Throws PackException if they are not a whole pack.</summary>
    public PackFile(byte[] bytes)
    {
        data = bytes;
        if (StartsWith(data, "IRPT")) throw new PackException("not a pack but a patch: give it to Patched of the pack that it is for");
        if (!StartsWith(data, "IRPK")) throw NotA("pack", data);
        Require(data.Length >= HeaderSize + FooterSize && data[4] + data[6] == 255);
        RequireKnown(data[4] <= 2);
        big = data[5] == 'B';
        int summed = data.Length - ChecksumSize;
        long metadata = Size(12);
        Require(data[4] != 0 && (big || data[5] == 'L') && data[7] == 0 && Size(8) == data.Length);
        Require(Size(summed) == Checksum(data, summed) && 2 * metadata <= data.Length - HeaderSize - FooterSize);
        end = data.Length - FooterSize - (int)metadata;

        // After the archive's own header: a version, the algorithm, and 34 bytes of fixed size.
        int at = HeaderSize + 16;
        Require(metadata >= 18 && Text(HeaderSize, 4) == "IRAR");
        RequireKnown(data[HeaderSize + 4] <= 1 && data[at] <= 1);
        int letters = data[at + 1];
        Require(metadata >= 18 + letters + 34);
        string algorithm = Text(at + 2, letters);
        at += 2 + letters;
        hasher = new PackHasher(algorithm, data[at] == 0);
        RequireKnown(hasher.Known);
        dataVersion = unchecked((long)Number(at + 2, 8));
        hashes = new Index { Start = HeaderSize + metadata, Pilots = Size(at + 18), Slots = Size(at + 22) };
        ids = new Index { Start = hashes.End, Pilots = Size(at + 26), Slots = Size(at + 30) };
        Require(hashes.Valid && ids.Valid && Size(at + 10) <= Size(at + 14) && ids.End + Size(at + 14) * EntryHeadSize <= end);
        count = (int)Size(at + 10);
        blobs = at + 38;
        stamp = new long[] { data.Length, Size(hashes.Start - ChecksumSize), Size(summed) };
    }

    /// <summary>The number of items.</summary>
    public int Count { get { return count; } }

    /// <summary>The version of the newest migration, or 0.</summary>
    public long DataVersion { get { return dataVersion; } }

    /// <summary>Whether the pack hashes names as the generated constants do.</summary>
    public bool MatchesConstants { get { return hasher.IsOwn; } }

    /// <summary>Is PackHasher.HashName with the pack's own algorithm.</summary>
    public ulong Hash(string name) { return hasher.Sum(name, false); }

    /// <summary>Finds an item by its hash, which may be that of an old name.</summary>
    public PackItem Get(ulong hash)
    {
        long at = OffsetOf(hashes, hash);
        return at != 0 ? ItemAt(at) : under == null ? default(PackItem) : under.Get(hash);
    }

    /// <summary>Finds an item by the game's numeric id.</summary>
    public PackItem ById(long id)
    {
        long at = OffsetOf(ids, unchecked((ulong)id));
        return at != 0 ? ItemAt(at) : under == null ? default(PackItem) : under.ById(id);
    }

    /// <summary>Finds an item by what Hash takes, or by a hash as 0x text.</summary>
    public PackItem Lookup(string name)
    {
        ulong hash;
        if (ParseHash(name, out hash)) return Get(hash);
        PackItem item = Get(hash = Hash(name));
        return !item.Exists || !hasher.Narrow || item.FingerprintOf(hash) == hasher.Sum(name, true) ? item : default(PackItem);
    }

    /// <summary>Every item, in the order of their hashes.</summary>
    public IEnumerable<PackItem> All() { return under == null ? Own() : Merged(); }

    IEnumerable<PackItem> Own()
    {
        PackItem item;
        for (long at = ids.End; (item = ItemAt(at)).Exists; at += EntryHeadSize + Size(at + 8))
        {
            if (!item.IsHidden) yield return item;
        }
    }

    /// <summary>Every item of a kind: in the order of its sources if the schema declares it as ordered, and else in that of their hashes.</summary>
    public IEnumerable<PackItem> All(string kind)
    {
        foreach (PackItem item in InOrder("order:" + kind))
        {
            if (item.Exists && item.IsOfKind(kind)) yield return item;
        }
    }

    // The items that the blob of a name lists, or all if the metadata has no such blob.
    IEnumerable<PackItem> InOrder(string name)
    {
        int at = blobs;
        for (int left = Length(ref at); left > 1; left--)
        {
            int length = Length(ref at);
            bool wanted = Text(at, length) == name;
            at += length;
            length = Length(ref at);
            if (wanted) return Listed(at, at + length);
            at += length;
        }
        return All();
    }

    IEnumerable<PackItem> Listed(int at, int stop)
    {
        while (at + 8 <= stop)
        {
            ulong hash = 0;
            for (int i = 0; i < 8; i++) hash = hash << 8 | data[at++];
            yield return Get(hash);
        }
    }

    // Reads a varint of the metadata, and gives no more than the bytes that are left of that.
    int Length(ref int at)
    {
        long n = 0;
        for (int shift = 0; shift < 32 && at < hashes.Start; shift += 7)
        {
            n |= (long)(data[at] & 127) << shift;
            if (data[at++] < 128) break;
        }
        return (int)global::System.Math.Max(0, global::System.Math.Min(n, hashes.Start - at));
    }

    static void Require(bool sound)
    {
        if (!sound) throw new PackException("the pack is damaged: get it again, or make it anew with itemreg pack");
    }

    static void RequireKnown(bool known)
    {
        if (!known) throw new PackException("the pack was written by a newer itemreg: generate this reader again") { TooNew = true };
    }

    // Explains bytes with no known magic. Text is most often a server's error page.
    static PackException NotA(string what, byte[] bytes)
    {
        if (bytes == null || bytes.Length == 0) return new PackException("not a " + what + ": it is empty");
        bool isText = true, hasByteOrderMark = bytes.Length >= 3 && bytes[0] == 0xef && bytes[1] == 0xbb && bytes[2] == 0xbf;
        for (int i = hasByteOrderMark ? 3 : 0; i < bytes.Length && i < HeaderSize; i++)
        {
            isText &= bytes[i] >= ' ' ? bytes[i] <= '~' : bytes[i] >= '\t' && bytes[i] <= '\r';
        }
        return new PackException("not a " + what + ": " + (isText ? "it looks like a web page or other text, so check where it came from" : "make one with itemreg " + what));
    }

    static bool StartsWith(byte[] bytes, string magic)
    {
        return bytes != null && bytes.Length >= 4 && global::System.Text.Encoding.UTF8.GetString(bytes, 0, 4) == magic;
    }

    // The callers have checked that the bytes are there.
    string Text(int at, int length) { return global::System.Text.Encoding.UTF8.GetString(data, at, length); }
    long Size(long at) { return (long)Number(at, 4); }

    ulong Number(long at, int bytes)
    {
        ulong n = 0;
        for (int i = 0; i < bytes; i++) n = n << 8 | data[(int)at + (big ? i : bytes - 1 - i)];
        return n;
    }

    // Each 256 entries are for a byte that has one more after it, so that four go in one step.
    static uint[] MakeCrcTable()
    {
        var table = new uint[4 * 256];
        for (uint i = 0; i < table.Length; i++) table[i] = PackHasher.CrcStep(i < 256 ? i : table[i - 256]);
        return table;
    }

    static uint Checksum(byte[] data, int length)
    {
        uint[] t = crcTable;
        uint crc = 0xffffffff;
        int i = 0;
        for (; length - i >= 4; i += 4)
        {
            crc = t[768 + ((crc ^ data[i]) & 255)] ^ t[512 + ((crc >> 8 ^ data[i + 1]) & 255)] ^
                t[256 + ((crc >> 16 ^ data[i + 2]) & 255)] ^ t[crc >> 24 ^ data[i + 3]];
        }
        for (; i < length; i++) crc = t[(crc ^ data[i]) & 255] ^ crc >> 8;
        return ~crc;
    }

    // The offset that an index has for a number, or zero.
    long OffsetOf(Index index, ulong number)
    {
        unchecked
        {
            ulong key = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
            key = (key ^ key >> 27) * 0x94d049bb133111eb;
            key ^= key >> 31;
            ulong pilot = Number(index.Start + ((long)key & index.Pilots - 1) * PilotSize, 8);
            long slot = index.Start + index.Pilots * PilotSize + (long)PackHasher.High(key * pilot, (ulong)index.Slots) * SlotSize;
            return Number(slot, 8) == number ? Size(slot + 8) & OffsetMask : 0;
        }
    }

    PackItem ItemAt(long at)
    {
        long start = at + EntryHeadSize;
        if (at < ids.End || start > end || start + Size(at + 8) > end) return default(PackItem);
        return new PackItem(Number(at, 8), new PackValue(data, (int)start, (int)(start + Size(at + 8))));
    }

    internal static bool ParseHash(string text, out ulong hash)
    {
        hash = 0;
        if (text == null || text.Length < 3 || text.Length > 18 || text[0] != '0' || PackHasher.Lower(text[1]) != 'x') return false;
        for (int i = 2; i < text.Length; i++)
        {
            int digit = "0123456789abcdef".IndexOf((char)PackHasher.Lower(text[i]));
            if (digit < 0) return false;
            hash = hash << 4 | (uint)digit;
        }
        return true;
    }
}
