enums:
  rarity: {common: 1, rare: {value: 5, also: [稀有]}}
unions:
  effect:
    heal: {amount: uint16 required}
    buff: {stat: string required, lasts: duration}
records:
  drop: {item: ref required, count: uint8 = 1}
kinds:
  goods:
    fields:
      id: uint16 id
      price: uint32
      sell: uint32 = (price / 2)
      rarity: rarity = common
      lore: text
      parts: list<ref>
    indexes: {price: sorted, tags: group}
  weapon:
    extends: goods
    fields:
      effects: list<effect>
      elements: flags(fire, frost)
      icon: asset(art, .png)
      until: datetime
      since: date
      by_level: map<uint8, float32>
      drops: list<drop> by(item)
  upgrade:
    unique: [[item, level]]
    fields: {item: ref(weapon), level: uint8, fee: uint32, costs: list<uint8>}
    rules: [fee <= item.price]
    indexes: {item_level: "unique(item, level)"}
  settings: {single: true, fields: {max_level: uint8}}
  offer: {saved: false, ordered: true, fields: {item: ref, stock: uint8}}
