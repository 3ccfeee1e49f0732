package renumber

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/git"
	"github.com/itemreg/itemreg/migrate"
)

const sayWhatShipped = "name the last release with --against FILE, or its commit with --against-git REVISION"

// A history answers questions about a folder of migrations in git.
type history struct {
	*git.Repo
	dir    string // in the repository
	files  []*file
	parsed map[git.File]migrate.Migration
}

// gitWitnesses returns the witnesses that git has: the binding ones, and the others, best first. Without git, h is nil.
func gitWitnesses(dir string, files []*file, opts Options) (h *history, binding, others []*witness, err error) {
	told := len(opts.Releases)+len(opts.Revisions) > 0
	repo, err := git.Open(dir)
	if err != nil && len(opts.Revisions) > 0 {
		return nil, nil, nil, err
	} else if err != nil && told {
		return nil, nil, nil, nil
	} else if err != nil {
		return nil, nil, nil, fmt.Errorf("cannot tell what has shipped, since %w; name the last release with --against FILE", err)
	} else if !told && repo.Shallow() {
		return nil, nil, nil, errors.New("cannot tell what has shipped, since this clone is shallow: run 'git fetch --unshallow --tags', or " + sayWhatShipped)
	}
	h = &history{Repo: repo, files: files, parsed: map[git.File]migrate.Migration{}}
	if h.dir, err = repo.Path(dir); err != nil {
		return nil, nil, nil, err
	} else if h.rebaseHasMore() {
		return nil, nil, nil, errors.New("the rebase has more migrations to come, which could end up before these: finish it first")
	}
	for _, revision := range opts.Revisions {
		w, err := h.named(revision)
		if err != nil {
			return nil, nil, nil, err
		}
		binding = append(binding, w)
	}
	tags, err := h.tags(opts.Tags)
	if err != nil {
		return nil, nil, nil, err
	}
	binding = append(binding, tags...)
	remote, local, err := h.mainBranches()
	if err != nil {
		return nil, nil, nil, err
	}
	if len(remote) == 0 {
		remote, local = local, nil
	}
	if len(remote) == 0 && !told {
		return nil, nil, nil, errors.New("cannot tell what has shipped, since there is no branch main, master or trunk, and no origin/HEAD: " + sayWhatShipped)
	}
	for i, ref := range slices.Concat(remote, local, []string{"HEAD"}) {
		switch w, err := h.branch(ref); {
		case told || i >= len(remote):
			if err == nil {
				others = append(others, w)
			}
		case err == nil:
			binding = append(binding, w)
		case firstInTheWay(files, 0) <= files[len(files)-1].Version: // or it has been cured already
			return nil, nil, nil, err
		}
	}
	return h, binding, others, nil
}

// rebaseHasMore reports whether a rebase has stopped before a commit that adds a migration.
func (h *history) rebaseHasMore() bool {
	dir, _ := h.Line("rev-parse", "--absolute-git-dir")
	for _, state := range []string{"rebase-merge", "rebase-apply"} {
		if end, err := os.ReadFile(filepath.Join(dir, state, "orig-head")); err == nil {
			last, _ := h.Commit(strings.TrimSpace(string(end)))
			added, _ := h.Line("diff-tree", "-r", "--name-only", "--diff-filter=A", "REBASE_HEAD", last, "--", h.dir)
			return added != ""
		}
	}
	return false
}

// refs lists the references that match some patterns. One that only points to another is listed as that.
func (h *history) refs(patterns ...string) ([]string, error) {
	out, err := h.Run(append([]string{"for-each-ref", "--sort=-creatordate", "--format=%(if)%(symref)%(then)%(symref)%(else)%(refname)%(end)", "--"}, patterns...)...)
	return slices.Compact(strings.Fields(string(out))), err
}

func (h *history) mainBranches() (remote, local []string, err error) {
	remote, err = h.refs("refs/remotes/*/HEAD", "refs/remotes/*/main", "refs/remotes/*/master", "refs/remotes/*/trunk")
	if err == nil {
		local, err = h.refs("refs/heads/main", "refs/heads/master", "refs/heads/trunk")
	}
	return remote, local, err
}

