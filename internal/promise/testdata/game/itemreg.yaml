# A project that uses what the first release could do, and nothing newer.
hash: fnv1a
schema: schema.yaml
sources:
  - templates.yaml
  - {files: weapons.csv, kind: weapon}
  - {files: materials.json, at: data, key: code, label: title, kind: material}
  - {files: shelves.csv, kind: shelf, prefix: shelf/, ref_by: number}
  - {files: drops.tsv, kind: drop, keyless: true, prefix: drop/}
translations: [names.csv]
tags: [tags.csv]
