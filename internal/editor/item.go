package editor

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/lookup"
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
	text, _ := json.Marshal(it.Definition()) // it was stored, so it is valid
	return etag(text)
}

func (e *Editor) get(r *http.Request) (any, error) {
	it, err := find(e.reg.Snapshot(), r.PathValue("item"))
	if err != nil {
		return nil, err
	}
	return it.Definition(), nil
}

type details struct {
	Revision       uint64             `json:"revision"`
	ETag           string             `json:"etag"`
	Definition     itemreg.Definition `json:"definition"`
	Resolved       *itemreg.Item      `json:"resolved"`
	Parent         *itemreg.Item      `json:"parent,omitempty"`
	Computed       []string           `json:"computed,omitempty"`
	ParentComputed []string           `json:"parent_computed,omitempty"`
	Redirects      []string           `json:"redirects"`
	UsedBy         links              `json:"used_by"`
	Children       links              `json:"children"`
	home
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
		Revision: s.Revision(), ETag: etagOf(it), Definition: it.Definition(), Resolved: it,
		Redirects: orEmpty(it.Redirects()), UsedBy: page(users), Children: page(children), home: e.homes(s)(it),
	}
	d.Computed = computedFields(s, it)
	if it.Parent() != "" {
		d.Parent = lookup.Any(s, it.Parent())
		d.ParentComputed = computedFields(s, d.Parent)
	}
	return d, nil
}

// formulaOf returns the formula that computes a field of an item, or "" if the item or a parent gives its value.
func formulaOf(s *itemreg.Snapshot, it *itemreg.Item, f *schema.Field) string {
	if f == nil || f.Formula == "" {
		return ""
	}
	for ; it != nil; it = lookup.Any(s, it.Parent()) {
		if _, given := it.Definition().Fields[f.Name]; given {
			return ""
		}
	}
	return f.Formula
}

func computedFields(s *itemreg.Snapshot, it *itemreg.Item) (names []string) {
	if it == nil || s.Schema().Kind(it.Kind()) == nil {
		return nil
	}
	for _, f := range s.Schema().Kind(it.Kind()).Fields {
		if formulaOf(s, it, f) != "" {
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
	var def itemreg.Definition
	if err := readJSON(r, &def); err != nil {
		return nil, err
	}
	if r.Header.Get("If-None-Match") == "*" {
		if def.Name != r.PathValue("item") {
			return nil, failf(http.StatusBadRequest, "the address names %q and the body %q", r.PathValue("item"), def.Name)
		}
		return e.commit(r, func(tx *itemreg.Tx) (string, error) {
			if it := lookup.Any(tx.Base(), def.Name); it != nil {
				return "", failf(http.StatusPreconditionFailed, "the name %q is taken: it leads to %s", def.Name, it.Name())
			}
			return "create " + def.Name, tx.Put(def)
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
		if def.Name != it.Name() {
			return "", failf(http.StatusBadRequest, "the item is named %q and the body says %q: to change a name, use rename", it.Name(), def.Name)
		}
		return "edit " + def.Name, tx.Put(def)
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
