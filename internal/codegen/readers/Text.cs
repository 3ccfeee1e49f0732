/// <summary>The translations of a text, by language.</summary>
public sealed class @TEXT@ : Dictionary<string, string>
{
    /// <summary>It falls back from "pt-BR" to "pt", to "en", to the first language, and from "zh-CN" to "zh-Hans". An empty translation counts as none.</summary>
    public string In(string language)
    {
        foreach (string wanted in PackItem.Fallbacks(language))
        {
            string text = First(wanted);
            if (text != null) return text;
        }
        return First(null) ?? "";
    }

    // The text of the language that sorts first among those that mean the wanted one, or among all.
    string First(string wanted)
    {
        string least = null;
        foreach (var entry in this)
        {
            if (string.IsNullOrEmpty(entry.Value) || wanted != null && Plain(entry.Key) != wanted) continue;
            if (least == null || string.CompareOrdinal(entry.Key, least) < 0) least = entry.Key;
        }
        return least == null ? null : this[least];
    }

    static string Plain(string language) { return (language ?? "").Replace('_', '-').ToLowerInvariant(); }
}
