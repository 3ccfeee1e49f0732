# The release that the readers are generated from. Each case of the test replaces some of this text.
- itemreg: 2
  algorithm: xxh3
  schema:
    enums:
      rarity: {common: 1, rare: 5, relic: 9}
      element: [fire, frost]
    records:
      part: {item: ref required, count: uint8 = 1}
    unions:
      effect:
        heal: {amount: uint16 required}
        buff: {lasts: duration}
    fields: {id: uint32 id}
    kinds:
      goods:
        fields: {price: uint16 0..5000, rarity: rarity, weight: float32 required, stack: uint8 = 20}
      weapon:
        extends: goods
        fields:
          upgrade: ref(weapon)
          elements: flags<element>
          recipe: list<part>
          resists: map<element, int8>
          costs: map<uint8, uint16>
          effects: list<effect>
          since: date
          icon: string
          spare: string
          extra: any
      shop: {ordered: true, fields: {slot: uint8}}
      settings: {single: true, fields: {level: uint8}}
      event: {fields: {code: string required}}
- {name: ore, kind: goods, fields: {id: 1, price: 10, rarity: common, weight: 0.5}}
- {name: gem, kind: goods, fields: {id: 2, price: 900, rarity: rare, weight: 0.25}}
- name: sword
  kind: weapon
  fields:
    id: 3
    price: 120
    weight: 3
    upgrade: axe
    elements: [fire]
    recipe: [{item: ore, count: 3}]
    resists: {frost: -2}
    costs: {"1": 50}
    effects: [{type: heal, amount: 5}, {type: buff, lasts: 90s}]
    since: "2026-01-02"
    icon: gem
    extra: ore
- {name: axe, kind: weapon, fields: {id: 4, price: 80, weight: 4}}
- {name: first, kind: shop, fields: {slot: 1}}
- {name: second, kind: shop, fields: {slot: 2}}
- {name: third, kind: shop, fields: {slot: 3}}
- {name: rules, kind: settings, fields: {level: 60}}
# more
