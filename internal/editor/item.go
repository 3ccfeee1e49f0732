package editor

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

func find(s *itemreg.Snapshot, name string) (*itemreg.Item, error) {
	if it := lookup.Any(s, name); it != nil {
		return it, nil
	}
	return nil, failf(http.StatusNotFound, "no item is named %q", name)
}

// etagOf returns the ETag of what an item itself says.
func etagOf(it *itemreg.Item) string {
	text, _ := json.Marshal(shownItem{it.Definition()}) // it was stored, so it is valid
	return etag(text)
}

func (e *Editor) get(r *http.Request) (any, error) {
	it, err := find(e.reg.Snapshot(), r.PathValue("item"))
	if err != nil {
		return nil, err
	}
	return shownItem{it.Definition()}, nil
}

type details struct {
	Revision   uint64          `json:"revision"`
	ETag       string          `json:"etag"`
	Definition shownItem       `json:"definition"`
	Form       form            `json:"form"`
	Marks      map[string]mark `json:"marks,omitempty"`
	Chosen     []string        `json:"chosen,omitempty"` // the registry's layers
	Resolved   shownItem       `json:"resolved"`
	Computed   []string        `json:"computed,omitempty"`
	Redirects  []string        `json:"redirects"`
	UsedBy     links           `json:"used_by"`
	Children   links           `json:"children"`

	CellFormulas map[string][]cellFormula `json:"cell_formulas,omitempty"`
	home
	heritage
	layering
}

// A heritage is what an item's parents pass on.
type heritage struct {
	Parent         *shownItem `json:"parent,omitempty"`
	ParentComputed []string   `json:"parent_computed,omitempty"`
}

type links struct {
	Total int    `json:"total"`
	Items []link `json:"items"`
}

func (e *Editor) details(r *http.Request) (any, error) {
	s, lang := e.reg.Snapshot(), r.URL.Query().Get("lang")
	it, err := find(s, r.PathValue("item"))
	if err != nil {
		return nil, err
	}
	w, err := windowOf(r)
	if err != nil {
		return nil, err
	}
	var users, children []link
	for _, ref := range s.ReferencesTo(it.Hash()) {
		l := linkTo(ref.From, lang)
		l.Path = ref.Path
		users = append(users, l)
	}
	for child := range s.Children(it.Hash()) {
		children = append(children, linkTo(child, lang))
	}
	page := func(list []link) links {
		slices.SortStableFunc(list, func(a, b link) int { return strings.Compare(a.Name, b.Name) })
		return links{len(list), orEmpty(within(list, w))}
	}
	d := details{
		Revision: s.Revision(), ETag: etagOf(it), Definition: shownItem{it.Definition()}, Resolved: shownItem{it},
		Redirects: orEmpty(it.Redirects()), UsedBy: page(users), Children: page(children), home: e.homes(s)(it),
	}
	sub := subjectsIn(s)(it)
	d.Form, d.Marks, d.layering, d.Chosen, d.Computed = formOf(sub, it), sub.marks(it), sub.layering(), chosenIn(s), computedFields(sub)
	d.CellFormulas = e.formulasIn(s).all(sub, it)
	d.heritage, err = e.heritageOf(s, it.Parents(), d.Form.Kind)
	return d, err
}

func (e *Editor) heritage(r *http.Request) (any, error) {
	return e.heritageOf(e.reg.Snapshot(), r.URL.Query()["parent"], r.URL.Query().Get("kind"))
}

// heritageOf returns what some parents pass on to a child, which may have a kind of its own.
func (e *Editor) heritageOf(s *itemreg.Snapshot, parents []string, kind string) (h heritage, err error) {
	parents = slices.DeleteFunc(slices.Clone(parents), func(name string) bool { return lookup.Any(s, name) == nil })
	if len(parents) == 1 {
		parent := lookup.Any(s, parents[0])
		return heritage{&shownItem{parent}, computedFields(subjectsIn(s)(parent))}, nil
	} else if len(parents) == 0 || s.Stripped() {
		return h, nil
	}
	_, err = e.reg.DryRun(func(tx *itemreg.Tx) error {
		child := commit.Definition{Name: strings.Join(parents, ", "), Kind: kind, Template: true}
		child.SetParents(parents)
		passed, err := commit.Of(tx).Try(child)
		h.Parent = &shownItem{itemreg.Definition(passed)}
		return err
	})
	return h, err
}

