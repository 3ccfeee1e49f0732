package index

import "github.com/itemreg/itemreg"

// colliding returns a hasher that gives all keys of integers and strings one hash.
func colliding[K comparable]() hasher {
	h := newHasher[K]()
	h.factor = 0
	return h
}

func CollidingUnique[T any, K comparable](v View[T], key func(*T) (K, bool)) (*UniqueIndex[T, K], error) {
	return uniqueWith(colliding[K](), v, func(value *T, _ itemreg.Info) (K, bool) { return key(value) })
}

func CollidingGroup[T any, K comparable](v View[T], keys func(*T) []K) (*GroupIndex[T, K], error) {
	return groupWith(colliding[K](), v, func(value *T, _ itemreg.Info) []K { return keys(value) })
}
