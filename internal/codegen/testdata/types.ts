// Reads the JSON of types_items.json as a game would.
import { exported } from "./exported";
import { Effect, Goods, Potion, RarityNumbers, SlotNumbers, singleWorld, textIn } from "./items";

declare const console: { log(text: string): void };

function healing(effect: Effect): number {
  switch (effect.type) {
    case "heal": return effect.amount;
    case "buff": return effect.then ? healing(effect.then) : 0;
    default: return 0;
  }
}

// @ts-expect-error: the field is of another case
export const foreign: Effect = { type: "heal", amount: 1, lasts: "1s" };
// @ts-expect-error: not one of the flags
export const flags: Potion["immune"] = ["mud"];

for (const item of exported) {
  if (item.kind !== "potion" || !item.fields) continue;
  const goods: Goods = item.fields;
  const { effects, lore, pages, sales } = item.fields;
  const got = [
    effects?.map(healing), RarityNumbers[goods.rarity ?? "common"], SlotNumbers["__proto__"], sales?.[7], singleWorld(exported)?.fields?.seed,
    textIn(lore, "pt-br-x"), textIn(lore, "ja"), pages?.map((page) => textIn(page, "pt-PT")), textIn(null, "en"),
  ].join();
  console.log(got === "5,0,0,0,5,3,2026-12-26T00:00:00Z,42,Amargo,Bitter,Un,,Um," ? "ok" : got);
}
