//go:build !itemreg_debug

package strhash

// Debug reports whether this is the itemreg_debug build, which remembers names.
const Debug = false

func remember(Hasher, string, Hash) {}

func recall(Hash) (string, bool) { return "", false }

func setReporter(func(Collision)) {}
