sources:
  - {files: 5e-srd/5e-SRD-Equipment.json, kind: equipment, label: name}
  - {files: 5e-srd/5e-SRD-Magic-Items.json, kind: magic_item, label: name}
  - {files: 5e-srd/5e-SRD-Equipment-Categories.json, kind: category, label: name, prefix: category/}
  - {files: 5e-srd/5e-SRD-Weapon-Properties.json, kind: property, label: name, prefix: property/}
schema:
  records:
    category_link:
      index: ref(category) required
      $open: true
    item_link:
      index: ref(equipment, magic_item) required
      $open: true
  kinds:
    equipment:
      open: true
      fields:
        equipment_category: category_link required
        gear_category: category_link
        properties:
          - index: ref(property) required
            $open: true
        contents:
          - item: item_link required
            quantity: uint16 1..
    magic_item:
      open: true
      fields:
        equipment_category: category_link required
        variants: list<item_link>
    category:
      fields:
        equipment: list<item_link>
        url: string
    property:
      fields:
        desc: list<string>
        url: string
