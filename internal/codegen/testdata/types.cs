// Reads the pack of types_items.json as a game would.
using System;
using Game;

static class Program
{
    static void Check(string what, bool holds) { if (!holds) throw new Exception(what); }

    static void Main(string[] args)
    {
        var pack = PackFile.Load(args[0]);
        Goods goods;
        Check("an heir keeps its class", pack.Get(Items.Life).Read(out goods) && goods is Elixir && goods.Name == "life" && ((Potion)goods).Until == null);
        Check("an heir that does not derive", pack.Get(Items.Idol).Read(out goods) && goods.Price == 9);
        Potion tonic;
        Check("kinds", !pack.Get(Items.Rope).Read(out tonic) && pack.Get(Items.Tonic).Read(out tonic));
        Check("enums", (int)tonic.Rarity == 5 && tonic.Slot == Slot.Unset && Slot.Unset != Slot.Head);

        Check("a case", tonic.Effects[0].Type == EffectType.Heal && ((EffectHeal)tonic.Effects[0]).Amount == 5);
        var buff = tonic.Effects[1] as EffectBuff;
        Check("unions in a union", buff.Lasts == TimeSpan.FromSeconds(90) && buff.Then is EffectAll && buff.On.Value == TargetValue.Area);

        Check("times", tonic.From == new DateTime(2026, 12, 26) && tonic.Sales[7] == tonic.From && tonic.Made.Kind == DateTimeKind.Utc);
        Check("ticks", tonic.Until == new DateTime(9999, 12, 31, 23, 59, 59).AddTicks(1234567) && tonic.Waits[0].Ticks == 40050);
        Check("flags", tonic.Immune == (ElementFlags.Air | ElementFlags.Fire) && tonic.Immune.ToString() == "Fire, Air");
        Check("text", tonic.Lore.In("pt-br") == "Amargo" && tonic.Lore["de"] == "Bitter!");

        string refusal = "";
        try { pack.Get(Items.Blink).Read(out tonic); }
        catch (PackException e) { refusal = e.Message; }
        Check("a length that would be zero", refusal.StartsWith("item blink: field lasts does not fit"));

        Settings settings;
        World world;
        Check("singles", pack.ReadSingle(out settings) && settings.MaxLevel == 60 && pack.ReadSingle(out world) && world.Seed == 42);
        Console.Write("ok");
    }
}
