package assign

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A Scope makes assignments in one transaction, to the records of one layer.
type Scope struct {
	// Sources, if set, lets a reference be written as the project's files write it.
	Sources *project.Checkout

	tx     *itemreg.Tx
	layer  string
	origin func() *project.Origin // nil if the registry is not built
}

// In returns the scope of a layer that is on. With "", a change goes to the record
// that defines its item: the item's own, or that of the layer which added or replaced it.
func In(tx *itemreg.Tx, layer string) *Scope {
	return &Scope{tx: tx, layer: layer, origin: sync.OnceValue(func() *project.Origin {
		origin, _ := project.Built(tx.Base(), "")
		return origin
	})}
}

// A record is what one layer says about an item, while that is being changed.
type record struct {
	*Scope
	item    commit.Definition // before the change
	layer   string
	defines bool // the item has no earlier record
	said    commit.Definition
	kind    *schema.Kind
}

func (s *Scope) open(name string) (*record, error) {
	def, exists := s.tx.Get(name)
	if !exists {
		def = itemreg.Definition{Name: name, Fields: map[string]any{}}
	}
	r := &record{Scope: s, item: commit.Definition(def), layer: s.layer}
	first := s.definer(r.item)
	if r.layer = cmp.Or(r.layer, first); s.layer != "" {
		_, has := r.item.In(s.layer)
		switch on := s.origin().On(); {
		case s.origin() == nil && !has:
			return nil, fmt.Errorf("the registry is not built from a project, so it has no layer %q", s.layer)
		case !has && !slices.Contains(on, s.layer):
			return nil, fmt.Errorf("the layer %s is off: switch it on with 'itemreg build --layer %[1]s'", s.layer)
		case slices.Index(on, s.layer) < slices.Index(on, first):
			return nil, fmt.Errorf("%q is as the layer %s defines it, which comes after %s: change it there, or switch that off", def.Name, first, s.layer)
		}
	}
	r.defines = !exists || r.layer == first
	if r.said, _ = r.item.In(r.layer); r.said.Labels == nil {
		r.said.Labels = map[string]string{}
	}
	if r.said.Relative == nil {
		r.said.Relative = map[string]map[string]any{}
	}
	return r, nil
}

// definer returns the layer that added or replaced an item, or "".
func (s *Scope) definer(def commit.Definition) string {
	if len(def.Layers) == 0 {
		return "" // without reading the origin
	}
	return project.Definer(def, lookup.Any(s.tx.Base(), def.Name), s.origin())
}

// whole returns the item with said as the record.
func (r *record) whole(said commit.Definition) commit.Definition {
	if r.layer == "" {
		return r.item.With("", said, nil)
	}
	return r.item.With(r.layer, said, r.origin().On())
}

// upTo returns the item with said as its last record, and the layers that come after.
func (r *record) upTo(said commit.Definition) (_ commit.Definition, later []commit.Layer) {
	def := r.whole(said)
	n := 1 + slices.IndexFunc(def.Layers, func(l commit.Layer) bool { return l.Name == r.layer })
	def.Layers, later = def.Layers[:n], def.Layers[n:]
	return def, later
}

// result resolves a definition. If that fails it returns an empty one, and putting the definition reports the fault.
func (r *record) result(def commit.Definition) commit.Definition {
	result, err := commit.Of(r.tx).Try(def)
	if err != nil {
		return commit.Definition{Fields: map[string]any{}}
	}
	return result
}

// seen returns the item as readers would have it now.
func (r *record) seen() commit.Definition { return r.result(r.whole(r.said)) }

// under returns what the record's relative changes start from.
func (r *record) under() commit.Definition {
	said := r.said
	said.Relative = nil
	def, _ := r.upTo(said)
	return r.result(def)
}

// below returns what the record lies over.
func (r *record) below() commit.Definition {
	said := r.said
	said.Tags, said.Fields, said.Relative = nil, nil, nil
	def, _ := r.upTo(said)
	return r.result(def)
}

