# An item takes the kind, tags and fields of its parent, unless it says otherwise.
- name: base_sword
  template: true
  kind: weapon
  tags: [melee, blade]
  fields: {hands: 1, speed: 1.2, weight: 3, icon: sword.svg}
- name: base_axe
  template: true
  kind: weapon
  tags: [melee]
  fields: {hands: 2, speed: 0.8, weight: 5, icon: axe.svg}
- name: base_bow
  template: true
  kind: weapon
  tags: [ranged]
  fields: {hands: 2, speed: 1, weight: 1.5, icon: bow.svg}
- name: base_staff
  template: true
  kind: weapon
  tags: [ranged, magic]
  fields: {hands: 2, speed: 0.7, weight: 2, icon: staff.svg}
- name: light_armour
  template: true
  kind: armour
  tags: [light]
  fields: {weight: 1}
- name: heavy_armour
  template: true
  kind: armour
  tags: [heavy]
  fields: {weight: 6}
