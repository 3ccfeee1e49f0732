sources:
  - files: spreadsheets/luban/item-subtables.xlsx
    key: id
    null: "null"
