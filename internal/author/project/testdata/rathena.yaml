sources:
  - files: rathena/item_db_*.yml
    at: Body
    key: AegisName
    label: Name
    kind: item
  - files: rathena/item_combos.yml
    at: Body
    keyless: true
    prefix: combo/
    kind: combo
schema:
  kinds:
    item:
      open: true
      fields:
        Id: uint32 id required
        Type: enum(Healing, Usable, Etc, Armor, Weapon, Card, PetEgg, PetArmor, Ammo, DelayConsume, ShadowGear, Cash) = Etc
        Buy: uint32
        Sell: uint32
        Weight: uint32 = 0
        Jobs: map<bool>
        Locations: map<bool>
    combo:
      fields:
        Combos:
          - Combo: list<ref(item)> required
        Script: string
        UnEquipScript: string
