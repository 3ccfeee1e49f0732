package atomicfile

import "regexp"

var draftName = regexp.MustCompile(`(?s)^\.(.+)\.[0-9a-f]{8}\.tmp$`)

// DraftOf reports whether a file's name is that of a draft, and of which file in
// the same folder.
func DraftOf(name string) (target string, ok bool) {
	if m := draftName.FindStringSubmatch(name); m != nil {
		return m[1], true
	}
	return "", false
}
