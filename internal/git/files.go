package git

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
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
	return r.fetchLarge(path, data)
}

// ReadAll is [Repo.Read] for many files of a commit, none of them a link, with two runs of git in all.
func (r *Repo) ReadAll(commit string, files []File) ([][]byte, error) {
	if len(files) == 0 {
		return nil, nil
	}
	dir, err := os.MkdirTemp("", "itemreg-git-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	var entries strings.Builder
	for _, f := range files {
		fmt.Fprintf(&entries, "100644 %s\t%s\x00", f.ID, f.Path)
	}
	out := filepath.Join(dir, "files")
	for _, args := range [][]string{
		{"update-index", "--no-split-index", "--add", "-z", "--index-info"},
		{"checkout-index", "--all", "--force", "--prefix=" + filepath.ToSlash(out) + "/"},
	} {
		cmd := r.command(args...)
		// Git before 2.41 knows no GIT_ATTR_SOURCE, and goes by the work tree's .gitattributes.
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(dir, "index"), "GIT_ATTR_SOURCE="+commit)
		cmd.Stdin = strings.NewReader(entries.String())
		if _, err := output(cmd); err != nil {
			return nil, err
		}
	}
	contents := make([][]byte, len(files))
	for i, f := range files {
		data, err := os.ReadFile(filepath.Join(out, f.Path))
		if err != nil {
			return nil, fmt.Errorf("git will not check out %s on this system", f.Path)
		}
		if contents[i], err = r.fetchLarge(f.Path, data); err != nil {
			return nil, err
		}
	}
	return contents, nil
}

// fetchLarge replaces a pointer of Git LFS by its file. A filter leaves one if it is not set up, or is told to skip.
func (r *Repo) fetchLarge(path string, data []byte) ([]byte, error) {
	isPointer := func(data []byte) bool {
		return len(data) < 1024 && bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/"))
	}
	if !isPointer(data) {
		return data, nil
	}
	cmd := r.command("lfs", "smudge", "--", path)
	cmd.Env, cmd.Stdin = append(cmd.Env, "GIT_LFS_SKIP_SMUDGE=0"), bytes.NewReader(data)
	data, err := output(cmd)
	if err != nil || isPointer(data) {
		return nil, fmt.Errorf("%s is in Git LFS, which did not give its content: install git-lfs, and run 'git lfs fetch --all'", path)
	}
	return data, nil
}

// Ignored returns the files and folders, among those given, that git is told to ignore.
func (r *Repo) Ignored(files ...string) []string {
	if len(files) == 0 {
		return nil
	}
	cmd := r.command("check-ignore", "-z", "--stdin")
	cmd.Env = append(cmd.Env, "GIT_LITERAL_PATHSPECS=0") // which this command refuses, though it takes no patterns
	cmd.Stdin = strings.NewReader(strings.Join(files, "\x00"))
	out, _ := output(cmd) // it fails if there are none
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}

// Folders returns the id of the folder at path in each of some commits or tags, or "" where there is none.
func (r *Repo) Folders(commits []string, path string) ([]string, error) {
	if path == "." {
		path = ""
	}
	var asked strings.Builder
	for _, commit := range commits {
		asked.WriteString(commit + ":" + path + "\n")
	}
	cmd := r.command("cat-file", "--batch-check=%(objecttype) %(objectname)")
	cmd.Stdin = strings.NewReader(asked.String())
	out, err := output(cmd)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(commits))
	for i, answer := range strings.Split(string(out), "\n") {
		if id, ok := strings.CutPrefix(answer, "tree "); ok && i < len(ids) {
			ids[i] = id
		}
	}
	return ids, nil
}
