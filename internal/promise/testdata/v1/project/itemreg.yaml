hash: fnv1a
sources:
  - items.yaml
schema:
  fields:
    id: uint16 id
    price: uint32 0..1000
    sell: uint32
    extra: any
  rules: [sell <= price]
  kinds:
    ore: {}
    gear:
      fields:
        rarity: enum(common, rare) = common
        recipe: map<ref, uint8>
        upgrade: ref(gear)
  missing: [mithril]
