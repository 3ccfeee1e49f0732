defaults:
  null: "null"
sources:
  - {files: spreadsheets/luban/item-system.xlsx, sheets: 通用道具表, key: id, label: name, lang: zh, kind: item}
  - {files: spreadsheets/luban/item.xlsx, key: id, label: name, lang: zh, kind: test, prefix: test/}
  - {files: spreadsheets/luban/demo.item.xlsx, key: id, label: name, lang: zh, kind: demo, prefix: demo/}
