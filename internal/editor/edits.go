package editor

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/value"
)

// An edit sets one value of some items: those it names, and those that its filter chooses.
type edit struct {
	Items   []string `json:"items"`
	Filter  *filter  `json:"filter"`
	Except  []string `json:"except"`
	Path    string   `json:"path"`
	Text    *string  `json:"text"`
	Formula string   `json:"formula"`

	column column
}

// maxValues bounds what a short request can ask for with filters. One value of every item is always allowed.
const maxValues = 1_000_000

// A conflict is a value that somebody else changed after the client saw it.
type conflict struct {
	Item string      `json:"item"`
	Path string      `json:"path"`
	Now  *diff.Value `json:"now,omitempty"`
}

func (e *Editor) edit(r *http.Request) (any, error) {
	var body struct {
		Revision *uint64 `json:"revision"`
		Edits    []*edit `json:"edits"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	if body.Revision == nil {
		return nil, failf(http.StatusPreconditionRequired, "send the revision that the edits are based on")
	}
	seen := e.reg.Snapshot()
	if seen.Revision() != *body.Revision {
		var err error
		if seen, err = e.reg.SnapshotAt(*body.Revision); err != nil {
			return nil, failf(http.StatusPreconditionFailed, "the registry no longer knows revision %d: look at the items again", *body.Revision)
		}
	}
	values := 0
	for _, ed := range body.Edits {
		if err := e.prepare(r, ed); err != nil {
			return nil, err
		}
		if values += len(ed.Items); values > max(maxValues, seen.Len()) {
			return nil, failf(http.StatusRequestEntityTooLarge, "the edits set more than %d values: send them in parts", max(maxValues, seen.Len()))
		}
	}
	return e.commit(r, func(tx *itemreg.Tx) (string, error) {
		if err := checkUnchanged(seen, tx.Base(), body.Edits); err != nil {
			return "", err
		}
		for _, ed := range body.Edits {
			if err := e.apply(tx, ed); err != nil {
				return "", err
			}
		}
		return summarize(body.Edits), nil
	})
}

// prepare checks an edit, and turns its filter into names.
func (e *Editor) prepare(r *http.Request, ed *edit) (err error) {
	if ed == nil || (ed.Text == nil) == (ed.Formula == "") {
		return failf(http.StatusBadRequest, "an edit needs either text or a formula")
	}
	if ed.Items == nil && ed.Filter == nil {
		return failf(http.StatusBadRequest, "an edit needs items or a filter; the filter {} chooses all")
	}
	if ed.column, err = parseColumn(ed.Path); err != nil {
		return err
	}
	if ed.column.header == "name" {
		return failf(http.StatusBadRequest, "to change a name, use rename; a field called name has the path fields.name")
	}
	if ed.Filter != nil {
		all, err := e.all(r.Context(), *ed.Filter)
		if err != nil {
			return err
		}
		for _, hit := range all.Hits {
			ed.Items = append(ed.Items, hit.Item.Name())
		}
	}
	slices.Sort(ed.Items)
	slices.Sort(ed.Except)
	ed.Items = slices.DeleteFunc(slices.Compact(ed.Items), func(name string) bool {
		_, excepted := slices.BinarySearch(ed.Except, name)
		return excepted
	})
	return nil
}

// checkUnchanged refuses edits of values that differ from what the client saw.
// Two people may change different values of one item at the same time.
func checkUnchanged(seen, base *itemreg.Snapshot, edits []*edit) error {
	var conflicts []conflict
	for _, ed := range edits {
		watched := ed.column.wholeList()
		for _, name := range ed.Items {
			was := lookup.Any(seen, name)
			now, err := find(base, name)
			if err != nil && was != nil {
				return failf(http.StatusPreconditionFailed, "%s was deleted meanwhile", name)
			} else if err != nil {
				return err
			}
			if was == now {
				continue
			}
			if was != nil {
				v, has := watched.in(now.Definition())
				if old, had := watched.in(was.Definition()); had == has && value.JSON(old) == value.JSON(v) {
					continue
				}
			}
			c := conflict{Item: now.Name(), Path: ed.Path}
			if v, has := ed.column.in(now.Definition()); has {
				c.Now = &diff.Value{V: v}
			}
			conflicts = append(conflicts, c)
		}
	}
	if conflicts == nil {
		return nil
	}
	f := failf(http.StatusPreconditionFailed, "%s of %s was changed meanwhile", conflicts[0].Path, conflicts[0].Item)
	f.Conflicts = head(conflicts)
	return f
}

func (e *Editor) apply(tx *itemreg.Tx, ed *edit) error {
	path, err := value.ParseTarget(ed.Path)
	if err != nil {
		return err
	}
	var compiled *formula.Expr
	if ed.Formula != "" {
		if compiled, err = e.compile(tx.Base(), ed.Formula); err != nil {
			return failf(http.StatusBadRequest, "%v", err)
		}
	}
	for _, name := range ed.Items {
		it := lookup.Any(tx.Base(), name)
		if err := ed.applyTo(tx, it, path, compiled); err != nil {
			return &itemreg.InvalidError{Problems: []itemreg.Problem{{Item: it.Name(), Path: ed.Path, Message: err.Error()}}}
		}
	}
	return nil
}

func (ed *edit) applyTo(tx *itemreg.Tx, it *itemreg.Item, path value.Path, compiled *formula.Expr) error {
	as := assign.Assignment{Path: path}
	if compiled == nil {
		as.Text = *ed.Text
	} else {
		v, err := compiled.Eval(formula.Of(it))
		if v == nil { // also if the item lacks an input, which leaves it as it is
			return err
		}
		as.Text = value.JSON(v)
	}
	return assign.Apply(tx, it.Name(), []assign.Assignment{as})
}

// summarize returns the history's message for edits.
func summarize(edits []*edit) string {
	var paths, names []string
	for _, ed := range edits {
		paths, names = append(paths, ed.Path), append(names, ed.Items...)
	}
	slices.Sort(paths)
	slices.Sort(names)
	paths, names = slices.Compact(paths), slices.Compact(names)
	what, of := strings.Join(paths, ", "), fmt.Sprintf("%d items", len(names))
	if len(paths) > 3 {
		what = fmt.Sprintf("%d fields", len(paths))
	}
	if len(names) == 1 {
		of = names[0]
	}
	return fmt.Sprintf("set %s of %s", what, of)
}
