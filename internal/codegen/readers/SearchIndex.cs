public sealed partial class PackSearch
{
    // A name or label. Texts are numbered by length and then by item, which are the last two rules of ranking.
    struct Text
    {
        public string Stored;
        public int Item, Source, Length, Spelling;
        public int FirstWord, EndWord; // in Index.Starts
    }

    // Places in the texts, sorted by their first few letters, so that those which begin alike lie side by side.
    sealed class Tails
    {
        public const int NotFirst = 1 << 15;

        public readonly int Depth;
        public readonly int[] At, Texts;
        public readonly ushort[] Shapes; // NotFirst, and bit i if a word ends after i + 1 letters
        readonly char[] letters;

        public Tails(List<int> places, int depth, char[] allLetters, int[] textAt, bool[] isEdge)
        {
            Depth = depth;
            letters = allLetters;
            At = places.ToArray();
            Texts = new int[At.Length];
            var next = new int[0x10001];
            for (int d = depth - 1; d >= 0; d--)
            {
                global::System.Array.Clear(next, 0, next.Length);
                foreach (int at in places) next[letters[at + d] + 1]++;
                for (int c = 1; c < next.Length; c++) next[c] += next[c - 1];
                foreach (int at in At) Texts[next[letters[at + d]]++] = at;
                Texts.CopyTo(At, 0);
            }
            Shapes = new ushort[At.Length];
            for (int i = 0; i < At.Length; i++)
            {
                int at = At[i], shape = letters[at - 1] == 0 ? 0 : NotFirst;
                for (int d = 0; d < depth; d++) if (isEdge[at + d + 1]) shape |= 1 << d;
                Texts[i] = textAt[at];
                Shapes[i] = (ushort)shape;
            }
        }

        // Of some tails that share d letters, those whose next is from lo to hi.
        public Range Narrow(Range some, int d, int lo, int hi)
        {
            return d >= Depth ? some : new Range { Start = First(some, d, lo), End = First(some, d, hi + 1) };
        }

        int First(Range some, int d, int least)
        {
            while (some.Start < some.End)
            {
                int middle = some.Start + (some.End - some.Start) / 2;
                if (letters[At[middle] + d] < least) some.Start = middle + 1; else some.End = middle;
            }
            return some.Start;
        }
    }

    // What a query has found in a text so far. Costs are the least that its words could have there.
    struct Lead { public int Word, Found, Cost, WordCost; }

    // Finds the texts that are worth ranking. It may offer too many, or promise too good a rank, but never the reverse.
    sealed class Index
    {
        // How many letters are sorted. Longer words are looked up by that many.
        const int HeadDepth = 12, InnerDepth = 5;

        public readonly Text[] Texts;
        public readonly char[] Letters; // of all texts, with zeros between them
        public readonly int[] Starts;
        public readonly Lead[] Leads;
        public readonly int[] Touched; // the texts that have a lead
        public int TouchedCount;

        readonly Tails heads, inners; // from the start of each word, and from inside words
        readonly byte[] shared; // how many letters each of heads shares with the one before
        readonly int[] skip; // the next of heads that shares fewer
        readonly int[] states = new int[HeadDepth + 1];
        int word, late; // the number of the word being looked up, from 1, and its cost if it does not come first

        // The texts come in order of item, and have their Stored, Item and Source.
        public Index(List<Text> texts, Folder folder)
        {
            var letters = new global::System.Text.StringBuilder("\0");
            var starts = new List<int>();
            var next = new int[MaxLetters + 2 * MostParts + 2];
            for (int i = 0; i < texts.Count; i++)
            {
                Text t = texts[i];
                folder.Fold(t.Stored, true);
                t.FirstWord = starts.Count;
                for (int w = 0; w <= folder.Words; w++) starts.Add(letters.Length + folder.Starts[w]);
                t.EndWord = starts.Count - 1;
                t.Spelling = folder.Spelling;
                next[(t.Length = folder.Length) + 1]++;
                letters.Append(folder.Letters, 0, folder.Length).Append('\0');
                texts[i] = t;
            }
            Letters = letters.Append('\0', HeadDepth).ToString().ToCharArray();
            Starts = starts.ToArray();
            Texts = new Text[texts.Count];
            for (int n = 1; n < next.Length; n++) next[n] += next[n - 1];
            foreach (Text t in texts) Texts[next[t.Length]++] = t;
            Leads = new Lead[Texts.Length];
            Touched = new int[Texts.Length];

            List<int> headPlaces = new List<int>(), innerPlaces = new List<int>();
            var textAt = new int[Letters.Length];
            var isEdge = new bool[Letters.Length];
            foreach (int at in Starts) isEdge[at] = true;
            for (int id = 0; id < Texts.Length; id++) AddPlaces(id, headPlaces, innerPlaces, textAt);
            heads = new Tails(headPlaces, HeadDepth, Letters, textAt, isEdge);
            inners = new Tails(innerPlaces, InnerDepth, Letters, textAt, isEdge);

            shared = new byte[heads.At.Length + 1];
            skip = new int[heads.At.Length];
            for (int i = skip.Length - 1; i > 0; i--)
            {
                while (shared[i] < HeadDepth && Letters[heads.At[i] + shared[i]] == Letters[heads.At[i - 1] + shared[i]]) shared[i]++;
                if (shared[i] > 0) skip[i] = EndOf(i, shared[i]);
            }
        }

        void AddPlaces(int id, List<int> headPlaces, List<int> innerPlaces, int[] textAt)
        {
            Text t = Texts[id];
            int least = MinInside;
            for (int at = Starts[t.FirstWord]; at < Starts[t.EndWord]; at++)
            {
                textAt[at] = id;
                if (Tables.unspaced.Of(Letters[at]) != 0) least = 1;
            }
            for (int w = t.FirstWord; w < t.EndWord; w++)
            {
                headPlaces.Add(Starts[w]);
                for (int at = Starts[w] + 1; at + least <= Starts[w + 1]; at++) innerPlaces.Add(at);
            }
        }

        // The first of heads after i that does not share n letters with it.
        int EndOf(int i, int n)
        {
            for (i++; shared[i] >= n;) i = skip[i];
            return i;
        }

        // Fills Leads and Touched.
        public void Look(Matcher query)
        {
            while (TouchedCount > 0) Leads[Touched[--TouchedCount]] = new Lead();
            for (word = 1; word <= query.Count; word++)
            {
                Word w = query.Words[word - 1];
                late = word == 1 ? Late : 0;
                Range exact = LookIn(heads, w, Whole, w.Length, Completed);
                if (w.MayBeInside) LookIn(inners, w, Inside, 0, Inside);
                if (w.Typos > 0) LookWithTypos(w, exact);
            }
        }

        // Marks the tails that begin with a word, and returns them, and marks those that complete it.
        Range LookIn(Tails tails, Word w, int cost, int length, int completedCost)
        {
            var stem = new Range { End = tails.At.Length };
            int d = 0;
            for (; d < w.Length - 1; d++) stem = tails.Narrow(stem, d, w.Letters[w.At + d], w.Letters[w.At + d]);
            for (int k = 0; k < w.Completions; k++)
            {
                Completion c = w.Completion[k];
                Range some = c.Settled == 0 ? tails.Narrow(stem, d, c.Lo, c.Hi) : tails.Narrow(tails.Narrow(stem, d, c.Settled, c.Settled), d + 1, c.Lo, c.Hi);
                Mark(tails, some.Start, some.End, completedCost, 0);
            }
            Range exact = tails.Narrow(stem, d, w.Letters[w.At + d], w.Letters[w.At + d]);
            Mark(tails, exact.Start, exact.End, cost, length);
            return exact;
        }

        // Runs the word's automaton over heads, and over the letters that they share only once.
        void LookWithTypos(Word w, Range exact)
        {
            states[0] = w.Start;
            for (int i = 0, n; i < skip.Length; i = EndOf(i, n))
            {
                int at = heads.At[i], state = states[n = shared[i]];
                do
                {
                    char c = Letters[at + n];
                    state = c == 0 ? 0 : w.Step(state, c, n);
                    states[++n] = state;
                    if (state == 0) break;
                    int typos = n == HeadDepth ? 1 : w.TyposAt(state, n), length = n == HeadDepth ? 0 : n;
                    if (typos <= 0) continue;
                    int end = EndOf(i, n);
                    Mark(heads, i, global::System.Math.Min(end, exact.Start), typos * Typo, length);
                    Mark(heads, global::System.Math.Max(i, exact.End), end, typos * Typo, length);
                } while (n < HeadDepth);
            }
        }

        // Notes that the word may match some tails at a cost, plus the fit of length letters unless that is zero.
        void Mark(Tails tails, int from, int to, int cost, int length)
        {
            int last = length > 0 && length <= tails.Depth ? 1 << length - 1 : 0;
            Lead[] leads = Leads;
            for (int i = from; i < to; i++)
            {
                int id = tails.Texts[i], shape = tails.Shapes[i], least = shape >= Tails.NotFirst ? cost + late : cost;
                if (last != 0) least += ((shape & last) != 0 ? Whole : Prefix) + ((shape & last - 1) != 0 ? Joined : 0);
                if (leads[id].Word != word)
                {
                    if (leads[id].Found++ == 0) Touched[TouchedCount++] = id;
                    leads[id].Word = word;
                    leads[id].Cost += leads[id].WordCost = least;
                }
                else if (least < leads[id].WordCost)
                {
                    leads[id].Cost += least - leads[id].WordCost;
                    leads[id].WordCost = least;
                }
            }
        }
    }
}
