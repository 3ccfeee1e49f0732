- itemreg: 1
  algorithm: fnv1a
  schema:
    fields:
      id: uint16 id
      price: uint32 0..1000
      sell: uint32
      extra: any
    rules:
      - sell <= price
    kinds:
      ore: {}
      gear:
        fields:
          rarity: enum(common, rare) = common
          recipe: map<ref, uint8>
          upgrade: ref(gear)
    missing:
      - mithril
  redirects:
    tin_bar: Tin_Ingot
  retired:
    - rust
  migrations:
    - version: 1
      name: names
      checksum: abe38c767951cc71c89e0c29
      moves:
        - step: rename
          from: tin_bar
          to: Tin_Ingot
        - step: retire
          from: rust
- name: base
  kind: gear
  template: true
  tags:
    - metal
  fields:
    price: 10
- name: Tin_Ingot
  kind: ore
  fields:
    extra:
      - 1.0
      - null
      - 18446744073709551615
      - a: true
    id: 1
- name: Épée
  parent: base
  tags:
    - blade
  labels:
    en: Sword
    ja: 剣
  fields:
    id: 2
    recipe:
      mithril: 1
      tin_ingot: 3
    upgrade: 2
