package feed

// Packed is embedded in a pack's view. It tells an index that only the order of ordered kinds
// counts there, as in a registry, and adds nothing that users could call.
type Packed struct{}

func (Packed) isPacked() {}

// A PackedView is a type that embeds [Packed].
type PackedView interface{ isPacked() }