// shortName returns a reference as people write it.
func shortName(ref string) string {
	if parts := strings.SplitN(ref, "/", 3); len(parts) == 3 {
		return parts[2]
	}
	return ref
}

// tags returns a witness for each state of the folder that has a tag, newest first.
func (h *history) tags(patterns []string) (witnesses []*witness, err error) {
	refs, err := h.refs("refs/tags")
	if err != nil {
		return nil, err
	}
	if patterns != nil {
		out, err := h.Run(append([]string{"tag", "--list", "--no-column", "--"}, patterns...)...)
		if err != nil {
			return nil, err
		}
		chosen := strings.Fields(string(out))
		refs = slices.DeleteFunc(refs, func(ref string) bool { return !slices.Contains(chosen, shortName(ref)) })
	}
	folders, err := h.Folders(refs, h.dir)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{"": true}
	for i, ref := range refs {
		if seen[folders[i]] {
			continue
		}
		seen[folders[i]] = true
		list, err := h.migrations(ref)
		if err != nil {
			return nil, err
		} else if clashes(list) { // which cannot have been built
			continue
		}
		w := h.witness("the tag "+shortName(ref), ref, list)
		w.tag, witnesses = true, append(witnesses, w)
	}
	return witnesses, nil
}

func (h *history) named(revision string) (*witness, error) {
	commit, err := h.Commit(revision)
	if err != nil {
		return nil, err
	}
	list, err := h.migrations(commit)
	if err != nil {
		return nil, err
	} else if clashes(list) {
		return nil, fmt.Errorf("%s has two migrations with one number, so it cannot have shipped: give a commit from before they met", revision)
	}
	return h.witness(revision, commit, list), nil
}

// branch returns the last state of a branch in which no two migrations had one number.
func (h *history) branch(ref string) (*witness, error) {
	commit, err := h.Commit(ref)
	if err != nil {
		return nil, err
	}
	name := shortName(ref)
	for {
		list, err := h.migrations(commit)
		if err != nil {
			return nil, err
		} else if !clashes(list) {
			w := h.witness(name, commit, list)
			w.presumed = true
			return w, nil
		}
		if commit, err = h.before(ref, commit); err != nil {
			return nil, err
		}
		name = shortName(ref) + " before the numbers clashed"
	}
}

// before returns where a branch stood before the last change to the folder.
func (h *history) before(ref, commit string) (string, error) {
	out, err := h.Line("log", "-1", "--no-show-signature", "--no-follow", "--format=%H%n%s", commit, "--", h.dir)
	if err != nil {
		return "", err
	}
	change, subject, _ := strings.Cut(out, "\n")
	out, err = h.Line("rev-parse", change+"^@")
	if err != nil {
		return "", err
	}
	parents := strings.Fields(out)
	switch len(parents) {
	case 0:
		return "", fmt.Errorf("cannot tell what has shipped, since the first commit of %s has the clash: %s", shortName(ref), sayWhatShipped)
	case 1:
		return parents[0], nil
	}
	// After a fast-forward the first parent is the other branch's, so that alone proves nothing.
	out, _ = h.Line("rev-list", "--walk-reflogs", ref, "--") // a branch need not have such a log
	stood := slices.DeleteFunc(slices.Clone(parents), func(parent string) bool { return !strings.Contains(out, parent) })
	if len(stood) == 1 {
		return stood[0], nil
	} else if ref == "HEAD" || mergedInto(subject, path.Base(ref)) {
		return parents[0], nil
	}
	return "", fmt.Errorf("cannot tell what has shipped, since the merge %.10s does not show whether %s was at %.10s or at %.10s before it: %s",
		change, shortName(ref), parents[0], parents[1], sayWhatShipped)
}

var mergeSubject = regexp.MustCompile(`^Merge (?:pull request #\d+ from \S+|(?:remote-tracking )?branch '([^']+)'(?: into '?([^' ]+)'?)?)$`)

