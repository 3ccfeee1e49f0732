package strhash

import "fmt"

// A Collision is two different names with one hash.
type Collision struct {
	Hasher        Hasher
	Hash          Hash
	First, Second string // in the order they were hashed
}

// String describes the collision in one line.
func (c Collision) String() string {
	return fmt.Sprintf("hash collision: %q and %q are both %s under %s", c.First, c.Second, c.Hash.Hex(), c.Hasher)
}

// OnCollision sets the function that the itemreg_debug build calls, once for
// each new name that collides, on the goroutine that hashed it. With nil, the
// default, collisions go to the standard logger. In other builds OnCollision
// does nothing.
func OnCollision(report func(Collision)) {
	setReporter(report)
}
