steps:
  - {rename: tin_bar, to: tin_ingot}
  - retire: rust
