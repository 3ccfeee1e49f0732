package commit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
)

// reference resolves a name, a hash as text or a numeric id, for
// [schema.ConformOptions].
func (r *resolver) reference(v any, kinds []string) (result any, message, suggestion string) {
	name, isText := v.(string)
	if !isText {
		name = fmt.Sprint(v)
	}
	return r.target(name, isText, kinds)
}

// target is reference for a name, or for the digits of a number.
func (r *resolver) target(name string, isText bool, kinds []string) (ref value.Ref, message, suggestion string) {
	r.links = true
	target := r.meant(name, isText)
	if !target.isItem() {
		h := r.tx.hasher.Sum(name)
		if known, ok := r.missing[h]; ok && r.tx.same(known, name) {
			return value.Ref{Hash: h, Name: known}, "", ""
		}
		if id, ok := asID(name); ok && r.tx.withdrawnIDs[id] != "" {
			name, isText = r.tx.withdrawnIDs[id], true
		}
		if !isText && target.draft == nil {
			return ref, "no item has the id or the name " + name, ""
		}
		message, suggestion = r.absent(name)
		return ref, message, suggestion
	}
	if len(kinds) > 0 {
		if kind := r.tx.kindOf(target.draft); !slices.Contains(kinds, kind) {
			return ref, fmt.Sprintf("%q is of kind %q, not %s", target.Name, kind, strings.Join(kinds, " or ")), ""
		}
	}
	return value.Ref{Hash: target.hash, Name: target.Name}, "", ""
}

// meant returns what a reference leads to. Spreadsheets do not tell 1001 from "1001", so
// either can be an id or a name. A number is tried as an id first, and text as a name.
func (r *resolver) meant(name string, isText bool) holder {
	target := r.tx.find(name)
	if id, ok := asID(name); ok && (!isText || !target.isItem()) && r.byID(id) != 0 {
		return r.tx.holder(r.byID(id))
	}
	return target
}

// referent is reference for a comparison: it finds no fault, and what leads to no item stays as it is.
func (r *resolver) referent(v any, _ []string) (result any, message, suggestion string) {
	_, isText := v.(string)
	if target := r.meant(fmt.Sprint(v), isText); target.isItem() {
		return value.Ref{Hash: target.hash, Name: target.Name}, "", ""
	}
	return v, "", ""
}

// WouldBeRemoved is in the message for a reference or a parent whose item the transaction removes.
const WouldBeRemoved = "which would be removed"

// absent says why a name leads to no item.
func (r *resolver) absent(name string) (message, suggestion string) {
	found := r.tx.find(name)
	switch by := r.tx.withdrawn[r.tx.hasher.Sum(name)]; {
	case by != "":
		return fmt.Sprintf("it needs %q, which %s removes: remove this too, change it in that layer, or keep that", name, by), ""
	case found.isLive():
		return fmt.Sprintf("%q is a template, not an item", name), ""
	case found.draft != nil:
		return fmt.Sprintf("%q is retired: use another item", name), ""
	case r.untouched.find(name).isLive():
		return fmt.Sprintf("it needs %q, %s: change this first, or keep that", name, WouldBeRemoved), ""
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
		for hash, rec := range tx.base.Records() {
			if _, drafted := tx.drafts[hash]; !drafted && rec.Flags()&record.Retired == 0 {
				h.names = append(h.names, rec.Name())
			}
		}
		for _, d := range tx.drafts {
			if d.isLive() {
				h.names = append(h.names, d.Name)
			}
		}
	}
	if _, ok := h.found[name]; !ok && h.compared < maxHintComparisons {
		h.compared += len(h.names)
		h.found[name] = suggest.Nearest(name, h.names)
	}
	return h.found[name]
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
