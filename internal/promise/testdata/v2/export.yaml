- itemreg: 2
  algorithm: fnv1a
  schema:
    time_zone: Asia/Tokyo
    enums:
      rarity:
        common:
          value: 1
        rare:
          value: 5
          also:
            - 稀有
    records:
      drop:
        item: ref required
        count: uint8 = 1
    unions:
      effect:
        "$tag": type
        heal:
          amount: uint16 required
        buff:
          stat: string required
          lasts: duration
    kinds:
      goods:
        fields:
          id: uint16 id
          price: uint32
          sell: uint32 = (price / 2)
          rarity: rarity = common
          lore: text
          parts: list<ref>
        indexes:
          price: sorted(price)
          tags: group($tags)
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
          mana: uint8
      upgrade:
        fields:
          item: ref(weapon)
          level: uint8
          fee: uint32
          costs: list<uint8>
        unique:
          - - item
            - level
        indexes:
          item_level: unique(item, level)
        rules:
          - fee <= item.price
      settings:
        single: true
        fields:
          max_level: uint8
      offer:
        ordered: true
        saved: false
        fields:
          item: ref
          stock: uint8
  redirects:
    tin_bar: tin_ingot
  retired:
    - rust
  migrations:
    - version: 1
      name: names
      checksum: a6e7c55236f161d97a27b534
      moves:
        - step: rename
          from: tin_bar
          to: tin_ingot
        - step: retire
          from: rust
- name: blade
  kind: weapon
  template: true
  tags:
    - melee
  fields:
    drops:
      - count: 2
        item: tin_ingot
    price: 100
- name: burning
  kind: weapon
  template: true
  fields:
    elements:
      - fire
- name: coal
  kind: goods
  labels:
    en: Coal
  fields:
    price: 2
- name: offer/f211be5cce049169
  kind: offer
  fields:
    item: tin_ingot
    stock: 9
- name: offer/18ef05c61cd0c2a0
  kind: offer
  fields:
    item: sword
    stock: 1
- name: offer/928c2ff83fee1841
  kind: offer
  fields:
    item: coal
    stock: 5
- name: settings
  kind: settings
  fields:
    max_level: 60
- name: slag
  kind: goods
  labels:
    en: Slag
  fields:
    price: 0
- name: staff
  "$layers":
    - name: magic
      parent: blade
      labels:
        en: Staff
      fields:
        mana: 9
- name: sword
  parent:
    - blade
    - burning
  labels:
    de: Schwert
    en: Sword
    ja: 剣
  fields:
    by_level:
      "1": 0.5
      "10": 2
    drops:
      - item: coal
    effects:
      - amount: 5
        type: heal
      - lasts: "90s"
        stat: str
        type: buff
    icon: sword.png
    id: 1
    lore:
      en: Deals {0} damage
    rarity: 稀有
    since: "2026-12-26"
    until: "2027-01-01T00:00:00Z"
  "$add":
    price: 20
  "$layers":
    - name: magic
      fields:
        mana: 3
      "$append":
        elements:
          - frost
    - name: sale
      "$multiply":
        price: 0.5
      "$remove":
        tags:
          - melee
      "$append":
        tags:
          - sale
- name: tin_ingot
  kind: goods
  labels:
    de: Zinn
    en: Tin ingot
  fields:
    parts:
      - coal
      - coal
    price: 8
- name: upgrade/sword/1
  kind: upgrade
  fields:
    costs:
      - 3
      - 4
    fee: 10
    item: sword
    level: 1
- name: upgrade/sword/2
  kind: upgrade
  fields:
    costs:
      - 5
    fee: 20
    item: sword
    level: 2
- name: wand
  kind: goods
  tags:
    - dev
  labels:
    en: Wand
  fields:
    price: 6
