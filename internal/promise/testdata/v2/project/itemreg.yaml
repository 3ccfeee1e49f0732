hash: fnv1a
time_zone: Asia/Tokyo
schema: schema.yaml
sources:
  - gear.yaml
  - {files: goods.csv, kind: goods, where: status != "draft", ignore: status, columns: {"Part{n}": "parts[{n}]"}}
  - {files: upgrades.csv, kind: upgrade, prefix: upgrade/, key: [item, level], continues: [costs]}
  - {files: settings.csv, kind: settings, transpose: true}
  - {files: shop.toml, at: offers, kind: offer, keyless: true, prefix: offer/}
  - {files: ores.xml, kind: goods}
translations:
  - names.csv
  - {files: ja.po, lang: ja}
layers:
  magic: {sources: [mods/magic.yaml], schema: {kinds: {weapon: {fields: {mana: uint8}}}}}
  sale: {sources: [{files: mods/sale.csv, mode: patch}], needs: [magic], remove: '"gambling" in tags'}
targets:
  client: {kinds: [weapon, goods], where: '"dev" not in tags', fields: [price, rarity, lore], langs: [en, de]}
release_rules:
  - {name: cuts, kind: weapon, rule: new.price >= old.price * 0.25}
  - max_added: 50
