public sealed partial class PackSearch
{
    // A rank says how well a text matches; lower is better. Each rule has a few bits, an earlier rule
    // higher ones, and the lowest three are for the language. These are one step down under each.
    const int Respelled = 1 << 25, Inexact = 2 * Respelled, Typo = 1 << 19, MaxTypos = Respelled / Typo - 1;
    const int Whole = 0, Joined = 1 << 11, Prefix = 2 * Joined, Completed = 3 * Joined, Inside = 4 * Joined;
    const int Late = 1 << 3, Skipped = 2 * Late, MaxSkipped = 3, Reversed = 8 * Late;
    const int MaxWords = 32, MinInside = 3;

    // What a syllable may turn into with more keys: the letter Settled, unless that is zero, then one from Lo to Hi.
    struct Completion { public int Settled, Lo, Hi; }

    // One word of a query, with the automaton that counts its typos.
    //
    // A state has five rows of five bits. After n letters of a text, bit b of a row says that they can be read as the
    // word's first n + b - 2. The rows are for readings with no, one and two typos to spare, and for those that reach
    // the first two rows if the next letter completes a swap.
    sealed class Word
    {
        public const int Row = 31;
        const int OneTypoFrom = 4, TwoTyposFrom = 8, MaxFuzzy = 60;

        public char[] Letters; // of the whole query
        public int At, Length, Typos, Completions;
        public bool Unspaced, MayBeInside;
        public int AnyTypo; // Row, or zero for a word of three letters, which may only have lost one
        public readonly Completion[] Completion = new Completion[2];
        readonly char[] padded = new char[MaxFuzzy + 8];

        public void Set(char[] letters, int at, int length, bool isLast)
        {
            Letters = letters;
            At = at;
            Length = length;
            Typos = Completions = 0;
            Unspaced = MayBeInside = false;
            if (isLast) Complete(letters[at + length - 1]);
            int first = letters[at] >> 10 == 0xd800 >> 10 ? Pair(letters[at], letters[at + 1]) : letters[at];
            if (Tables.classes.Of(first) == (int)Class.Digit) return;
            for (int i = 0; i < length; i++) Unspaced |= Tables.unspaced.Of(letters[at + i]) != 0;
            MayBeInside = Unspaced || length >= MinInside;
            if (length > MaxFuzzy || length < OneTypoFrom - 1) return;
            Typos = length >= TwoTyposFrom ? 2 : 1;
            AnyTypo = length >= OneTypoFrom ? Row : 0;
            for (int i = 0; i < length + 6; i++) padded[2 + i] = i < length ? letters[at + i] : '\0';
        }

        // While a syllable is being typed, it can grow, or lose its final to the next one.
        void Complete(int c)
        {
            if (Hangul.IsInitial(c)) StartingWith(0, c - Hangul.FirstInitial);
            if (!Hangul.IsSyllable(c)) return;
            int vowel = (c - Hangul.FirstSyllable) / Hangul.Finals % Hangul.Vowels, final = (c - Hangul.FirstSyllable) % Hangul.Finals;
            int[] keys = Tables.finalKeys.Of(final); // how many finals grow out of it, which stays, and which initial moves on
            int more = final > 0 ? keys[0] : (1 + Tables.vowelKeys.Of(vowel)[0]) * Hangul.Finals - 1;
            Completion[Completions++] = new Completion { Lo = c, Hi = c + more };
            if (final > 0) StartingWith(c - final + keys[1], keys[2]);
        }

        void StartingWith(int settled, int initial)
        {
            int lo = Hangul.FirstSyllable + initial * Hangul.PerInitial;
            Completion[Completions++] = new Completion { Settled = settled, Lo = lo, Hi = lo + Hangul.PerInitial - 1 };
        }

        public int Start { get { return Typos == 2 ? 28 | 12 << 5 | 4 << 10 : 4 | 8 & AnyTypo | 4 << 5; } }

