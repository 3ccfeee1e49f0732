sources:
  - {files: spreadsheets/unreal/DT_Items.csv, kind: item, label: DisplayName}
  - {files: spreadsheets/unreal/DT_LootTables.csv, kind: loot}
  - {files: spreadsheets/unreal/DT_ShopItems.csv, kind: offer}
schema:
  kinds:
    item:
      open: true
      fields:
        bStackable: bool
        MaxStack: uint32
        DepletedItemId: ref(item)
    loot:
      fields:
        ItemId: ref(item) required
        Quantity: uint32 1..
        Weight: uint32
    offer:
      fields:
        ShopId: string required
        ItemId: ref(item) required
        Price: uint32
        Stock: uint32