// mergedInto reports whether a subject is what git, GitHub or GitLab writes when another branch is merged into this one.
func mergedInto(subject, branch string) bool {
	m := mergeSubject.FindStringSubmatch(subject)
	return m != nil && path.Base(m[1]) != branch && (m[2] == "" || m[2] == branch)
}

// migrations returns the migrations of a commit, by number. A file that cannot
// be read as one has only its name and number.
func (h *history) migrations(commit string) ([]migrate.Migration, error) {
	entries, err := h.entries(commit)
	if err != nil {
		return nil, err
	}
	unread := slices.DeleteFunc(slices.Clone(entries), func(f git.File) bool { return h.parsed[f].Path != "" })
	contents, err := h.ReadAll(commit, unread)
	if err != nil {
		return nil, err
	}
	for i, f := range unread {
		m, err := migrate.Parse(f.Path, contents[i])
		if err != nil {
			m, _ = migrate.Parse(f.Path, []byte("steps: []"))
		}
		m.Path = f.Path
		h.parsed[f] = m
	}
	var list []migrate.Migration
	for _, f := range entries {
		if m := h.parsed[f]; m.Version > 0 {
			list = append(list, m)
		}
	}
	slices.SortStableFunc(list, func(a, b migrate.Migration) int { return a.Version - b.Version })
	return list, nil
}

// entries lists a commit's migration files. If the folder has moved since, they are found by the name of one.
func (h *history) entries(commit string) ([]git.File, error) {
	dir := h.dir
	all, err := h.Files(commit, dir)
	if err == nil && len(all) == 0 {
		all, err = h.Files(commit, ".")
		names := map[string]bool{}
		for _, f := range h.files {
			names[filepath.Base(f.Path)] = true
		}
		if i := slices.IndexFunc(all, func(f git.File) bool { return names[path.Base(f.Path)] && !h.inWorkTree(path.Dir(f.Path)) }); i >= 0 {
			dir = path.Dir(all[i].Path)
		}
	}
	return slices.DeleteFunc(all, func(f git.File) bool { return path.Dir(f.Path) != dir || !isMigration(path.Base(f.Path)) }), err
}

// inWorkTree reports whether a folder still has migrations, as that of another project does.
func (h *history) inWorkTree(dir string) bool {
	files, _ := readFolder(filepath.Join(h.Top, dir))
	return len(files) > 0
}

func clashes(list []migrate.Migration) bool {
	return len(slices.CompactFunc(slices.Clone(list), func(a, b migrate.Migration) bool { return a.Version == b.Version })) < len(list)
}

// witness finds the files that a commit's migrations have become.
func (h *history) witness(name, commit string, list []migrate.Migration) *witness {
	w := &witness{name: name}
	for _, m := range list {
		w.top = m.Version
		for _, same := range []func(*file) bool{
			func(f *file) bool { return filepath.Base(f.Path) == path.Base(m.Path) && !h.namesakes(f, m, commit) },
			func(f *file) bool { return f.Checksum() == m.Checksum() },
			func(f *file) bool { return len(m.Moves()) > 0 && slices.Equal(f.Moves(), m.Moves()) },
		} {
			if found := filter(numbered(h.files, m.Version), same); len(found) > 0 {
				w.has = append(w.has, found[0])
				break
			}
		}
	}
	return w
}

// namesakes reports whether a file and a commit's of the same name were written apart: they
// concern different items, and there was no such file when the branches parted.
func (h *history) namesakes(f *file, m migrate.Migration, commit string) bool {
	own, theirs := f.Moves(), m.Moves()
	if f.Checksum() == m.Checksum() || len(own) == 0 || len(theirs) == 0 || slices.ContainsFunc(own, func(a itemreg.Move) bool {
		return slices.ContainsFunc(theirs, func(b itemreg.Move) bool { return strings.EqualFold(a.From, b.From) })
	}) {
		return false
	}
	base, err := h.MergeBase("HEAD", commit)
	if err != nil {
		return false
	}
	there, err := h.Files(base, m.Path)
	return err == nil && len(there) == 0
}