        // The state after the text's next letter, of which n came before. Zero means that no match can follow.
        public int Step(int state, char c, int n)
        {
            if (n > Length + 1) return 0;
            char[] p = padded;
            int same = (p[n] == c ? 1 : 0) | (p[n + 1] == c ? 2 : 0) | (p[n + 2] == c ? 4 : 0) | (p[n + 3] == c ? 8 : 0) | (p[n + 4] == c ? 16 : 0);
            if (state <= Row) return state & same;
            int hadOne = state >> 5 & Row, hadTwo = state >> 10 & Row, two = hadTwo & same;
            int one = hadOne & same | hadTwo >> 1 | hadTwo | two << 1 | state >> 20 & same << 1;
            int none = state & same | hadOne >> 1 | (hadOne | one << 1 | state >> 15 & same << 1) & AnyTypo;
            return none | one << 5 | two << 10 | (hadOne & same >> 1) << 15 | (hadTwo & same >> 1) << 20;
        }

        // The fewest typos with which n letters are the whole word, or -1.
        public int TyposAt(int state, int n)
        {
            int bit = Length - n + 2;
            if (bit < 0 || bit > 4 || (state >> bit & 1) == 0) return -1;
            return Typos - (state >> bit + 5 & 1) - (state >> bit + 10 & 1);
        }
    }

    // The letters at which a word matched. An End of zero is no match.
    struct Place { public int Start, End, Cost; }

    // A query, and the rules by which one text matches it.
    sealed class Matcher
    {
        public readonly Folder Typed = new Folder();
        public readonly Word[] Words = new Word[MaxWords];
        public int Count, Missing;
        public Place[] Places = new Place[MaxWords]; // of each word, in the text last ranked
        Place[] spare = new Place[MaxWords];

        char[] letters;
        int[] starts;
        int firstWord, endWord, spelling;
        Place best;
        int after; // where the previous word ended
        bool blocked; // a match was passed over because another word has it

        public void Set(string text)
        {
            Typed.Fold(text, false);
            Count = global::System.Math.Min(Typed.Words, MaxWords);
            for (int i = 0; i < Count; i++)
            {
                if (Words[i] == null) Words[i] = new Word();
                Words[i].Set(Typed.Letters, Typed.Starts[i], Typed.Starts[i + 1] - Typed.Starts[i], i == Count - 1);
            }
        }

        // Chooses the text: the words of textStarts from first up to end.
        public void Look(char[] textLetters, int[] textStarts, int first, int end, int textSpelling)
        {
            letters = textLetters;
            starts = textStarts;
            firstWord = first;
            endWord = end;
            spelling = textSpelling;
        }

        // Ranks the text by all but its language and Missing words, or gives -1 if those are too many.
        // Words choose their letters in the order typed. If that leaves one out, they choose again with that one first.
        public int Rank(int maxMissing)
        {
            int leftOut = Assign(0, maxMissing);
            if (leftOut < 0) return -1;
            int rank = Total();
            if (leftOut > 0)
            {
                int missing = Missing;
                Swap();
                Assign(leftOut, Count);
                int second = Total();
                if (Missing < missing || Missing == missing && second < rank) rank = second;
                else { Swap(); Missing = missing; }
            }
            return Missing <= maxMissing ? rank : -1;
        }

        void Swap() { Place[] other = Places; Places = spare; spare = other; }

        // Returns the earliest word whose matches were all taken, or zero, or -1 if too many have none at all.
        int Assign(int first, int maxAbsent)
        {
            int leftOut = after = 0;
            for (int i = 0; i < Count; i++) Places[i] = new Place();
            if (first > 0) Places[first] = Find(Words[first]);
            for (int i = 0; i < Count; i++)
            {
                if (Places[i].End == 0) Places[i] = Find(Words[i]);
                if (Places[i].End > 0) after = Places[i].End;
                else if (!blocked && --maxAbsent < 0) return -1;
                else if (blocked && leftOut == 0) leftOut = i;
            }
            return leftOut;
        }

