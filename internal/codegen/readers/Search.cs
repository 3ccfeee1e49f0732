public partial struct PackItem
{
    internal PackValue SearchedOldNames { get { return Extra[RedirectsPart]; } }
}

/// <summary>Finds items by name, label, tag and kind, quickly enough for every keystroke. It is for one thread at a time.</summary>
public sealed partial class PackSearch
{
    /// <summary>What to find. The default lists every item by name.</summary>
    public struct Query
    {
        /// <summary>What was typed. In it, #tag requires a tag and -#tag excludes it.</summary>
        public string Text;

        /// <summary>The language to prefer, such as "pt-BR". The default is "en". All are searched.</summary>
        public string Lang;

        /// <summary>An item must have all of Tags and none of WithoutTags, and be of one of Kinds if there are any.</summary>
        public string[] Tags, WithoutTags, Kinds;

        /// <summary>How many hits to skip, and the most to give after that. A Limit of zero gives all.</summary>
        public int Offset, Limit;
    }

    /// <summary>An item that matched.</summary>
    public struct Hit
    {
        /// <summary>The item.</summary>
        public PackItem Item;

        /// <summary>The label, name or old name that matched best, and its language if it is a label. With no words, both are "".</summary>
        public string Text, Lang;

        /// <summary>No item has all the words of the query, and so neither has this one.</summary>
        public bool Partial;
    }

    /// <summary>The chars of a string from Start up to End.</summary>
    public struct Range
    {
        /// <summary>Indexes into the string.</summary>
        public int Start, End;
    }

    const int MaxQuery = 254, NameSource = 0, OldNameSource = 1;

    // The ranks under the rule of language. For pt-BR, they are pt-BR, pt, none, en, the name, pt-PT, ja and old names.
    const int OwnLang = 0, ParentLang = 1, AncestorLang = 2, English = 3, ItemName = 4, SiblingLang = 5, OtherLang = 6, OldName = 7;

    readonly PackFile pack;
    readonly PackItem[] items; // in order of name
    readonly Filter filter;
    readonly Index index;
    readonly List<string> sources = new List<string> { "", "" }; // the languages of labels, after the two sorts of name
    readonly int[] languageRanks;
    string language; // that languageRanks are for

    readonly Folder folder = new Folder();
    readonly Matcher matcher = new Matcher();
    readonly bool[] isKept; // by item; all false between uses
    readonly long[] keys; // the best texts so far, each as its rank above its number
    int keyCount;
    long cutoff; // no key from here up can be among those wanted

    /// <summary>Indexes a pack. That reads every item, so do it once, and perhaps on another thread.</summary>
    public PackSearch(PackFile pack)
    {
        this.pack = pack;
        items = new List<PackItem>(pack.All()).ToArray();
        string[] names = global::System.Array.ConvertAll(items, item => item.Name);
        global::System.Array.Sort(names, items, new NameOrder());
        filter = new Filter(items);
        var texts = new List<Text>();
        for (int i = 0; i < items.Length; i++)
        {
            foreach (PackValue.Entry label in items[i].Labels)
            {
                texts.Add(new Text { Item = i, Source = SourceOf(label.Key.AsString() ?? ""), Stored = label.Value.AsString() ?? "" });
            }
            if (!IsHash(names[i])) texts.Add(new Text { Item = i, Source = NameSource, Stored = names[i] });
            foreach (PackValue.Entry old in items[i].SearchedOldNames)
            {
                texts.Add(new Text { Item = i, Source = OldNameSource, Stored = old.Value[2].AsString() ?? "" });
            }
        }
        index = new Index(texts, folder);
        languageRanks = new int[sources.Count];
        isKept = new bool[items.Length];
        keys = new long[texts.Count];
    }

    /// <summary>Replaces the content of hits with the items that match, best first. Reuse the list to make no garbage.</summary>
    public void Find(Query query, List<Hit> hits)
    {
        hits.Clear();
        string text = filter.Set(query);
        int skip = global::System.Math.Max(query.Offset, 0);
        int wanted = query.Limit <= 0 || query.Limit > int.MaxValue - skip ? int.MaxValue : skip + query.Limit;
        ulong pasted = Pasted(text);
        matcher.Set(pasted != 0 ? "" : text);
        if (matcher.Count == 0)
        {
            for (int i = 0, n = 0; i < items.Length && n < wanted; i++)
            {
                if ((pasted == 0 || items[i].Hash == pasted) && filter.Allows(i) && n++ >= skip) hits.Add(new Hit { Item = items[i], Text = "", Lang = "" });
            }
            return;
        }
        RankLanguages(query.Lang ?? "");
        index.Look(matcher);
        int missing = 0;
        while (!Choose(missing, wanted) && missing < matcher.Count / 2) missing++;
        for (int i = skip; i < keyCount; i++)
        {
            Text t = index.Texts[keys[i] & int.MaxValue];
            hits.Add(new Hit { Item = items[t.Item], Text = t.Stored, Lang = sources[t.Source], Partial = missing > 0 });
        }
    }

