// A patch builds a small pack, the overlay, which is then asked before its base.
public sealed partial class PackFile
{
    const int PatchHeaderSize = 40;
    const byte FromPatch = 0, FromItem = 1, FromBlobs = 2, FromOverlay = 3;

    /// <summary>Is Patched with the bytes of a file.</summary>
    public PackFile LoadPatch(string path) { return Patched(global::System.IO.File.ReadAllBytes(path)); }

    /// <summary>
    /// Takes a file written by itemreg patch, and returns a pack that answers as the new one would and takes the next patch.
    /// This pack stays as it is, and the patch is not kept. Throws PackException if the patch is damaged or for another pack.
    /// </summary>
    public PackFile Patched(byte[] patch)
    {
        if (StartsWith(patch, "IRPK")) throw new PackException("not a patch but a pack: open it with new PackFile");
        if (!StartsWith(patch, "IRPT")) throw NotA("patch", patch);
        try
        {
            Require(patch.Length >= PatchHeaderSize + ChecksumSize && patch[4] + patch[6] == 255);
            RequireKnown(patch[4] <= 1);
            int summed = patch.Length - ChecksumSize;
            Require(patch[4] == 1 && patch[5] == 'L' && patch[7] == 0 && Little(patch, 8) == patch.Length && Little(patch, summed) == Checksum(patch, summed));
            if (Little(patch, 16) == stamp[0] && Little(patch, 20) == stamp[1] && Little(patch, 24) == stamp[2]) return new PackFile(this, patch);
        }
        catch (PackException e)
        {
            throw new PackException(e.TooNew ? "the patch was written by a newer itemreg: generate this reader again" :
                "the patch is damaged: get it again, or make it anew with itemreg patch");
        }
        throw new PackException("the patch is for another pack: use the pack that it was made from, or get the new pack") { WrongBase = true };
    }

    PackFile(PackFile old, byte[] patch) : this(old.RunSteps(patch))
    {
        long total = (long)count + old.count;
        for (long slot = hashes.Start + hashes.Pilots * PilotSize; slot < hashes.End; slot += SlotSize)
        {
            ulong hash = Number(slot, 8);
            if (hash != 0 && old.Get(hash).Hash == hash) total--;
        }
        Require(total >= count && total <= int.MaxValue);
        count = (int)total;
        stamp = new long[] { Little(patch, 28), Little(patch, 32), Little(patch, 36) };
        under = old;
    }

    static long Little(byte[] bytes, long at) { return bytes[at] + (bytes[at + 1] << 8) + (bytes[at + 2] << 16) + ((long)bytes[at + 3] << 24); }

    // Builds the overlay.
    byte[] RunSteps(byte[] patch)
    {
        Require(Little(patch, 12) <= int.MaxValue && Little(patch, 12) <= 2 * (patch.Length + stamp[0]));
        var overlay = new byte[Little(patch, 12)];
        long built = 0, stop = patch.Length - ChecksumSize;
        for (long at = PatchHeaderSize; at < stop; )
        {
            byte code = patch[at];
            int head = code == FromPatch ? 5 : code == FromItem ? 17 : 9;
            Require(code <= FromOverlay && at + head <= stop);
            long length = Little(patch, at + 1), offset = code == FromPatch ? at + head : Little(patch, at + 5);
            global::System.ArraySegment<byte> source =
                code == FromPatch ? Part(patch, 0, stop) :
                code == FromItem ? RecordOf((ulong)Little(patch, at + 13) << 32 | (ulong)Little(patch, at + 9)) :
                code == FromBlobs ? Part(data, blobs, hashes.Start - ChecksumSize) : Part(overlay, 0, built);
            Require(offset + length <= source.Count && built + length <= overlay.Length);
            global::System.Buffer.BlockCopy(source.Array, source.Offset + (int)offset, overlay, (int)built, (int)length);
            built += length;
            at += code == FromPatch ? head + length : head;
        }
        Require(built == overlay.Length);
        return overlay;
    }

    static global::System.ArraySegment<byte> Part(byte[] bytes, long start, long stop)
    {
        Require(start <= stop);
        return new global::System.ArraySegment<byte>(bytes, (int)start, (int)(stop - start));
    }

    global::System.ArraySegment<byte> RecordOf(ulong hash)
    {
        long at = OffsetOf(hashes, hash);
        if (at == 0 && under != null) return under.RecordOf(hash);
        return ItemAt(at).Exists ? Part(data, at + EntryHeadSize, at + EntryHeadSize + Size(at + 8)) : Part(data, 0, 0);
    }

    // The items of the overlay, and those of the base that it does not cover, in the order of their hashes.
    IEnumerable<PackItem> Merged()
    {
        IEnumerator<PackItem> own = Own().GetEnumerator();
        bool more = own.MoveNext();
        foreach (PackItem item in under.All())
        {
            for (; more && own.Current.Hash <= item.Hash; more = own.MoveNext()) yield return own.Current;
            if (OffsetOf(hashes, item.Hash) == 0) yield return item;
        }
        for (; more; more = own.MoveNext()) yield return own.Current;
    }
}
