package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A pattern names files, with *, ? and [a-z] inside a name and ** for any
// depth of folders. It ignores letter case, so that a checkout gives the same
// files on every system.
type pattern struct {
	text  string
	at    source.Place
	base  string   // the part before the first name with a wildcard
	parts []string // the names from there on; none if it is one file's name
}

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

func newPattern(text string, at source.Place) (pattern, error) {
	if strings.TrimSpace(text) == "" {
		return pattern{}, errors.New("a file's name cannot be blank")
	}
	p := pattern{text: slashed(text), at: at}
	p.base = path.Clean(p.text)
	if i := strings.IndexAny(p.base, "*?["); i >= 0 {
		cut := strings.LastIndexByte(p.base[:i], '/') + 1
		p.base, p.parts = p.base[:cut], strings.Split(strings.ToLower(p.base[cut:]), "/")
	}
	for _, part := range p.parts {
		if _, err := path.Match(part, ""); err != nil {
			return p, fmt.Errorf("%q is not a valid pattern: write [[] for a [ in a name", text)
		}
	}
	return p, nil
}

// isScratch reports whether a name is hidden, or that of an editor's lock, backup or draft.
func isScratch(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~") || strings.HasSuffix(name, "~") || strings.HasSuffix(name, "#") ||
		slices.Contains([]string{".tmp", ".bak", ".swp", ".orig"}, ext) || strings.Contains(name, "___jb_")
}

// matches reports whether the pattern, relative to dir, takes the file.
func (p pattern) matches(dir, file string) bool {
	base, _ := filepath.Abs(resolve(dir, p.base))
	file, _ = filepath.Abs(file)
	rel := Relative(strings.ToLower(base), strings.ToLower(file))
	if len(p.parts) == 0 || rel == "." {
		return rel == "." && len(p.parts) == 0
	}
	names := strings.Split(rel, "/")
	return !slices.ContainsFunc(names, isScratch) && matchParts(p.parts, names)
}

// depth returns how far below its base the pattern reaches, or -1 for no limit.
func (p pattern) depth() int {
	if slices.Contains(p.parts, "**") {
		return -1
	}
	return len(p.parts)
}

func matchParts(parts, names []string) bool {
	// reach[i] says that the parts so far match the first i names.
	reach := make([]bool, len(names)+1)
	reach[0] = true
	for _, part := range parts {
		next := make([]bool, len(reach))
		for i := range next {
			if part == "**" {
				next[i] = reach[i] || i > 0 && next[i-1]
			} else if i > 0 && reach[i-1] {
				next[i], _ = path.Match(part, names[i-1])
			}
		}
		reach = next
	}
	return reach[len(names)]
}

// A walk finds the files of patterns, and remembers the folders that it looked in.
type walk struct {
	dir     string
	folders []string
	errs    []error
}

// expand returns the pattern's files, sorted. One without wildcards gives its file, even if that is missing.
func (w *walk) expand(p pattern) []string {
	whole := w.find(p.text)
	if len(p.parts) == 0 || fspath.Exists(whole) {
		w.folders = append(w.folders, filepath.Dir(whole))
		return []string{whole}
	}
	return slices.DeleteFunc(w.list(w.find(p.base), p.depth(), nil), func(file string) bool { return !p.matches(w.dir, file) })
}

// find returns the path of a name, spelt as it is on the disk if it is there in any letter case.
func (w *walk) find(name string) string {
	given := resolve(w.dir, name)
	if filepath.IsAbs(filepath.FromSlash(name)) {
		return given
	}
	found := w.dir
	for part := range strings.SplitSeq(path.Clean(name), "/") {
		next := filepath.Join(found, part)
		// Where a name is there in just one case, the system tells cases apart and the folder need not be read.
		if part != "." && part != ".." && (!fspath.Exists(next) || fspath.Exists(filepath.Join(found, strings.ToUpper(part))) && fspath.Exists(filepath.Join(found, strings.ToLower(part)))) {
			list, _ := os.ReadDir(filepath.Clean(found)) // a missing file is reported when it is read
			i := slices.IndexFunc(list, func(e fs.DirEntry) bool { return e.Name() == part })
			if i < 0 {
				i = slices.IndexFunc(list, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), part) })
			}
			if i < 0 {
				return given
			}
			next = filepath.Join(found, list[i].Name())
		}
		found = next
	}
	return found
}

