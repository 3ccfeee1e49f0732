defaults:
  changes: {multiply: proportional, add: relative, remove: delete, append: extend}
  on_unfit: skip # many changes meet text, such as "7 g"
sources:
  - &items
    files: "cdda/items/**/*.json"
    at: .
    key: {first_of: [id, abstract]}
    template_field: {has: abstract}
    parent: copy-from
    kind_field: type
    where: >-
      type in ["AMMO", "ARMOR", "BATTERY", "BIONIC_ITEM", "BOOK", "COMESTIBLE", "ENGINE", "GENERIC",
      "GUN", "GUNMOD", "MAGAZINE", "PET_ARMOR", "TOOL", "TOOLMOD", "TOOL_ARMOR", "WHEEL"]
schema: {open: true}
layers:
  magiclysm:
    sources: [{<<: *items, files: "cdda/mods/Magiclysm/**/*.json"}]
    on_duplicate: last
  generic_guns:
    sources: [{<<: *items, files: "cdda/mods/Generic_Guns/**/*.json"}]
