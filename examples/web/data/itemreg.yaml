sources:
  - {files: items.csv, kind: item}
translations: [names.csv]
schema:
  kinds:
    item:
      fields:
        price: uint64 required
        rarity: enum(common, rare, epic) = common
        upgrade: ref(item)
        drop_rate: float
layers:
  update:
    sources: [{files: update.csv, kind: item}]
    remove: '"winter" in tags'
targets:
  web:
    where: '"dev" not in tags'
    fields: [price, rarity, upgrade]
