# Saved games may still hold the old names, so they lead to the new ones.
steps:
  - rename: tin_bar
    to: tin_ingot
  - rename: red_herb
    to: fire_herb
