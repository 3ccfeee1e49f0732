// Answers the requests that search_test.go writes.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Search = Game.@CLASS@;

static class Program
{
    static string Text(string hex) { return new string(Enumerable.Range(0, hex.Length / 4).Select(i => (char)Convert.ToInt32(hex.Substring(4 * i, 4), 16)).ToArray()); }
    static string[] Texts(string list) { return list == "" ? null : list.Split(',').Skip(1).Select(Text).ToArray(); }

    static void Main(string[] args)
    {
        Search search = null;
        var hits = new List<Search.Hit>();
        var ranges = new List<Search.Range>();
        using (var output = new StreamWriter(Console.OpenStandardOutput()))
        {
            foreach (string[] f in File.ReadAllLines(args[0]).Select(line => line.Split('\t')))
            {
                if (f[0] == "open")
                {
                    search = new Search(f.Skip(2).Aggregate(Game.PackFile.Load(f[1]), (pack, path) => pack.LoadPatch(path)));
                    output.Write("\n");
                    continue;
                }
                var query = new Search.Query
                {
                    Text = f[1] == "" ? null : Text(f[1]), Lang = f[2] == "" ? null : f[2],
                    Tags = Texts(f[3]), WithoutTags = Texts(f[4]), Kinds = Texts(f[5]), Offset = int.Parse(f[6]), Limit = int.Parse(f[7]),
                };
                search.Find(query, hits);
                foreach (Search.Hit hit in hits)
                {
                    search.Highlight(query, hit.Text, ranges);
                    output.Write("{0} {1} {2} {3}{4}; ", hit.Item.Name, hit.Text.Length, hit.Lang, hit.Partial ? "true" : "false",
                        string.Concat(ranges.Select(r => " " + r.Start + "-" + r.End)));
                }
                output.Write("\n");
            }
        }
    }
}
