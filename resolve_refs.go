package itemreg

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// reference resolves a name, a hash as text or a numeric id, for
// [schema.ConformOptions].
func (r *resolver) reference(v any, kinds []string) (result any, message, suggestion string) {
	r.links = true
	// Spreadsheets do not tell 1001 from "1001", so either can be an id or a
	// name. A number is tried as an id first, and text as a name.
	name, isText := v.(string)
	if !isText {
		name = fmt.Sprint(v)
	}
	target := r.tx.find(name)
	if id, ok := asID(name); ok && (!isText || !target.isItem()) && r.byID(id) != 0 {
		target = r.tx.holder(r.byID(id))
	}
	if !target.isItem() {
		h := r.tx.naming.hasher.Sum(name)
		if known, ok := r.missing[h]; ok && r.tx.naming.same(known, name) {
			return value.Ref{Hash: h, Name: known}, "", ""
		}
		if !isText && target.draft == nil {
			return nil, "no item has the id or the name " + name, ""
		}
		message, suggestion = r.absent(name)
		return nil, message, suggestion
	}
	if len(kinds) > 0 {
		if kind := r.tx.kindOf(target.draft); !slices.Contains(kinds, kind) {
			return nil, fmt.Sprintf("%q is of kind %q, not %s", target.name, kind, strings.Join(kinds, " or ")), ""
		}
	}
	return value.Ref{Hash: target.hash, Name: target.name}, "", ""
}

// absent says why a name leads to no item.
func (r *resolver) absent(name string) (message, suggestion string) {
	found := r.tx.find(name)
	_, was := r.tx.base.Lookup(name)
	_, wasTemplate := r.tx.base.Template(name)
	switch {
	case found.live():
		return fmt.Sprintf("%q is a template, not an item", name), ""
	case found.draft != nil:
		return fmt.Sprintf("%q is retired: use another item", name), ""
	case was || wasTemplate:
		return fmt.Sprintf("it needs %q, which would be removed: change this first, or keep that", name), ""
	}
	return fmt.Sprintf("no item is named %q", name), r.hints.nearest(r.tx, name)
}

// hints finds the nearest names for a bounded amount of work, so that a table
// with a million bad references is still refused quickly.
type hints struct {
	names    []string
	found    map[string]string
	compared int
}

const maxHintComparisons = 20_000_000

func (h *hints) nearest(tx *Tx, name string) string {
	if h.found == nil {
		h.found = map[string]string{}
		for it := range tx.base.everything() {
			if _, drafted := tx.drafts[it.hash]; !drafted && it.rec.Flags()&record.Retired == 0 {
				h.names = append(h.names, it.Name())
			}
		}
		for _, d := range tx.drafts {
			if (holder{draft: d}).live() {
				h.names = append(h.names, d.name)
			}
		}
	}
	if _, ok := h.found[name]; !ok && h.compared < maxHintComparisons {
		h.compared += len(h.names)
		h.found[name] = suggest.Nearest(name, h.names)
	}
	return h.found[name]
}

// markKeys returns the conformed value v with its maps that are keyed by
// references turned into [value.RefMap]. It changes v.
func (r *resolver) markKeys(t *schema.Type, v any) any {
	if !t.HasRefs() {
		return v
	}
	switch v := v.(type) {
	case []any:
		for i, e := range v {
			v[i] = r.markKeys(t.Elem, e)
		}
	case map[string]any:
		for key, e := range v {
			if t.Base == schema.Map {
				v[key] = r.markKeys(t.Elem, e)
			} else if f := t.Field(key); f != nil {
				v[key] = r.markKeys(f.Type, e)
			}
		}
		if t.Base == schema.Map && t.Key.Base == schema.Ref {
			marked := make(value.RefMap, len(v))
			for name, e := range v {
				marked[value.Ref{Hash: r.tx.naming.hasher.Sum(name), Name: name}] = e
			}
			return marked
		}
	}
	return v
}

// asID reads a name of digits. It looks at the ends first, because strconv
// allocates an error for every name that is no number.
func asID(name string) (int64, bool) {
	if name == "" || name[0] > '9' || name[len(name)-1]-'0' > 9 {
		return 0, false
	}
	id, err := strconv.ParseInt(name, 10, 64)
	return id, err == nil
}
