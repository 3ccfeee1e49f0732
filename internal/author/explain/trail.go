package explain

import (
	"slices"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/schema"
)

// A trail has the steps that have made one value so far, and the trails of its parts.
type trail struct {
	step    string // see [part]
	isEntry bool   // of a list
	steps   []Step
	parts   map[string]*trail // by [part.id]
	holds   bool              // its own steps have left a value
	hollow  bool              // that value is an empty map or list, which merges with an earlier one
	given   bool              // some record has a plain value here, so no default is computed
}

// at returns the trail of a part, which it starts if need be.
func (t *trail) at(p part) *trail {
	if t.parts == nil {
		t.parts = map[string]*trail{}
	}
	if t.parts[p.id] == nil {
		t.parts[p.id] = &trail{step: p.step, isEntry: p.isEntry}
	}
	return t.parts[p.id]
}

// filled reports whether the value or a part of it is there. t may be nil.
func (t *trail) filled() bool { return t != nil && (t.holds || t.hasParts()) }

// hasParts reports whether some part of the value is there.
func (t *trail) hasParts() bool {
	for _, inner := range t.parts {
		if inner.filled() {
			return true
		}
	}
	return false
}

// override notes that the value's own steps no longer count.
func (t *trail) override() {
	for i := range t.steps {
		t.steps[i].Overridden = t.steps[i].Skipped == ""
	}
	t.holds, t.hollow = false, false
}

// overrideAll is override for its parts too.
func (t *trail) overrideAll() {
	t.override()
	for _, inner := range t.parts {
		inner.overrideAll()
	}
}

// tag returns which case of a union the value is by now, or nil.
func (t *trail) tag(of *schema.Type) any {
	if of == nil || of.Tag == "" || !t.parts[of.Tag].filled() {
		return nil
	}
	for _, s := range slices.Backward(t.parts[of.Tag].steps) {
		if s.Result != nil {
			return s.Result.V
		}
	}
	return nil
}

// changeCase overrides a union's value if the one that is laid over it has the tag of another case.
func (t *trail) changeCase(of *schema.Type, tag any) {
	if old := t.tag(of); old != nil && tag != nil && of.For(map[string]any{of.Tag: old}) != of.For(map[string]any{of.Tag: tag}) {
		t.overrideAll()
	}
}

func isText(of *schema.Type) bool { return of != nil && of.Format == schema.Text }

// languages returns what a text is by now.
func (t *trail) languages() map[string]any {
	texts := map[string]any{}
	for lang, inner := range t.parts {
		for _, s := range inner.steps {
			if s.Result != nil && inner.holds {
				texts[lang] = s.Result.V
			}
		}
	}
	return texts
}

// disinherit overrides the languages of a text that an item has only from its parents.
func (t *trail) disinherit(item string) {
	for _, inner := range t.parts {
		if !slices.ContainsFunc(inner.steps, func(s Step) bool { return s.Item == item }) {
			inner.overrideAll()
		}
	}
}

// narrowed returns the case of a union that the value is by now, or else its type.
func (t *trail) narrowed(of *schema.Type) *schema.Type {
	if tag := t.tag(of); tag != nil {
		return of.For(map[string]any{of.Tag: tag})
	}
	return of
}

// inherit lays a copy of a parent's trail over t.
func (t *trail) inherit(parent *trail, of *schema.Type) {
	t.changeCase(of, parent.tag(of))
	if isText(of) && commit.Rewords(of, t.languages(), parent.languages()) {
		t.overrideAll()
	}
	switch {
	case parent.holds && (!parent.hollow || !t.hasParts()):
		t.overrideAll()
		t.steps, t.holds, t.hollow = append(without(t.steps, parent.steps), parent.steps...), true, parent.hollow
	default:
		if !parent.holds && parent.filled() {
			t.override()
		}
		t.steps = append(without(parent.steps, t.steps), t.steps...) // the step that gives the value stays last
	}
	t.given, of = t.given || parent.given, parent.narrowed(t.narrowed(of))
	for id, inner := range parent.parts {
		t.at(part{id: id, step: inner.step, isEntry: inner.isEntry}).inherit(inner, typeOfPart(of, inner.step, inner.isEntry))
	}
}

// without returns a copy of steps that lacks those among others.
func without(steps, others []Step) []Step {
	return slices.DeleteFunc(slices.Clone(steps), func(s Step) bool {
		return slices.ContainsFunc(others, func(other Step) bool { return other.serial == s.serial })
	})
}
