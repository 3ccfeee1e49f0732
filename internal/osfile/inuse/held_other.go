//go:build !windows

package inuse

// isHeld reports false, since only Windows lets a reader keep writers out.
func isHeld(string) bool { return false }
