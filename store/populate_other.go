//go:build !linux

package store

// populate leaves it to the system to map the pages as they are read.
func populate([]byte) {}
