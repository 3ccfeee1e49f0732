sources:
  - files: minecraft/items-1.18.json
    key: name
    label: displayName
schema:
  open: true
  fields:
    id: uint16 unique required # not the game's id for good: it changes between versions
    stackSize: uint8 ..64 required
    maxDurability: uint16
    enchantCategories: list<string>
    repairWith: list<ref>