// list returns the files down to a depth, or with a negative one all of them.
// It follows links, but not back into a folder that it is inside.
func (w *walk) list(folder string, depth int, inside []fs.FileInfo) (files []string) {
	w.folders = append(w.folders, folder)
	self, err := os.Stat(folder)
	if err != nil || !self.IsDir() || slices.ContainsFunc(inside, func(above fs.FileInfo) bool { return os.SameFile(above, self) }) {
		return nil
	}
	list, err := os.ReadDir(folder)
	if err != nil {
		w.errs = append(w.errs, err)
	}
	for _, entry := range list {
		name, isDir := filepath.Join(folder, entry.Name()), entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err := os.Stat(name)
			isDir = err == nil && info.IsDir()
		}
		switch {
		case isScratch(entry.Name()):
		case !isDir:
			files = append(files, name)
		case depth != 1:
			files = append(files, w.list(name, depth-1, append(inside, self))...)
		}
	}
	return files
}

// tables returns everything in the project that names files.
func (p *Project) tables() (all []*table) {
	for _, s := range p.Sources {
		all = append(all, &s.table)
	}
	for _, j := range p.joins {
		all = append(all, &j.table)
		for _, c := range []column{j.language, j.value} {
			if c.lookup != nil {
				all = append(all, &c.lookup.table)
			}
		}
	}
	return all
}

// takes reports whether a file that one of the table's wildcards matches is data.
func (p *Project) takes(t *table, file string) bool {
	dir := p.Dir()
	rel := Relative(dir, file)
	return rel != Relative(dir, p.Path) && rel != Relative(dir, MarksPath(p.Path)) &&
		!slices.ContainsFunc(p.schemaFiles, func(own string) bool { return rel == Relative(dir, own) }) &&
		filepath.Dir(filepath.FromSlash(rel)) != filepath.FromSlash(Relative(dir, p.MigrationsDir())) &&
		!slices.ContainsFunc(t.exclude, func(x pattern) bool { return x.matches(dir, file) })
}

// files returns a table's files, each once, and its patterns that match none.
func (p *Project) files(t *table, w *walk) (files []string, idle []pattern) {
	seen := map[string]bool{}
	for _, pat := range t.patterns {
		found := w.expand(pat)
		if len(pat.parts) > 0 {
			found = slices.DeleteFunc(found, func(file string) bool { return !p.takes(t, file) })
		}
		if len(found) == 0 {
			idle = append(idle, pat)
		}
		for _, file := range found {
			if !seen[file] {
				files, seen[file] = append(files, file), true
			}
		}
	}
	return files, idle
}

// noFile describes a name that leads to no file.
func (p pattern) noFile(file string) source.Problem {
	if fspath.Exists(file) {
		return parse.Errorf(p.at, "%q is a folder: name its files, as in %q", p.text, path.Join(p.text, "*.csv"))
	}
	var names []string
	list, _ := os.ReadDir(filepath.Dir(file)) // without it there is just no hint
	for _, entry := range list {
		names = append(names, entry.Name())
	}
	problem := parse.Errorf(p.at, "there is no file %q", p.text)
	if near := suggest.Nearest(filepath.Base(file), names); near != "" {
		problem.Suggestion = path.Join(path.Dir(p.text), near)
	}
	return problem
}

// DataFiles returns the files below a folder whose extension is that of a known
// format or among some more, but for hidden ones and editors' drafts.
func DataFiles(folder string, more ...string) ([]string, error) {
	w := &walk{}
	files := slices.DeleteFunc(w.list(folder, -1, nil), func(file string) bool {
		_, err := source.ParseFormat(filepath.Ext(file))
		return err != nil && !slices.Contains(more, strings.ToLower(filepath.Ext(file)))
	})
	return files, errors.Join(w.errs...)
}

// Readings returns each way in which the project reads items from its file
// with the same name as path. Only the name counts, because git hands over an
// old version in a folder of its own. If several files have that name, or none,
// the result is empty.
func (p *Project) Readings(path string) (ways []source.Options) {
	found, sources := "", slices.Clone(cmp.Or(p.plain, p).Sources)
	for _, l := range p.Layers {
		sources = append(sources, l.Sources...)
	}
	for _, s := range sources {
		files, _ := p.files(&s.table, &walk{dir: p.Dir()})
		for _, file := range files {
			if filepath.Base(file) != filepath.Base(path) {
				continue
			}
			if found != "" && found != file && ways[0].Layer == "" && s.Options.Layer != "" {
				continue // the project's own file goes before a layer's
			} else if found != "" && found != file {
				return nil
			}
			if len(ways) == 0 || ways[0].Layer == s.Options.Layer { // two layers may share a file
				found, ways = file, append(ways, s.Options)
			}
		}
	}
	return ways
}
