// This program was written against the C# that the first release generates. It prints client.txt.
using System;
using System.Collections;
using System.Linq;
using Game;

static class Client
{
    static void Print(params object[] values)
    {
        Console.Write(string.Join(" ", values.Select(v => v is bool || v is Enum ? Convert.ToInt32(v) : v)) + "\n");
    }

    static void Main(string[] paths)
    {
        foreach (string path in paths)
        {
            PackFile pack = PackFile.Load(path);
            Print(pack.Count, pack.All().Count(), pack.DataVersion, pack.MatchesConstants);

            Weapon w;
            Material tin, none;
            PackItem sword = pack.Get(PackHasher.HashName("IRON_SWORD")), bar = pack.Lookup("TIN_BAR");
            if (!sword.Read(out w) | !bar.Read(out tin) || w.Hash != Items.IronSword) throw new Exception("not found");
            Print("[" + w.Name + "]", w.Price, w.Weight * 2, w.Rarity, w.Script == Text.Plain, w.Upgrade == pack.ById(2).Hash,
                w.Recipe[0].Item == tin.Hash, w.Recipe[0].Count, w.Jobs[WeaponJobsKey.Knight], w.Damage.Low, w.Shelf == Items.ShelfTop);
            Print(sword.Kind, sword.Label("de-AT"), sword.HasTag("metal"), sword.Tags.Count, sword.Fields["sell"].AsInt() ?? 0,
                sword.Read(out none), !pack.Lookup("rust").Exists, !pack.Lookup("blade").Exists);
            Console.Write(((IList)tin.Extra)[2]);
            foreach (var label in bar.Labels) Console.Write(" " + label.Key.AsString() + "=" + label.Value.AsString());
            Console.Write("\n");
        }
    }
}
