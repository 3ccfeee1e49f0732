enums:
  rarity: [common, rare]
  text: [plain, runic] # the name of a later type
records:
  part: {item: ref required, count: uint8 1.. = 1}
fields:
  id: uint16 id
  price: uint32 0..100000 -- What a shop asks
  sell: uint32
rules: [sell <= price]
kinds:
  weapon:
    fields:
      rarity: rarity = common
      script: text
      weight: float32
      upgrade: ref(weapon)
      recipe: list<part>
      jobs: map<enum(knight, mage), bool>
      damage: {low: int16, high: int16}
      shelf: ref(shelf)
      "on:remove": string # the heading of a later sort of column
  material: {fields: {extra: any}}
  shelf: {fields: {number: uint8 unique}}
  drop: {fields: {item: ref, chance: float64}}
missing: [mithril]
