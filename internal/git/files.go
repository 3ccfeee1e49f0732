package git

import (
	"fmt"
	"strings"
)

// The versions of a file that the index holds while it has a conflict. Each
// can stand for a commit in [Repo.Read].
const (
	Base   = ":1"
	Ours   = ":2"
	Theirs = ":3"
)

// The modes of files that are not plain ones.
const (
	Link      = "120000"
	Submodule = "160000"
)

// A File is an entry of a commit.
type File struct {
	Path string
	Mode string
	ID   string // of its content, or of a submodule's commit
}

// Files lists what a commit has at or below path, in git's order.
func (r *Repo) Files(commit, path string) ([]File, error) {
	out, err := r.Run("ls-tree", "-r", "-z", commit, "--", path)
	if err != nil {
		return nil, err
	}
	var files []File
	for entry := range strings.SplitSeq(string(out), "\x00") {
		head, name, _ := strings.Cut(entry, "\t")
		if words := strings.Fields(head); len(words) == 3 {
			files = append(files, File{Path: name, Mode: words[0], ID: words[2]})
		}
	}
	return files, nil
}

// Read returns a file of a commit, or of a stage of the index, as a checkout
// would write it: through Git LFS and other filters, and with its line ends.
func (r *Repo) Read(commit, path string) ([]byte, error) {
	data, err := r.Run("cat-file", "--filters", commit+":"+path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}
