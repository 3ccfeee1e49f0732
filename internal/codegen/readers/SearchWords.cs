public sealed partial class PackSearch
{
    const int MaxLetters = 1024, MostParts = 32;

    // The values of Tables.classes. Lower includes the letters that have no case.
    enum Class { Gap, Punct, Invisible, Accent, Digit, Symbol, Lower, Upper, Unspaced }

    // Reads a character. Half a surrogate pair is the replacement character.
    static int Next(string text, ref int at)
    {
        int c = text[at++];
        if (c < 0xd800 || c > 0xdfff) return c;
        return c < 0xdc00 && at < text.Length && text[at] >> 10 == 0xdc00 >> 10 ? Pair(c, text[at++]) : 0xfffd;
    }

    static int Pair(int high, int low) { return 0x10000 + (high - 0xd800 << 10) + low - 0xdc00; }
    static char High(int r) { return (char)(0xd800 + (r - 0x10000 >> 10)); }
    static char Low(int r) { return (char)(0xdc00 + (r & 0x3ff)); }

    static int Small(int r)
    {
        if (r < 0x80) return PackHasher.Lower(r);
        int[] small = Tables.small.Of(r);
        return small == null ? r : small[0];
    }

    // Unicode numbers the syllables by initial, then vowel, then final.
    static class Hangul
    {
        public const int FirstSyllable = 0xac00, FirstInitial = 0x1100, FirstVowel = 0x1161, NoFinal = 0x11a7;
        public const int Initials = 19, Vowels = 21, Finals = 28, PerInitial = Vowels * Finals;

        public static bool IsSyllable(int c) { return c >= FirstSyllable && c < FirstSyllable + Initials * PerInitial; }
        public static bool IsInitial(int c) { return c >= FirstInitial && c < FirstInitial + Initials; }

        // The syllable that c and r make together, or zero.
        public static int Compose(int c, int r)
        {
            if (r >= FirstVowel && r < FirstVowel + Vowels && IsInitial(c)) return FirstSyllable + (c - FirstInitial) * PerInitial + (r - FirstVowel) * Finals;
            return r > NoFinal && r < NoFinal + Finals && IsSyllable(c) && (c - FirstSyllable) % Finals == 0 ? c + r - NoFinal : 0;
        }
    }

    // Turns a text into its letters, folded and with nothing between them, and the places where words start.
    sealed class Folder
    {
        const int Room = MaxLetters + 2 * MostParts, Voiced = 0x3099, SemiVoiced = 0x309a;

        public readonly char[] Letters = new char[Room];
        public readonly int[] Starts = new int[Room]; // of each word, and then Length
        public readonly Range[] Sources = new Range[Room]; // where in the text each letter came from
        public int Length, Words;
        public int Spelling; // a hash of the spaces and punctuation, which tells "Potion" from "Potion+"

        bool stored, keepPunct, space;
        Class last;
        int lastAt; // the first letter of the previous character
        int possessive; // the latest letter that follows "letter, apostrophe"
        Range source;

        // A stored text is also split where its case or script changes. A query is not.
        public void Fold(string text, bool isStored)
        {
            stored = isStored;
            Read(text, false);
            if (Length == 0) Read(text, true); // "???" has nothing else to be found by
        }

        void Read(string text, bool withPunct)
        {
            keepPunct = withPunct;
            Length = Words = Spelling = 0;
            last = Class.Gap;
            space = false;
            possessive = -1;
            for (int at = 0; at < text.Length && Length < MaxLetters;)
            {
                bool isBreak = false;
                int markup = keepPunct ? 0 : Markup.At(text, at, out isBreak);
                if (markup > 0)
                {
                    at += markup;
                    if (isBreak) Add(' ');
                    continue;
                }
                source.Start = at;
                int r = Next(text, ref at);
                source.End = at;
                int[] parts = r < 0x80 ? null : Tables.parts.Of(r);
                if (parts == null) Add(r);
                else foreach (int part in parts) Add(part);
            }
            EndWord();
            Starts[Words] = Length;
        }

        void Add(int r)
        {
            var c = (Class)Tables.classes.Of(r);
            if (c == Class.Punct && keepPunct) c = Class.Symbol;
            switch (c)
            {
                case Class.Invisible: break;
                case Class.Gap: space = true; last = Class.Gap; break;
                case Class.Punct: Punct(r == 0x2019 ? '\'' : r); break;
                case Class.Accent: Extend(r, true); break;
                default: if (c != Class.Unspaced || !Extend(r, false)) Letter(r, c); break;
            }
        }

        void Punct(int r)
        {
            if (r == '\'' && (last == Class.Lower || last == Class.Upper))
            {
                EndWord();
                possessive = Length;
            }
            Spell(r);
            last = Class.Gap;
        }

        // Joins r to the letter before it. A voicing mark or a jamo makes another letter of that.
        bool Extend(int r, bool isAccent)
        {
            if (last == Class.Gap) return false;
            int[] voiced = r == Voiced || r == SemiVoiced ? Tables.voiced.Of(Letters[Length - 1]) : null;
            int composed = voiced != null ? voiced[r - Voiced] : Hangul.Compose(Letters[Length - 1], r);
            if (composed != 0) Letters[Length - 1] = (char)composed;
            if (composed != 0 || isAccent) Sources[Length - 1].End = source.End;
            return composed != 0;
        }

        void Letter(int r, Class c)
        {
            if (space && Length > 0)
            {
                Spell(' ');
                if (possessive == Length) possessive = -1;
            }
            if (c != last && (c < Class.Lower || last < Class.Lower || stored && (c != Class.Lower || last != Class.Upper)))
            {
                EndWord();
                Starts[Words++] = Length;
            }
            else if (stored && c == Class.Lower && last == Class.Upper && Starts[Words - 1] < lastAt)
            {
                Starts[Words++] = lastAt; // "HTTPServer"
            }
            last = c;
            lastAt = Length;
            space = false;
            r = Small(r);
            int[] plain = r < 0x80 ? null : Tables.plain.Of(r);
            if (plain != null) foreach (int letter in plain) Put((char)letter);
            else if (r <= 0xffff) Put((char)r);
            else { Put(High(r)); Put(Low(r)); }
        }

        void Put(char letter)
        {
            Sources[Length] = source;
            Letters[Length++] = letter;
        }

        // Gives the s of "Knight's" back to the word before it.
        void EndWord()
        {
            if (possessive > 0 && possessive == Length - 1 && Letters[possessive] == 's' && Starts[Words - 1] == possessive) Words--;
        }

        void Spell(int r) { Spelling = unchecked(((Spelling ^ Length + 1) * 16777619 ^ r) * 16777619); }
    }

    // Colour codes and rich-text tags, which a player does not see.
    static class Markup
    {
        const int Longest = 2 * MaxLetters; // in bytes of UTF-8
        const global::System.StringComparison Ordinal = global::System.StringComparison.Ordinal;

        // The length of the markup at a place, or zero. A tag that nothing closes is text.
        public static int At(string text, int at, out bool isBreak)
        {
            isBreak = false;
            if (Tables.markupStarts.Of(text[at]) == 0) return 0;
            string rest = text.Substring(at, Reach(text, at, 1));
            int length = Tables.lineBreak.Match(rest).Length;
            if ((isBreak = length > 0) || (length = Tables.code.Match(rest).Length) > 0) return length;
            var tag = Tables.openTag.Match(rest);
            string angled = tag.Groups[1].Value, square = tag.Groups[2].Value;
            if (angled != "" && (rest.Contains("</" + angled + ">") || rest.Contains("</>"))) return tag.Length;
            if (square != "" && (rest.Contains("[/" + square + "]") || Tables.hexColour.IsMatch(square) && rest.Contains("[-]"))) return tag.Length;
            if (Tables.shortCode.IsMatch(rest) && text[0] == rest[0] && Tables.shortCode.IsMatch(text)) return 2;
            if (rest.StartsWith("[-]", Ordinal)) return 3;
            int back = Reach(text, at - 1, -1);
            string before = text.Substring(at - back, back);
            if (rest.StartsWith("|r", Ordinal) && before.Contains("|c")) return 2;
            return rest[0] == ']' && before.LastIndexOf("[c/", Ordinal) > before.LastIndexOf(']') &&
                before.LastIndexOf("[c/", Ordinal) == before.LastIndexOf('[') ? 1 : 0;
        }

        // How many chars from a place on, in a direction, make up Longest.
        static int Reach(string text, int at, int step)
        {
            int count = 0;
            for (int bytes = 0; at >= 0 && at < text.Length; at += step, count++)
            {
                bytes += text[at] < 0x80 ? 1 : text[at] < 0x800 || text[at] >> 11 == 0xd800 >> 11 ? 2 : 3;
                if (bytes > Longest) break;
            }
            return count;
        }
    }
}
