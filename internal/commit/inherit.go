package commit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/inherit"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// inherited is what an item has after its parents and its layers, before the schema.
type inherited struct {
	kind   string
	tags   []string
	fields map[string]any
	// waiting has the changes to the fields that are left to a computed default.
	waiting map[string][]change
	faulty  bool // a change did not fit
}

// An ancestor is a parent as it is for items of one kind, which says how to
// merge and change its values if it has no kind of its own.
type ancestor struct {
	hash strhash.Hash
	kind string
}

// A change is one operation of one statement.
type change struct {
	item, layer, op string
	operands        map[string]any
	skipUnfit       bool
}

// inherit lays d over its parents, for a descendant of the kind as, or for itself.
func (r *resolver) inherit(d *draft, as string) inherited {
	got := inherited{kind: r.tx.kindOf(d)}
	as = cmp.Or(got.kind, as)
	k := r.tx.schema.Kind(as)
	for _, parent := range slices.Backward(r.tx.parentsOf(d)) {
		from, ok := r.parents[ancestor{parent.hash, as}]
		if !ok {
			from = r.inherit(parent.draft, as)
			r.parents[ancestor{parent.hash, as}] = from
		}
		r.underlay(&got, from, k)
	}
	// Only its descendants can tell what fits in a template with no kind.
	untyped := as == "" && !d.isItem() && len(r.tx.schema.Kinds()) > 0
	statements := d.statements()
	for i := 0; got.fields != nil && k.Type().HasTexts() && i < len(statements); i++ {
		got.fields = withoutReworded(k.Type(), got.fields, record.Fields(statements[i].Fields, nil), r.comparing())
	}
	for i, s := range statements {
		own := record.Fields(s.Fields, nil)
		r.traceValues(d.Name, &s, own)
		r.overlay(&got, own, k)
		got.tags = append(slices.Clip(got.tags), record.Texts(s.Tags)...)
		if i == 0 && d.Parent != "" && k != nil && k.ID != "" {
			if _, says := own[k.ID]; !says {
				delete(got.fields, k.ID)
			}
		}
		changes := DecodeRelative(s.Relative)
		for _, op := range relative.Ops() {
			if operands := changes[op]; operands != nil {
				r.change(&got, k, change{d.Name, s.Layer, op, operands, s.SkipUnfit}, untyped)
			}
		}
	}
	return got
}

// underlay adds a parent, which wins over those added before. got may then share the parent's maps.
func (r *resolver) underlay(got *inherited, parent inherited, k *schema.Kind) {
	if got.fields == nil {
		got.tags, got.fields, got.waiting, got.faulty = parent.tags, parent.fields, parent.waiting, parent.faulty
		return
	}
	got.fields = withoutReworded(k.Type(), got.fields, parent.fields, r.comparing())
	r.overlay(got, parent.fields, k)
	got.tags, got.faulty = distinct(slices.Concat(parent.tags, got.tags)), got.faulty || parent.faulty
	for name, changes := range parent.waiting {
		delete(got.fields, name)
		got.wait(name, changes)
	}
}

// overlay lays plain values over what got has.
func (r *resolver) overlay(got *inherited, fields map[string]any, k *schema.Kind) {
	if got.fields == nil {
		got.fields = fields
		return
	}
	got.fields = inherit.Merge(k.Type(), got.fields, fields, r.comparing())
	for name := range got.waiting {
		if _, given := fields[name]; given {
			got.wait(name, nil)
		}
	}
}

func (got *inherited) wait(field string, changes []change) {
	waiting := map[string][]change{}
	maps.Copy(waiting, got.waiting)
	if waiting[field], got.waiting = changes, waiting; changes == nil {
		delete(waiting, field)
	}
}

// comparing makes two references equal if they lead to one item.
func (r *resolver) comparing() schema.ConformOptions {
	return schema.ConformOptions{Resolve: r.referent}
}

// change makes a relative change to the tags and the fields, or leaves it until their defaults are computed.
func (r *resolver) change(got *inherited, k *schema.Kind, c change, untyped bool) {
	direct := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(c.operands)) {
		one := c
		one.operands = map[string]any{name: c.operands[name]}
		_, given := got.fields[name]
		switch f := k.Field(name); {
		case name == "tags" && f == nil && !given:
			got.faulty = !r.changeTags(got, one) || got.faulty
		case f != nil && f.ID:
			got.faulty = !r.took(one, relative.Step{Path: value.Path{{Key: name, Index: -1}}, Operand: c.operands[name], Unfit: "saved games may hold the id, so give it as a plain value"}) || got.faulty
		case f != nil && f.Formula != "" && !given:
			got.wait(name, append(slices.Clip(got.waiting[name]), one))
		default:
			direct[name] = c.operands[name]
		}
	}
	c.operands = direct
	t := k.Type()
	if untyped {
		t, c.skipUnfit = nil, true
		defer func(trace func(Step)) { r.trace = trace }(r.trace)
		r.trace = nil
	}
	var fits bool
	got.fields, fits = r.apply(c, t, got.fields)
	got.faulty = got.faulty || !fits
}

var tagsType = &schema.Type{Base: schema.Map, Key: &schema.Type{Base: schema.String}, Elem: &schema.Type{Base: schema.List, Elem: &schema.Type{Base: schema.String}}}

func (r *resolver) changeTags(got *inherited, c change) (fits bool) {
	operand := c.operands["tags"]
	entries, isList := operand.([]any)
	if !isList {
		entries = []any{operand}
	}
	if operand != nil && slices.ContainsFunc(entries, func(v any) bool { tag, _ := v.(string); return strings.TrimSpace(tag) == "" }) {
		return r.took(c, relative.Step{Path: value.Path{{Key: "tags", Index: -1}}, Operand: operand, Unfit: "tags are text that is not blank, and take only remove and append"})
	}
	changed, fits := r.apply(c, tagsType, map[string]any{"tags": value.ListOf(got.tags)})
	got.tags = nil
	for _, tag := range changed["tags"].([]any) {
		got.tags = append(got.tags, tag.(string))
	}
	return fits
}

// apply makes a change to fields of a type, and reports false if a part of it is a problem.
func (r *resolver) apply(c change, t *schema.Type, fields map[string]any) (_ map[string]any, fits bool) {
	fits = true
	report := func(step relative.Step) { fits = r.took(c, step) && fits }
	return relative.Change{Op: c.op, Compare: r.comparing(), Report: report}.Apply(t, fields, c.operands), fits
}

// took notes one step of a change, and reports false if that is a problem.
func (r *resolver) took(c change, step relative.Step) bool {
	if r.trace != nil {
		r.trace(Step{c.item, c.layer, c.op, step.Path.String(), step.Operand, step.Old, step.Result, step.Unfit})
	}
	if step.Unfit == "" || c.skipUnfit {
		return true
	}
	r.report(Problem{Item: c.item, Layer: c.layer, Path: OperandPath(c.op, step.Path.String()), Message: step.Unfit, Suggestion: step.Suggestion})
	return false
}

// OperandPath returns the path by which a [Problem] names the operand for the field at a path, such as "$multiply.price".
func OperandPath(op, path string) string {
	if strings.HasPrefix(path, "[") {
		return "$" + op + path
	}
	return "$" + op + "." + path
}
