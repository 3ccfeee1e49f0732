    // Finds the one item of a kind. It goes through all items only if that no longer has the likely hash.
    static PackItem Find(PackFile pack, ulong likely, string kind)
    {
        if (pack.Get(likely).IsOfKind(kind)) return pack.Get(likely);
        foreach (PackItem item in pack.All(kind)) return item;
        return default(PackItem);
    }
