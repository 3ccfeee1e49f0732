import { ItemRecord, Items, Rarity, Weapon } from "./items";

export const sword: "0x7feecebea66bc9ab" = Items.IronSword;

export const fields: Weapon = { rarity: "very rare", recipe: [{ item: "bar", count: 3 }], jobs: { Mage: true } };

// @ts-expect-error: not a value of the enum
export const wrong: Rarity = "rar";

export function upgrade(item: ItemRecord): string | null | undefined {
  return item.kind === "weapon" ? item.fields?.upgrade : null;
}
