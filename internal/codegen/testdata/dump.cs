// Answers the requests in a file, one line each: see script in readers_test.go.
using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Text;
using Game;

static partial class Printer
{
    static string InEach(System.Func<string, string> text) { return text("ko") + text("zh") + text("zh_CN") + text("zh-TW") + text("ZH-hant-cn") + text("zh-Hans") + text("zh-twx"); }

    static string Hex(string text) { return BitConverter.ToString(Encoding.UTF8.GetBytes(text ?? "")).Replace("-", "").ToLowerInvariant(); }

    static string Show(object v)
    {
        if (v == null) return "-";
        if (v is string) return "'" + Hex((string)v);
        if (v is bool || v is Enum) return Convert.ToDecimal(v).ToString();
        if (v is DateTime) return (((DateTime)v).Ticks / 10 - new DateTime(1970, 1, 1).Ticks / 10).ToString();
        if (v is TimeSpan) return ((TimeSpan)v).Ticks.ToString();
        string record = ShowRecord(v);
        if (record != null) return record;
        if (v is float || v is double) return "f" + BitConverter.DoubleToInt64Bits(Convert.ToDouble(v));
        var parts = new List<string>();
        if (v is IDictionary)
        {
            foreach (DictionaryEntry entry in (IDictionary)v) parts.Add(Show(entry.Key) + "=" + Show(entry.Value) + ",");
            parts.Sort(StringComparer.Ordinal);
            return "{" + string.Concat(parts) + "}";
        }
        if (!(v is IList)) return v.ToString();
        foreach (object element in (IList)v) parts.Add(Show(element) + ",");
        return "[" + string.Concat(parts) + "]";
    }

    static string Typed(Func<string> read)
    {
        try { return read(); }
        catch (PackException e) { return " " + e.Message; }
    }

    static string Describe(PackItem item)
    {
        if (!item.Exists) return "absent";
        return Show(item.Id) + " " + Hex(item.Kind) + " " + Hex(item.Label("pt-br-x")) + " " + Hex(InEach(item.Label)) + " " +
            Show(item.HasTag("melee")) + " " + item.Tags.Count + " " + Show(item.Fields["price"].AsInt()) + All(item);
    }

    static string Hashes(IEnumerable<PackItem> items) { return string.Concat(new List<PackItem>(items).ConvertAll(item => item.Hash + " ")); }

    static PackFile pack;

    static string Answer(char request, byte[] bytes)
    {
        string argument = Encoding.UTF8.GetString(bytes);
        if (request == 'H') return pack.Hash(argument) + " " + PackHasher.HashName(argument);
        if (request == 'K') return pack == null ? "" : Hashes(pack.All(argument));
        if (request == 'I') return pack == null ? "absent" : Describe(pack.ById(long.Parse(argument)));
        if (request == 'N') return pack == null ? "absent" : Describe(pack.Lookup(argument));
        if (request == 'A') return pack == null ? "" : Hashes(pack.All());
        if (request == 'P' || request == 'F') pack = null;
        try
        {
            if (request == 'U' || request == 'V') pack = request == 'V' ? pack.LoadPatch(argument) : pack.Patched(bytes);
            else pack = request == 'F' ? PackFile.Load(argument) : new PackFile(bytes);
        }
        catch (PackException e) { return (e.WrongBase == e.Message.Contains("another pack") ? "error: " : "WrongBase is wrong: ") + e.Message; }
        return pack.Count + " " + new List<PackItem>(pack.All()).Count + " " + pack.DataVersion + " " + Show(pack.MatchesConstants);
    }

    static void Main(string[] args)
    {
        using (var output = new StreamWriter(Console.OpenStandardOutput()))
        {
            foreach (string line in File.ReadLines(args[0]))
            {
                var bytes = new byte[line.Length / 2];
                for (int i = 0; i < bytes.Length; i++) bytes[i] = (byte)(Uri.FromHex(line[1 + 2 * i]) * 16 + Uri.FromHex(line[2 + 2 * i]));
                output.Write(Answer(line[0], bytes) + "\n");
            }
        }
    }
}
