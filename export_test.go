package itemreg

import "math"

// ReadAllDrafts keeps a transaction from ever indexing its drafts.
func ReadAllDrafts(tx *Tx) { tx.mentions.passes = math.MinInt }
