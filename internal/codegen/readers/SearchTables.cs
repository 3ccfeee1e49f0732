public sealed partial class PackSearch
{
    // What search knows of Unicode. It asks the runtime nothing, so that all runtimes give the same hits.
    static class Tables
    {
@TYPES@

        // Each number has its low digits first, in base 32 from '^' on, and ends with one from '(' on.
        static int Number(string text, ref int at)
        {
            int n = 0, shift = 0;
            for (; text[at] >= '^'; shift += 5) n += text[at++] - '^' << shift;
            return n + (text[at++] - '(' << shift);
        }

        // A small number for each character, from the length and value of each run.
        internal sealed class Property
        {
            readonly List<int> ends = new List<int>(), values = new List<int>();
            readonly int[] ascii = new int[128];

            public Property(string text)
            {
                for (int at = 0, r = 0; at < text.Length;)
                {
                    int end = r + Number(text, ref at), value = Number(text, ref at);
                    for (; r < end && r < ascii.Length; r++) ascii[r] = value;
                    ends.Add(r = end);
                    values.Add(value);
                }
            }

            public int Of(int r)
            {
                if (r < ascii.Length) return ascii[r];
                int lo = 0;
                for (int hi = ends.Count; lo < hi;)
                {
                    int middle = (lo + hi) / 2;
                    if (ends[middle] <= r) lo = middle + 1; else hi = middle;
                }
                return values[lo];
            }
        }

        // A few numbers for some characters, from runs in which the last number goes up by one.
        internal sealed class Mapping
        {
            readonly Dictionary<int, int[]> entries = new Dictionary<int, int[]>();

            public Mapping(string text)
            {
                var latest = new int[MostParts];
                for (int at = 0, r = 0; at < text.Length;)
                {
                    r += Number(text, ref at);
                    int length = Number(text, ref at), count = Number(text, ref at);
                    for (int i = 0; i < count; i++)
                    {
                        int step = Number(text, ref at);
                        latest[i] += step >> 1 ^ -(step & 1);
                    }
                    for (int i = 0; i < length; i++)
                    {
                        if (i > 0) latest[count - 1]++;
                        global::System.Array.Copy(latest, entries[r++] = new int[count], count);
                    }
                }
            }

            public int[] Of(int r)
            {
                int[] numbers;
                return entries.TryGetValue(r, out numbers) ? numbers : null;
            }
        }

        internal sealed class Pattern : global::System.Text.RegularExpressions.Regex
        {
            public Pattern(string text) : base(text) { }
        }
    }
}
