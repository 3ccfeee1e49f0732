steps:
  - rename: tin_bar
    to: Tin_Ingot
  - retire: rust
