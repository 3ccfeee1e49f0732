sources:
  - files: "cdda/items/**/*.json"
    key: {first_of: [id, abstract]}
    template_field: {has: abstract}
    parent: copy-from
    kind_field: type
    where: >-
      type in ["AMMO", "ARMOR", "BATTERY", "BIONIC_ITEM", "BOOK", "COMESTIBLE", "ENGINE", "GENERIC",
      "GUN", "GUNMOD", "MAGAZINE", "PET_ARMOR", "TOOL", "TOOLMOD", "TOOL_ARMOR", "WHEEL"]
