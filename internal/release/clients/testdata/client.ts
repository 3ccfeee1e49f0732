// The same client as client.cs, in TypeScript.
import * as game from "./items";

declare const require: (name: string) => { readFileSync(path: string): Uint8Array };
declare const process: { argv: string[] };
declare const console: { log(text: string): void };

function read(pack: game.PackFile): unknown[] {
  const { Ore, Gem, Sword, Axe, Second } = game.Items, seen: unknown[] = [];
  for (const hash of [Ore, Gem, Sword, Axe]) {
    const item = pack.get(hash), goods = game.readGoods(item), weapon = game.readWeapon(item);
    seen.push(goods, weapon, goods && pack.byId(goods.id ?? 0)?.hash === item?.hash);
    seen.push(goods?.rarity && `${goods.rarity}=${game.RarityNumbers[goods.rarity]}`, weapon?.upgrade && !!game.readWeapon(pack.get(weapon.upgrade)));
  }
  seen.push(pack.all("shop").map(game.readShop), game.readShop(pack.get(Second)), game.singleSettings(pack), pack.all("settings").length);
  for (const item of pack.all()) [game.readGoods, game.readWeapon, game.readAnyItem].forEach((take) => take(item));
  return seen;
}

for (const path of process.argv.slice(2)) {
  try {
    console.log(JSON.stringify(read(new game.PackFile(require("fs").readFileSync(path)))));
  } catch (error) {
    if (!(error instanceof game.PackException)) throw error;
    console.log("refused: " + error.message);
  }
}
