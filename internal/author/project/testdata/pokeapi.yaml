sources:
  - files: pokeapi/items.csv
    key: identifier
    kind: item
    on_duplicate: first # roseli-berry is there twice
  - files: pokeapi/item_categories.csv
    key: identifier
    kind: category
    prefix: category/
    ref_by: id
translations:
  - files: pokeapi/item_names.csv
    item: item_id
    text: name
    language: {column: local_language_id, files: pokeapi/languages.csv, from: id, to: identifier}
tags:
  - files: pokeapi/item_flag_map.csv
    item: item_id
    tag: {column: item_flag_id, files: pokeapi/item_flags.csv, from: id, to: identifier}
schema:
  kinds:
    item:
      fields:
        id: uint16 id required
        category_id: ref(category) required
        cost: uint32
        fling_power: uint8
        fling_effect_id: uint8
    category:
      fields:
        id: uint16 unique required
        pocket_id: uint8 required
