// See search_clients.go.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using Game;

static class Program
{
    const int Limit = 10;

    static readonly int[] scores = new int[Limit + 1], best = new int[Limit + 1];
    static int[] above = new int[256], row = new int[256];

    static char[] Prepare(string text) { return text.ToLowerInvariant().Take(254).ToArray(); }

    // Fills best with the labels whose start, and then whose whole, is nearest to the query.
    static int Levenshtein(char[] query, char[][] labels)
    {
        int count = 0;
        int[] from = above, to = row;
        for (int n = 0; n < labels.Length; n++)
        {
            char[] label = labels[n];
            for (int i = 0; i <= query.Length; i++) from[i] = i;
            int prefix = query.Length;
            for (int j = 0; j < label.Length; j++)
            {
                char c = label[j];
                int diagonal = j, left = to[0] = j + 1;
                for (int i = 0; i < query.Length; i++)
                {
                    int up = from[i + 1];
                    to[i + 1] = left = Math.Min(query[i] == c ? diagonal : diagonal + 1, Math.Min(up, left) + 1);
                    diagonal = up;
                }
                int[] other = from; from = to; to = other;
                if (j < query.Length) prefix = left;
            }
            int score = prefix << 8 | from[query.Length], at = count;
            for (; at > 0 && scores[at - 1] > score; at--) { scores[at] = scores[at - 1]; best[at] = best[at - 1]; }
            scores[at] = score;
            best[at] = n;
            if (count < Limit) count++;
        }
        return count;
    }

    static long Now() { return (long)(Stopwatch.GetTimestamp() * (1e9 / Stopwatch.Frequency)); }

    static void Main()
    {
        Console.OutputEncoding = new System.Text.UTF8Encoding(false);
        string[] labels = File.ReadAllLines("labels.txt");
        char[][] prepared = labels.Select(Prepare).ToArray();
        PackFile pack = PackFile.Load("items.pack");
        long start = Now();
        var search = new PackSearch(pack);
        Console.Write("{0}\n", Now() - start);
        var hits = new List<PackSearch.Hit>();
        foreach (string text in File.ReadAllLines("keys.txt"))
        {
            char[] query = Prepare(text);
            long bytes = GC.GetAllocatedBytesForCurrentThread();
            start = Now();
            search.Find(new PackSearch.Query { Text = text, Limit = Limit }, hits);
            long own = Now() - start;
            bytes = GC.GetAllocatedBytesForCurrentThread() - bytes;
            start = Now();
            int count = Levenshtein(query, prepared);
            long scan = Now() - start;
            Console.Write("{0}\t{1}\t{2}\t{3}\t{4}\n", own, scan, bytes,
                string.Concat(hits.Select(hit => hit.Item.Name + "|")), string.Join("|", best.Take(count).Select(n => labels[n])));
        }
    }
}
