- {name: blade, template: true, kind: weapon, tags: [melee], fields: {price: 100, drops: [{item: tin_ingot, count: 2}]}}
- {name: burning, template: true, kind: weapon, fields: {elements: [fire]}}
- name: sword
  parent: [blade, burning]
  labels: {en: Sword}
  fields:
    id: 1
    rarity: 稀有
    lore: Deals {0} damage
    effects: [{type: heal, amount: 5}, {type: buff, stat: str, lasts: 90s}]
    icon: sword.png
    until: 2027-01-01 09:00
    since: 2026-12-26
    by_level: {1: 0.5, 10: 2}
    drops: [{item: coal}]
  $add: {price: 20}
