public sealed partial class PackSearch
{
    // Chooses items by kind and tags, which it knows by number. Case and width make no difference.
    sealed class Filter
    {
        readonly Dictionary<string, int> byKey = new Dictionary<string, int>(), bySpelling = new Dictionary<string, int>();
        readonly int[] kindOf, firstTag; // by item
        readonly List<int> tags = new List<int>(), with = new List<int>(), without = new List<int>(), kinds = new List<int>();
        readonly global::System.Text.StringBuilder key = new global::System.Text.StringBuilder(), rest = new global::System.Text.StringBuilder();

        public Filter(PackItem[] items)
        {
            kindOf = new int[items.Length];
            firstTag = new int[items.Length + 1];
            for (int i = 0; i < items.Length; i++)
            {
                kindOf[i] = Learn(items[i].Kind);
                foreach (PackValue.Entry tag in items[i].Tags) tags.Add(Learn(tag.Value.AsString() ?? ""));
                firstTag[i + 1] = tags.Count;
            }
        }

        int Learn(string name)
        {
            int number;
            if (bySpelling.TryGetValue(name, out number)) return number;
            string folded = Fold(name, 0, name.Length);
            if (!byKey.TryGetValue(folded, out number)) byKey.Add(folded, number = byKey.Count);
            return bySpelling[name] = number;
        }

        // Takes a query's filters, and returns its text, cut to length and without the tags.
        public string Set(Query query)
        {
            Fill(with, query.Tags);
            Fill(without, query.WithoutTags);
            Fill(kinds, query.Kinds);
            string text = query.Text ?? "";
            int length = 0;
            bool tagged = false;
            for (int n = 0; n < MaxQuery && length < text.Length; n++) tagged |= Narrow(Next(text, ref length)) == '#';
            if (!tagged) return length == text.Length ? text : text.Substring(0, length);
            rest.Length = 0;
            for (int start = 0, end; start < length; start = end + 1)
            {
                for (end = start; end < length && Tables.spaces.Of(text[end]) == 0;) end++;
                if (end > start && !TakeTag(text, start, end)) rest.Append(' ', rest.Length > 0 ? 1 : 0).Append(text, start, end - start);
            }
            return rest.ToString();
        }

        bool TakeTag(string text, int at, int end)
        {
            bool excluded = Narrow(text[at]) == '-', isNumber = true;
            if (excluded) at++;
            if (at == end || Narrow(text[at++]) != '#') return false;
            if (at == end) return true; // still being typed
            for (int i = at; i < end; i++) isNumber &= Narrow(text[i]) >= '0' && Narrow(text[i]) <= '9';
            if (isNumber && !excluded) return false; // "Ticket #2"
            (excluded ? without : with).Add(NumberOf(text, at, end));
            return true;
        }

        static int Narrow(int r) { return r > 0xff00 && r < 0xff5f ? r - 0xff00 + ' ' : r; }

        void Fill(List<int> numbers, string[] names)
        {
            numbers.Clear();
            for (int i = 0, number; names != null && i < names.Length; i++)
            {
                string name = names[i] ?? "";
                numbers.Add(bySpelling.TryGetValue(name, out number) ? number : NumberOf(name, 0, name.Length));
            }
        }

        int NumberOf(string text, int at, int end)
        {
            int number;
            return byKey.TryGetValue(Fold(text, at, end), out number) ? number : -1;
        }

        public string Fold(string text, int at, int end)
        {
            for (key.Length = 0; at < end;)
            {
                int r = Next(text, ref at);
                int[] parts = Tables.parts.Of(r);
                if (parts == null) Append(r);
                else foreach (int part in parts) Append(part);
            }
            return key.ToString();
        }

        void Append(int r)
        {
            int syllable = key.Length > 0 ? Hangul.Compose(key[key.Length - 1], r) : 0;
            if (syllable != 0) key[key.Length - 1] = (char)syllable;
            else if ((r = Small(r)) <= 0xffff) key.Append((char)r);
            else key.Append(High(r)).Append(Low(r));
        }

        public bool Allows(int item)
        {
            for (int i = 0; i < with.Count; i++) if (!Has(item, with[i])) return false;
            for (int i = 0; i < without.Count; i++) if (Has(item, without[i])) return false;
            return kinds.Count == 0 || kinds.Contains(kindOf[item]);
        }

        bool Has(int item, int tag)
        {
            for (int i = firstTag[item]; i < firstTag[item + 1]; i++) if (tags[i] == tag) return true;
            return false;
        }
    }
}
