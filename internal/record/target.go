package record

import (
	"fmt"

	"github.com/zeebo/xxh3"
)

// TargetNote is the key of the note that marks a target, and the files made of it, as a part of a release.
const TargetNote = "itemreg.target"

// someTarget marks a target whose name is not known.
const someTarget = "1"

// TargetMark returns the [TargetNote] of a target, which tells it from others without giving its name.
func TargetMark(name string) string {
	if name == "" {
		return someTarget
	}
	return fmt.Sprintf("%08x", uint32(xxh3.HashString(name)))
}

// LeavesTarget reports whether a release that was made for a target is followed by one that is
// whole, or made for another. It takes the [TargetNote] of each.
func LeavesTarget(old, next string) bool {
	return old != "" && (next == "" || old != next && old != someTarget && next != someTarget)
}