// formulaOf returns the formula that computes a field, which may be nil, or "" if a record gives its value.
func formulaOf(f *schema.Field, touches []touch) string {
	if f == nil || slices.ContainsFunc(touches, func(t touch) bool { return t.op == "" }) {
		return ""
	}
	return f.Formula
}

func computedFields(sub *subject) (names []string) {
	if sub.kind == nil {
		return nil
	}
	for _, f := range sub.kind.Fields {
		if f.Formula != "" && formulaOf(f, sub.touches(fieldColumn(value.Path{}.WithKey(f.Name)))) != "" {
			names = append(names, f.Name)
		}
	}
	return names
}

// current returns the item that a request is about, unless it is no longer as the client saw it.
func current(r *http.Request, s *itemreg.Snapshot) (*itemreg.Item, error) {
	name, seen := r.PathValue("item"), r.Header.Get("If-Match")
	it, err := find(s, name)
	switch {
	case seen == "" && err != nil:
		return nil, err
	case err != nil:
		return nil, failf(http.StatusPreconditionFailed, "%s was deleted meanwhile", name)
	case seen != "" && seen != "*" && !strings.Contains(seen, etagOf(it)):
		return nil, failf(http.StatusPreconditionFailed, "%s was changed meanwhile", it.Name())
	}
	// The item that an old name leads to may be another, into which that one was merged.
	if hash, _ := strhash.Parse(name); it.Hash() != s.Hasher().Sum(name) && it.Hash() != hash {
		return nil, failf(http.StatusConflict, "%q is an old name of %q: use the new one", name, it.Name())
	}
	return it, nil
}

func (e *Editor) put(r *http.Request) (any, error) {
	var sent sentDefinition
	if err := readJSON(r, &sent); err != nil {
		return nil, err
	}
	return e.replace(r, sent.def.Name, false, func(tx *itemreg.Tx, old *itemreg.Item) error {
		if old == nil {
			return tx.Put(sent.def)
		}
		def, err := sent.over(old.Definition())
		if err != nil {
			return err
		}
		return tx.Put(def)
	})
}

// replace answers a PUT whose body has a name. save is given the item as it is, or nil if it is to be created.
func (e *Editor) replace(r *http.Request, name string, isCopy bool, save func(tx *itemreg.Tx, old *itemreg.Item) error) (any, error) {
	if r.Header.Get("If-None-Match") == "*" {
		if name != r.PathValue("item") {
			return nil, failf(http.StatusBadRequest, "the address names %q and the body %q", r.PathValue("item"), name)
		}
		begin := func(opts writeback.Options, fn func(*itemreg.Tx) error) error {
			opts.Copies = isCopy
			return writeback.UpdateWith(e.reg, e.db, opts, fn)
		}
		return e.write(r, begin, func(tx *itemreg.Tx) (string, error) {
			if it := lookup.Any(tx.Base(), name); it != nil {
				return "", failf(http.StatusPreconditionFailed, "the name %q is taken: it leads to %s", name, it.Name())
			}
			return "create " + name, save(tx, nil)
		})
	}
	if r.Header.Get("If-Match") == "" {
		return nil, failf(http.StatusPreconditionRequired, "send If-Match with the item's ETag, or 'If-None-Match: *' to create it")
	}
	return e.commit(r, func(tx *itemreg.Tx) (string, error) {
		it, err := current(r, tx.Base())
		if err != nil {
			return "", err
		}
		if name != it.Name() {
			return "", failf(http.StatusBadRequest, "the item is named %q and the body says %q: to change a name, use rename", it.Name(), name)
		}
		return "edit " + name, save(tx, it)
	})
}

func (e *Editor) remove(r *http.Request) (any, error) {
	return e.commit(r, func(tx *itemreg.Tx) (string, error) {
		it, err := current(r, tx.Base())
		if err != nil {
			return "", err
		}
		return "delete " + it.Name(), tx.Delete(it.Name())
	})
}

func (e *Editor) rename(r *http.Request) (any, error) {
	var body struct {
		To string `json:"to"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	return e.commit(r, func(tx *itemreg.Tx) (string, error) {
		it, err := current(r, tx.Base())
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("rename %s to %s", it.Name(), body.To), tx.Rename(it.Name(), body.To)
	})
}
