package project

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// checkWhole finds what only a whole checkout can have wrong, and so no commit
// does: an asset with no file, and a single kind with no item. looked, if set, is
// told each folder that the answer depends on.
func (c *Checkout) checkWhole(built *itemreg.Snapshot, looked func(folder string)) error {
	a := &assetCheck{Checkout: c, folders: map[string]map[string]bool{}, told: map[source.Place]bool{}}
	s, withAssets := built.Schema(), map[*schema.Kind][]*schema.Field{}
	for _, k := range append(s.Kinds(), s.Kind("")) {
		if k == nil {
			continue
		}
		for _, f := range k.Fields {
			if f.Type.HasAssets() {
				withAssets[k] = append(withAssets[k], f)
			}
		}
		if k.Single && len(slices.Collect(built.ByKind(k.Name))) == 0 {
			a.problems = append(a.problems, parse.Errorf(source.Place{File: c.Project.Path}, "the kind %s has a single item, but no source gives it: add one, or remove `single`", k.Name))
		}
	}
	if len(withAssets) > 0 {
		for it := range built.All() {
			for _, f := range withAssets[s.Kind(it.Kind())] {
				a.field(it, f)
			}
		}
	}
	for folder := range a.folders {
		if looked != nil {
			looked(folder)
		}
	}
	slices.SortFunc(a.problems, func(p, q source.Problem) int { return cmp.Compare(p.File, q.File) })
	return source.Sort(a.problems).Err()
}

type assetCheck struct {
	*Checkout
	folders  map[string]map[string]bool // the names in each, and whether they are files
	told     map[source.Place]bool
	problems source.Problems
}

func (a *assetCheck) field(it *itemreg.Item, f *schema.Field) {
	top := value.JoinKey("", f.Name)
	v, _ := it.Field(top)
	f.Type.WalkAssets(v, func(asset schema.Occurrence) {
		stored, _ := asset.Value.(string)
		dir, files := resolve(a.Project.Dir(), asset.Type.Dir), asset.Type.AssetFiles(stored)
		if slices.ContainsFunc(files, func(file string) bool { return a.has(dir, file) }) {
			return
		}
		p := source.Problem{Item: it.Name(), Path: joinPaths(top, asset.Path()), Place: source.Place{File: a.Project.Path}} // where a default stands
		given := false
		a.ancestry(a.Find(it.Name()), func(above *source.Record) {
			for _, r := range slices.Backward(above.Stack()) {
				if _, own := r.Field(f.Name); own != nil && !given {
					p.Item, p.Place, given = above.Name, r.PlaceOf(p.Path), true
				}
			}
		})
		if !a.told[p.Place] || p.Cell == "" && p.Item == it.Name() && given {
			p.Message, p.Suggestion = a.explain(dir, stored, asset.Type)
			a.told[p.Place], a.problems = true, append(a.problems, p)
		}
	})
}

// joinPaths returns the path of what lies at inner inside the value at outer.
func joinPaths(outer, inner string) string {
	if inner != "" && inner[0] != '[' {
		return outer + "." + inner
	}
	return outer + inner
}

// An AssetLister returns the names in a folder, and whether they are files, or nil if there is no such folder.
type AssetLister func(folder string) map[string]bool

// ListOnDisk is the usual [AssetLister].
func ListOnDisk(folder string) map[string]bool {
	entries, err := os.ReadDir(folder)
	if err != nil && !fspath.Exists(folder) {
		return nil
	}
	names := make(map[string]bool, len(entries))
	for _, e := range entries {
		isFile := e.Type().IsRegular()
		if e.Type()&os.ModeSymlink != 0 {
			info, err := os.Stat(filepath.Join(folder, e.Name()))
			isFile = err == nil && info.Mode().IsRegular()
		}
		names[e.Name()] = isFile
	}
	return names
}

// list is by name, so that letter case counts on every system. macOS may decompose accents in a name.
func (a *assetCheck) list(folder string) map[string]bool {
	names, known := a.folders[folder]
	if !known {
		lister := a.Project.listAssets
		if lister == nil {
			lister = ListOnDisk
		}
		if found := lister(folder); found != nil {
			names = make(map[string]bool, len(found))
			for name, isFile := range found {
				names[norm.NFC.String(name)] = isFile
			}
		}
		a.folders[folder] = names
	}
	return names
}

func (a *assetCheck) has(dir, file string) bool {
	for {
		name, rest, deeper := strings.Cut(file, "/")
		if isFile, there := a.list(dir)[norm.NFC.String(name)]; !there || !deeper {
			return isFile
		}
		dir, file = dir+string(filepath.Separator)+name, rest
	}
}

// explain says why an asset has no file.
func (a *assetCheck) explain(dir, stored string, t *schema.Type) (message, suggestion string) {
	if a.list(dir) == nil {
		return fmt.Sprintf("there is no folder %s for the asset %q: make it, or mend its name in the schema", t.Dir, stored), ""
	} else if a.has(dir, stored) {
		return fmt.Sprintf("%q is not a %s file: convert it, or add its extension to the schema", stored, strings.Join(t.Extensions, " or ")), ""
	}
	const mostHints = 100 // since each compares a whole folder
	wanted := t.AssetFiles(stored)[0]
	var spelt []string
	for name := range strings.SplitSeq(wanted, "/") {
		if len(a.problems) >= mostHints {
			break
		}
		names := slices.Sorted(maps.Keys(a.list(filepath.Join(append([]string{dir}, spelt...)...))))
		i := slices.Index(names, name)
		if i < 0 {
			i = slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
		}
		if i >= 0 {
			name = names[i]
		} else {
			name = cmp.Or(suggest.Nearest(name, names), name)
		}
		spelt = append(spelt, name)
	}
	if near := path.Join(spelt...); near != "" && a.has(dir, near) {
		if suggestion = near; strings.EqualFold(near, wanted) {
			return fmt.Sprintf("%q differs in letter case from its file, which only some systems would find", stored), near
		}
	}
	return fmt.Sprintf("the folder %s has no file %q", t.Dir, wanted), suggestion
}