func (r *record) put() error {
	def := r.whole(r.said)
	if !r.defines && r.said.IsSilent() {
		def = def.Without(r.layer)
	}
	return r.tx.Put(itemreg.Definition(def))
}

// Apply makes the assignments to an item, which it adds if need be. A plain value, or none, takes
// the place of the record's relative changes to it, but for those among the assignments. An
// index counts in the list as readers saw it before, or in one that an earlier assignment gives whole.
func (s *Scope) Apply(name string, assignments []Assignment) error {
	r, err := s.open(name)
	if err != nil {
		return err
	}
	var plain, changes []Assignment
	for _, a := range assignments {
		if a, err = r.withColon(a); err != nil {
			return err
		}
		switch isField, err := r.applyToHeader(a); {
		case err != nil:
			return err
		case a.Op != "":
			changes = append(changes, a)
		case isField:
			if err := r.checkHeading(a); err != nil {
				return err
			}
			plain = append(plain, a.inFields())
		}
	}
	resolved, moved := r.resolve(), trail{}
	for _, a := range plain {
		if len(assignments) == 1 {
			err = r.set(a, resolved)
		} else {
			err = r.setOnTrail(a, moved, resolved)
		}
		if err != nil {
			return err
		}
	}
	paths := make([]value.Path, len(changes)) // found first, since a change may move entries
	for i, a := range changes {
		if changes[i], err = r.followed(a.inFields(), moved, resolved); err != nil {
			return err
		}
		paths[i] = r.operandPath(changes[i].Path)
	}
	for i, a := range changes {
		appends := slices.ContainsFunc(changes[:i], func(b Assignment) bool {
			return b.Op == relative.Append && b.Text != "" && slices.Equal(a.Path, b.Path)
		})
		if err := r.setOperand(a, paths[i], appends); err != nil {
			return err
		}
	}
	r.nameReferents()
	return r.put()
}

// inFields returns the assignment without a "fields" before its path.
func (a Assignment) inFields() Assignment {
	if len(a.Path) > 1 && a.Path[0].Key == "fields" {
		a.Path = a.Path[1:]
	}
	return a
}

// isAlone reports whether the item is one record with plain values and one parent at most.
func (r *record) isAlone() bool {
	return r.layer == "" && len(r.item.Layers)+len(r.said.MoreParents)+len(r.said.Relative) == 0
}

// resolve finds the item's kind, and returns its fields.
func (r *record) resolve() (fields map[string]any) {
	if !r.isAlone() {
		seen := r.seen()
		r.kind = r.tx.Schema().Kind(seen.Kind)
		return seen.Fields
	}
	var kind string
	if it := lookup.Any(r.tx.Base(), r.item.Name); it != nil {
		fields = it.Fields()
	}
	if parent := lookup.Any(r.tx.Base(), r.said.Parent); parent != nil {
		if kind = parent.Kind(); fields == nil {
			fields = parent.Fields()
		}
	}
	r.kind = r.tx.Schema().Kind(cmp.Or(r.said.Kind, kind))
	return fields
}

// set gives a field a plain value, or none.
func (r *record) set(a Assignment, resolved map[string]any) error {
	for n := 1; n < len(a.Path); n++ {
		t := typeAt(r.kind, a.Path[:n], r.said.Fields, resolved)
		v, _ := a.Path[:n].Get(resolved)
		if isList(v) || a.Path[n].Index >= 0 {
			if r.isAlone() && (!fieldtype.IsKeyed(t) || r.said.Parent == "") {
				break
			}
			return r.setEntry(a, n, t)
		}
	}
	if err := a.applyToFields(r.said.Fields, resolved, r.kind, r.isTranslation); err != nil {
		return err
	}
	if r.dropOperands(a.Path); a.Text != "" {
		if n := r.removedAt(a.Path); n > 0 {
			r.unremove(a.Path[:n-1], nil, a.Path[n-1].Key)
		}
		r.removeUnlisted(a.Path, typeAt(r.kind, a.Path, r.said.Fields, resolved))
	}
	return nil
}
