package feed

// Ranked reports whether a view that never changes lists the items of a kind
// in an order that counts. The rows of other kinds are Unranked.
type Ranked func(kind string) bool