    /// <summary>Replaces the content of ranges with the parts of a name or label that the query's words match, in order.</summary>
    public void Highlight(Query query, string text, List<Range> ranges)
    {
        ranges.Clear();
        matcher.Set(filter.Set(query));
        folder.Fold(text ?? "", true);
        matcher.Look(folder.Letters, folder.Starts, 0, folder.Words, folder.Spelling);
        matcher.Rank(matcher.Count);
        for (int at = 0; at < folder.Length; at++)
        {
            for (int i = 0; i < matcher.Count; i++)
            {
                Place p = matcher.Places[i];
                if (p.End == 0 || p.Start != at) continue;
                var range = new Range { Start = folder.Sources[at].Start, End = folder.Sources[p.End - 1].End };
                int last = ranges.Count - 1;
                if (last < 0 || range.Start > ranges[last].End) ranges.Add(range);
                else ranges[last] = new Range { Start = ranges[last].Start, End = range.End };
            }
        }
    }

    // Fills keys from the texts that lack so many words, and says whether there are any.
    // It ranks only those that could be among the best.
    bool Choose(int missing, int wanted)
    {
        keyCount = 0;
        cutoff = long.MaxValue;
        Lead[] leads = index.Leads;
        for (int i = 0, needed = matcher.Count - missing; i < index.TouchedCount; i++)
        {
            int id = index.Touched[i];
            if (leads[id].Found < needed) continue;
            int least = leads[id].Found > needed ? 0 : global::System.Math.Min(leads[id].Cost, MaxTypos * Typo);
            int languageRank = languageRanks[index.Texts[id].Source];
            if (missing > 0 || least >= Typo || index.Texts[id].Length != matcher.Typed.Length) least += Inexact;
            if (Key(least + languageRank, id) >= cutoff) continue;
            Text t = index.Texts[id];
            if (!filter.Allows(t.Item)) continue;
            matcher.Look(index.Letters, index.Starts, t.FirstWord, t.EndWord, t.Spelling);
            int rank = matcher.Rank(missing);
            if (rank < 0 || Key(rank + languageRank, id) >= cutoff) continue;
            keys[keyCount++] = Key(rank + languageRank, id);
            if (keyCount / 2 > wanted) Trim(wanted);
        }
        Trim(wanted);
        return keyCount > 0;
    }

    static long Key(int rank, int id) { return ((long)rank << 31) + id; }

    // Sorts keys and keeps the best text of each item that is wanted. Array.Sort makes garbage on some runtimes.
    void Trim(int wanted)
    {
        int left = keyCount, kept = 0;
        for (int i = left / 2 - 1; i >= 0; i--) Sink(keys[i], i, left);
        while (--left > 0)
        {
            long key = keys[left];
            keys[left] = keys[0];
            Sink(key, 0, left);
        }
        for (int i = 0; i < keyCount && kept < wanted; i++)
        {
            int item = index.Texts[keys[i] & int.MaxValue].Item;
            if (!isKept[item]) keys[kept++] = keys[i];
            isKept[item] = true;
        }
        for (int i = 0; i < kept; i++) isKept[index.Texts[keys[i] & int.MaxValue].Item] = false;
        if ((keyCount = kept) == wanted) cutoff = keys[kept - 1];
    }

    void Sink(long key, int at, int count)
    {
        for (int child; (child = 2 * at + 1) < count; at = child)
        {
            if (child + 1 < count && keys[child + 1] > keys[child]) child++;
            if (keys[child] <= key) break;
            keys[at] = keys[child];
        }
        keys[at] = key;
    }

    int SourceOf(string lang)
    {
        if (sources.IndexOf(lang, OldNameSource + 1) < 0) sources.Add(lang);
        return sources.LastIndexOf(lang);
    }

    void RankLanguages(string lang)
    {
        if (lang == language) return;
        string want = Canonical(language = lang);
        languageRanks[NameSource] = ItemName;
        languageRanks[OldNameSource] = OldName;
        for (int i = OldNameSource + 1; i < sources.Count; i++)
        {
            string have = Canonical(sources[i]);
            if (want == have) languageRanks[i] = OwnLang;
            else if (want.StartsWith(have + "-", global::System.StringComparison.Ordinal)) languageRanks[i] = want.LastIndexOf('-') == have.Length ? ParentLang : AncestorLang;
            else if (global::System.Array.IndexOf(PackItem.SameScript(want), have) >= 0) languageRanks[i] = AncestorLang;
            else languageRanks[i] = have == "en" ? English : want.Split('-')[0] == have.Split('-')[0] ? SiblingLang : OtherLang;
        }
    }

    string Canonical(string lang) { return lang == "" ? "en" : filter.Fold(lang, 0, lang.Length).Replace('_', '-'); }

    // The item whose hash a text is, or zero.
    ulong Pasted(string text)
    {
        int start = 0, end = text.Length;
        while (start < end && Tables.spaces.Of(text[start]) != 0) start++;
        while (start < end && Tables.spaces.Of(text[end - 1]) != 0) end--;
        if (end - start < 3 || text[start] != '0') return 0;
        text = text.Substring(start, end - start);
        return IsHash(text) ? pack.Lookup(text).Hash : 0;
    }

    static bool IsHash(string text)
    {
        ulong hash;
        return PackFile.ParseHash(text, out hash);
    }

    // Without regard to ASCII case, and then as the bytes of UTF-8 would be.
    sealed class NameOrder : IComparer<string>
    {
        public int Compare(string a, string b)
        {
            for (int i = 0; i < a.Length && i < b.Length; i++)
            {
                if (a[i] != b[i] && Weight(a[i]) != Weight(b[i])) return Weight(a[i]) - Weight(b[i]);
            }
            return a.Length != b.Length ? a.Length - b.Length : string.CompareOrdinal(a, b);
        }

        static int Weight(char c) { return c >> 11 == 0xd800 >> 11 ? c + 0x10000 : PackHasher.Lower(c); }
    }
}
