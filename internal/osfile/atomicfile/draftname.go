package atomicfile

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

var draftName = regexp.MustCompile(`(?s)^\.(.+)\.[0-9a-f]{8}\.tmp$`)

// DraftOf reports whether a file's name is that of a draft, and returns the [Stem]
// of the file in the same folder that it is a draft of.
func DraftOf(name string) (stem string, ok bool) {
	if m := draftName.FindStringSubmatch(name); m != nil {
		return m[1], true
	}
	return "", false
}

// Stem returns what stands for a file's name in the names of its drafts. That is
// the name itself, unless a draft's would then pass the 255 bytes that file systems allow.
func Stem(name string) string {
	if len(name)+len("..01234567.tmp") <= 255 {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s~%x", strings.ToValidUTF8(name[:200], ""), sum[:8])
}
