package writeback

import (
	"cmp"
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// compare says where and how two items differ, in what readers see or in what one of their records says.
func (w *writer) compare(next *project.Checkout, want, has *itemreg.Item, edited bool) (layer, path, message string) {
	a, b := commit.Definition(want.Definition()), commit.Definition(has.Definition())
	whole := func(it *itemreg.Item) map[string]any {
		return map[string]any{"parent": it.Parent(), "template": it.IsTemplate(), "old names": value.ListOf(it.Redirects())}
	}
	layers, exact := layersOf(a, b), func(string, any, any) bool { return false }
	var d *difference
	for i := 0; d == nil && i < len(layers); i++ {
		layer, d = layers[i], w.differIn(next, layers[i], want, has, edited, headerOf)
	}
	if d == nil {
		layer = layers[len(layers)-1]
		d = cmp.Or(
			differ("", whole(want), whole(has), exact),
			differ("", want.Fields(), has.Fields(), func(_ string, x, y any) bool { return (edited || want.Parent() != "") && w.asGood(x, y) }),
			differ("kind", want.Kind(), has.Kind(), exact),
			differ("tags", sortedTags(want.Tags()), sortedTags(has.Tags()), exact),
		)
	}
	for i := 0; d == nil && i < len(layers); i++ {
		layer, d = layers[i], w.differIn(next, layers[i], want, has, edited, statedValues)
	}
	path, message = explain(d, edited)
	return layer, path, message
}

func sortedTags(tags []string) []any {
	return value.ListOf(slices.Compact(slices.Sorted(slices.Values(tags))))
}

// headerOf returns all that a record says but values, by the names that messages use.
func headerOf(said commit.Definition) map[string]any {
	m := map[string]any{"kind": said.Kind, "tags": sortedTags(said.Tags), "parents": value.ListOf(said.Parents()), "$on_unfit": said.SkipUnfit}
	for lang, label := range said.Labels {
		m["label "+lang] = label
	}
	return m
}

// statedValues returns a record's fields, and its operands under keys such as "$multiply".
func statedValues(said commit.Definition) map[string]any {
	m := maps.Collect(maps.All(said.Fields))
	for op, operands := range said.Relative {
		m["$"+op] = operands
	}
	return m
}

// differIn compares a part of what one layer says about two items. next is the checkout that gave has.
func (w *writer) differIn(next *project.Checkout, layer string, want, has *itemreg.Item, edited bool, part func(commit.Definition) map[string]any) *difference {
	a, _ := saidBy(want, layer)
	b, _ := saidBy(has, layer)
	item := next.Find(has.Name())
	switch rec := item.In(layer); {
	case layer != "" && item != nil && layer != item.Layer():
		for _, rec := range []*source.Record{rec, w.checkout.Find(want.Name()).In(layer)} {
			a, b = withoutNaming(a, rec), withoutNaming(b, rec)
		}
		if old := w.checkout.Find(want.Name()).In(layer); old == nil || rec == nil { // the record comes or goes, with what it repeats
			a, b = withoutConditions(a, w.checkout, old), withoutConditions(b, next, rec)
			a = withoutConditions(a, next, rec)
		}
		if want.Kind() == has.Kind() && (a.Kind == "" || b.Kind == "") {
			a.Kind = b.Kind
		}
	case a.Kind == "" && want.Kind() == has.Kind() && w.checkout.Find(want.Name()) == nil:
		a.Kind = b.Kind
	}
	if rec := item.In(layer); rec != nil && next.SourceOf(rec.Input) != nil && next.SourceOf(rec.Input).Options.SkipUnfit {
		a.SkipUnfit = b.SkipUnfit
	}
	a, b = w.comparable(a, want, edited), w.comparable(b, want, edited)
	refs := map[string]bool{}
	if len(a.Relative) == 0 && (item == nil || !item.Layered()) { // else the result need not show this record's
		for _, ref := range want.References() {
			refs[ref.Path] = true
		}
	}
	return differ("", part(a), part(b), func(path string, x, y any) bool {
		return refs[path] && x != absent{} && y != absent{} || edited && w.asGood(x, y)
	})
}

// comparable returns what a record says about an item in one spelling, where a file may choose among several.
func (w *writer) comparable(said commit.Definition, it *itemreg.Item, edited bool) commit.Definition {
	t := w.typeOf(it)
	kind := w.want.Schema().Kind(it.Kind())
	if edited && kind != nil && w.want.Schema().NotationVersion() > 1 {
		// A time or a choice has several spellings, and a file keeps to that of its column.
		said.Fields, _ = kind.Conform(said.Fields, schema.ConformOptions{Partial: true})
	}
	if len(w.newNames) > 0 { // a formula or a read-only file goes on using the old ones
		said.Fields = w.renamed(said.Fields).(map[string]any)
	}
	current := func(ref schema.Occurrence) any {
		target, found := w.want.Lookup(textOf(ref.Value))
		if id, isID := ref.Value.(int64); isID {
			target, found = w.want.ByID(id)
		}
		if found {
			return target.Name()
		}
		return ref.Value
	}
	if fields, _ := t.WalkRefs(said.Fields, current); said.Fields != nil {
		said.Fields = fields.(map[string]any)
	}
	changes := map[string]map[string]any{}
	for op, operands := range said.Relative {
		changes[op] = plainOperand(op, t, relative.MapRefs(op, t, operands, current)).(map[string]any)
	}
	parents := said.Parents()
	for i, name := range parents {
		if parent := lookup.Any(w.want, name); parent != nil {
			parents[i] = parent.Name()
		}
	}
	said.SetParents(parents)
	said.Relative = changes
	return said
}
