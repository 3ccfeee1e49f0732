# The wares of a village smithy. 'itemreg build' turns these files into items.db.

sources:
  - items/templates.yaml         # parents that are not items themselves
  - files: items/materials.csv
    kind: ingredient
  - files: items/supplies.csv
    kind: supply
  - files: items/gear.xlsx       # two sheets; each row takes its kind from its parent
  - files: items/loot.json
    kind: loot
    prefix: loot/                # so that a table can share the key "spider_silk" with an ingredient
  - files: items/honing.csv
    kind: honing
    prefix: honing/
    key: [item, level]           # gives names such as honing/iron_sword/2
  - files: items/sales.csv
    kind: sale
  - files: items/settings.csv
    kind: settings
    transpose: true              # a row for each setting

time_zone: Europe/Dublin         # of the times in the tables

translations:
  - lang/names.csv               # a column for each language

layers:
  weekend:                       # off until 'itemreg build --layer weekend'
    sources: [events/weekend.csv]
    mode: patch                  # a misspelt key is an error, not a new item

targets:
  client:                        # what players get: 'itemreg pack client.pack --target client'
    kinds: [ingredient, supply, weapon, armour, honing]    # no drop rates, coming sales or settings
    where: '"dev" not in tags'
    fields:
      ingredient: [id, price, weight, rarity, recipe, stack]
      supply: [id, price, weight, rarity, recipe, stack, effect.status]
      weapon: [id, price, weight, rarity, recipe, icon, hands, speed, damage, effect.status, upgrade]
      armour: [id, price, weight, rarity, recipe, slot, defence, upgrade]
      honing: "*"

release_rules:                   # what 'itemreg check --against OLD' and 'itemreg fleet publish' refuse
  - name: price-cuts
    kind: goods
    rule: new.price >= old.price * 0.5
  - {name: removals, max_removed: 10%}

schema:
  enums:
    rarity: [common, uncommon, rare, epic]
  records:
    effect:
      status: enum(burn, chill, stun, heal, haste, ward) required
      seconds: uint16 = 0
      chance: float64 0..1 = 1
  unions:
    offer:                       # its field "type" says which of these it is
      discount: {percent: uint8 1..90 required}
      gift: {item: ref required, count: uint8 = 1}
  kinds:
    goods:
      fields:
        id: uint16 id -- The number that the game's protocol uses
        price: uint32 0..100000 -- What a shop asks
        sell: uint32 -- What a shop pays
        weight: float64 0..
        rarity: rarity = common
        recipe: map<ref, uint8 1..99> -- What it is made of, and how many of each
      rules:
        - sell <= price
    ingredient:
      extends: goods
      fields:
        stack: uint16 1..999 = 99
    supply:
      extends: goods
      fields:
        stack: uint16 1..999 = 20
        effect: effect
    weapon:
      extends: goods
      fields:
        icon: asset(art, .svg)
        hands: uint8 1..2 required
        speed: float64 0.1..3 required -- Blows a second
        damage:
          low: uint16 required
          high: uint16 required
        effect: effect
        upgrade: ref(weapon)
      rules:
        - damage.low <= damage.high
    armour:
      extends: goods
      fields:
        slot: enum(head, body, hands, feet, shield) required
        defence: uint16 required
        upgrade: ref(armour)
    loot:
      fields:
        drops:
          - item: ref(goods) required
            count: uint8 1.. = 1
            chance: float64 0..1 required
      rules:
        - sum(drops, .chance) <= 1
    honing:
      saved: false               # no saved game holds these names
      fields: {item: ref(weapon), level: uint8 1..5, cost: uint32, bonus: uint8}
      indexes:                   # 'itemreg gen go' writes a function for each
        item_level: unique(item, level)
        cost: sorted
    sale:
      fields: {from: datetime required, until: datetime required, offer: offer required}
      rules:
        - from < until
    settings:
      single: true
      fields: {starting_gold: uint32, starting_weapon: ref(weapon), restock_every: duration}
