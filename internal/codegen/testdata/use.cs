using System.Collections.Generic;

public static class Use
{
    public static Game.Weapon Make(ulong hash)
    {
        switch (hash)
        {
            case Game.Items.IronSword:
                return new Game.Weapon
                {
                    Hash = hash,
                    Price = 120u,
                    Rarity = Game.Rarity.VeryRare,
                    Recipe = new List<Game.Part> { new Game.Part { Item = Game.Items.鉄の剣, Count = 3 } },
                    Jobs = new Dictionary<Game.WeaponJobsKey, bool> { { Game.WeaponJobsKey.Mage, true } },
                };
        }
        return null;
    }
}
