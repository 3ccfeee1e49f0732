// A shipped client. For each pack it prints one line with all that it reads of the items that
// it has constants for, and what goes wrong with any other.
using System;
using System.Collections;
using System.Linq;
using Game;

static class Client
{
    static string Show(object v)
    {
        if (v == null) return "null";
        if (v is Enum) return v + "=" + Convert.ToInt64(v);
        if (v is string || v.GetType().Namespace == "System") return v.ToString();
        if (v is IEnumerable) return "[" + string.Join(",", ((IEnumerable)v).Cast<object>().Select(Show)) + "]";
        if (v.GetType().Namespace != "Game") return v.ToString();
        return "{" + string.Join(",", v.GetType().GetFields().Where(f => f.Name != "Name" && f.Name != "Hash").Select(f => Show(f.GetValue(v)))) + "}";
    }

    static string Read(PackFile pack)
    {
        Goods goods; Weapon weapon; Shop shop; Settings settings; AnyItem any;
        string text = "";
        foreach (ulong hash in new[] { Items.Ore, Items.Gem, Items.Sword, Items.Axe })
        {
            pack.Get(hash).Read(out goods);
            text += Show(goods) + (goods != null && pack.ById(goods.Id).Hash == goods.Hash);
        }
        text += pack.Get(Items.Sword).Read(out weapon) && pack.Get(weapon.Upgrade).Read(out weapon);
        foreach (PackItem item in pack.All("shop")) text += item.Read(out shop) ? Show(shop) : "none";
        text += Show(pack.Get(Items.Second).Read(out shop) ? shop : null) + Show(pack.ReadSingle(out settings) ? settings : null) + pack.All("settings").Count();
        foreach (PackItem item in pack.All()) { item.Read(out goods); item.Read(out any); }
        return text;
    }

    static void Main(string[] paths)
    {
        foreach (string path in paths)
        {
            try { Console.WriteLine(Read(PackFile.Load(path))); }
            catch (PackException e) { Console.WriteLine("refused: " + e.Message); }
        }
    }
}
