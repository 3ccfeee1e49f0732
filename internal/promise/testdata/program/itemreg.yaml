sources: [items.yaml]
schema:
  kinds:
    weapon:
      fields: {price: uint32, upgrade: ref(weapon), at: {x: int8, y: int8}}
      # indexes: {price: sorted, tags: group, at: "unique(at.x, at.y)"}
    clash:
      fields: {label: string, tags: list<string>, price: int, has_price: bool, price_ref: ref(weapon), info: ref(weapon)}
    weapon_info: {}
    weapon_upgrade: {}
    weapon_indexes: {}
    weapon_by_price: {}
    index_weapon: {}
    item: {}
