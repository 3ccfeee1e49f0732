description: Ingots
steps:
  - {rename: tin_bar, to: Tin_Ingot}
  - {merge: [tin_lump], into: Tin_Ingot}
  - retire: rust
  - {convert: price, expr: price * 2}