        int Total()
        {
            int rank = 0, typos = Missing = 0, begin = starts[firstWord], end = begin;
            for (int i = 0; i < Count; i++)
            {
                Place p = Places[i];
                if (p.End == 0) { Missing++; continue; }
                typos += p.Cost / Typo;
                rank += p.Cost % Typo + (p.Start == end ? 0 : end == begin ? Late : p.Start < end ? Reversed : Between(end, p.Start) * Skipped);
                end = p.End;
            }
            if (typos > 0 || Missing > 0 || starts[endWord] - begin != Typed.Length || !Has(begin, 0, Typed.Length)) rank += Inexact;
            else if (spelling != Typed.Spelling) rank += Respelled;
            return rank + global::System.Math.Min(typos, MaxTypos) * Typo;
        }

        int Between(int from, int to)
        {
            int words = 0;
            for (int i = firstWord; starts[i] < to && words < MaxSkipped; i++) if (starts[i] >= from) words++;
            return words;
        }

        // Whether the text has some of the query's letters at a place.
        bool Has(int at, int from, int length)
        {
            if (at + length > starts[endWord]) return false;
            for (int i = 0; i < length; i++) if (letters[at + i] != Typed.Letters[from + i]) return false;
            return true;
        }

        Place Find(Word w)
        {
            best = new Place();
            blocked = false;
            for (int i = firstWord; i < endWord; i++)
            {
                if (Has(starts[i], w.At, w.Length)) Offer(starts[i], starts[i] + w.Length, Fit(i, starts[i] + w.Length));
            }
            if (w.Completions > 0) FindComposing(w);
            if (w.MayBeInside && best.End == 0) FindInside(w);
            if (w.Typos > 0 && best.End == 0) FindWithTypos(w);
            return best;
        }

        // Keeps a place if it is free and the best so far: the cheapest, then the first after the previous word, then the longest.
        void Offer(int start, int end, int cost)
        {
            for (int i = 0; i < Count; i++)
            {
                if (start < Places[i].End && Places[i].Start < end) { blocked = true; return; }
            }
            if (best.End == 0 || cost < best.Cost || cost == best.Cost && (start == best.Start || best.Start < after && start >= after))
            {
                best = new Place { Start = start, End = end, Cost = cost };
            }
        }

        void FindInside(Word w)
        {
            for (int i = firstWord; i < endWord; i++)
            {
                for (int at = starts[i] + 1, last = starts[i + 1] - (w.Unspaced ? 1 : w.Length); at <= last; at++)
                {
                    if (Has(at, w.At, w.Length)) Offer(at, at + w.Length, Inside);
                }
            }
        }

        void FindComposing(Word w)
        {
            for (int i = firstWord, start = starts[i], end = starts[endWord]; start < end; start++)
            {
                if (start == starts[i + 1]) i++;
                if (!Has(start, w.At, w.Length - 1)) continue;
                for (int k = 0; k < w.Completions; k++)
                {
                    Completion c = w.Completion[k];
                    int at = start + w.Length - 1;
                    if (c.Settled != 0 && (at == end || letters[at++] != c.Settled)) continue;
                    if (at < end && letters[at] >= c.Lo && letters[at] <= c.Hi) Offer(start, at + 1, start == starts[i] ? Completed : Inside);
                }
            }
        }

        void FindWithTypos(Word w)
        {
            for (int i = firstWord, end = starts[endWord]; i < endWord; i++)
            {
                for (int start = starts[i], n = 0, state = w.Start; start + n < end && state != 0;)
                {
                    state = w.Step(state, letters[start + n], n++);
                    int typos = w.TyposAt(state, n);
                    if (typos < 0) continue;
                    int fit = Fit(i, start + n);
                    if (w.AnyTypo != 0 || fit <= Joined) Offer(start, start + n, typos * Typo + fit);
                }
            }
        }

        // How a match from the start of word i up to end lies on the words.
        int Fit(int i, int end)
        {
            int j = i + 1;
            while (starts[j] < end) j++;
            return (starts[j] == end ? Whole : Prefix) + (j > i + 1 ? Joined : 0);
        }
    }
}
