package propose

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// This file finds relative changes: tables that only change another's items, and records that copy from others.

// A layer is a table of changes to the items of another.
type layer struct{ table, target *table }

// findLayers takes out the tables that have relative changes, and share keys with a table that has none.
func (p *proposer) findLayers() {
	changes := func(t *table) bool {
		return !t.whole && slices.ContainsFunc(t.rows, func(row itemreg.Definition) bool { return row.Relative != nil && row.Parent == "" })
	}
	plain := slices.DeleteFunc(p.bySize(), changes)
	p.tables = slices.DeleteFunc(p.tables, func(t *table) bool {
		if !changes(t) {
			return false
		}
		i := slices.IndexFunc(plain, func(target *table) bool { return t.shares(target) > 0 })
		if i >= 0 {
			p.layers = append(p.layers, layer{t, plain[i]})
		}
		return i >= 0
	})
}

var notInLayerName = regexp.MustCompile(`[^\pL\pN_]+`)

func (p *proposer) writeLayers(w *writer) {
	taken := map[string]bool{}
	for i, l := range p.layers {
		if i == 0 {
			w.line(0, "\nlayers: # each is off until 'itemreg build --layer NAME'")
		}
		t := *l.table
		name := notInLayerName.ReplaceAllString(t.stem(), "_")
		if !t.onlySheet && t.sheet != "" {
			name = notInLayerName.ReplaceAllString(t.sheet, "_")
		}
		for name == "" || taken[name] {
			name += "_"
		}
		taken[name], t.prefix, t.ownKinds = true, l.target.prefix, true
		var entry writer
		p.source(&entry, &t)
		w.line(1, quote(name)+":")
		w.line(2, "sources:")
		for line := range strings.Lines(entry.String()) {
			w.line(2, strings.TrimSuffix(line, "\n"))
		}
	}
}

// addOperands gives a row the fields that only its changes give it, so that the schema has them.
func addOperands(row *itemreg.Definition) {
	for _, op := range []string{relative.Add, relative.Append, relative.Multiply, relative.Remove} {
		for name, operand := range row.Relative[op] {
			if _, isList := operand.([]any); !isList && (op == relative.Append || op == relative.Remove) {
				operand = []any{operand}
			}
			if row.Fields[name] == nil && name != "tags" {
				row.Fields = maps.Collect(maps.All(row.Fields))
				row.Fields[name] = operand
			}
		}
	}
}

// How Cataclysm: Dark Days Ahead and its kin spell a parent and the changes to it.
const copyFrom = "copy-from"

var copyChanges = []string{"proportional", "relative", "delete", "extend"} // in the order of [relative.Ops]

// gatherCopies makes one table of the documents whose records copy from one another and change what they copy.
func (p *proposer) gatherCopies() {
	isCopy := func(row itemreg.Definition) bool {
		return row.Fields[copyFrom] != nil && slices.ContainsFunc(copyChanges, func(key string) bool { _, ok := row.Fields[key].(map[string]any); return ok })
	}
	i := slices.IndexFunc(p.tables, func(t *table) bool { return !t.format.IsTable() && slices.ContainsFunc(t.rows, isCopy) })
	if i < 0 {
		return
	}
	first := p.tables[i]
	isKin := func(t *table) bool {
		return t.format == first.format && !t.whole && !t.unread && t.opts.At == first.opts.At && (t.field("type") != "") == (first.field("type") != "")
	}
	all := &table{format: first.format, opts: first.opts, keys: map[string]bool{}, places: map[string]int{}, spelt: map[string]string{}, ownKinds: first.field("type") != ""}
	for _, t := range p.tables {
		if isKin(t) {
			all.absorb(t)
		}
	}
	all.key = cmp.Or(all.field("id"), first.key)
	all.secondKey, all.templateHas = all.field("abstract"), all.field("abstract")
	others := all.keepThings()
	for _, row := range all.rows {
		if parent := text(row.Fields[copyFrom]); parent != "" && (!all.keys[strhash.Fold(parent)] || parent == row.Name) {
			p.notef("Took %s for a field, since some records copy from items that lie elsewhere: if this is a mod, make it a layer with `parent: %[1]s`, `changes:` and `on_unfit: skip`", copyFrom)
			return
		}
	}
	if len(others) > 0 {
		p.notef("Left out the records of the types %s, which have no weight or volume", strings.Join(others, ", "))
	}
	all.copies, p.tables = true, append(slices.DeleteFunc(p.tables, isKin), all)
}

// keepThings drops the rows of the types that never have a weight or a volume, unless none has, and returns those types.
func (t *table) keepThings() (others []string) {
	isThing := map[string]bool{}
	for _, row := range t.rows {
		typ := text(row.Fields["type"])
		isThing[typ] = isThing[typ] || row.Fields["weight"] != nil || row.Fields["volume"] != nil
	}
	for _, typ := range slices.Sorted(maps.Keys(isThing)) {
		if isThing[typ] {
			t.types = append(t.types, typ)
		} else {
			others = append(others, typ)
		}
	}
	if len(t.types) == 0 || len(others) == 0 {
		t.types, others = nil, nil
	}
	t.rows = slices.DeleteFunc(t.rows, func(row itemreg.Definition) bool { return others != nil && !isThing[text(row.Fields["type"])] })
	clear(t.keys)
	for _, row := range t.rows {
		t.keys[strhash.Fold(cmp.Or(text(row.Fields[t.key]), text(row.Fields[t.secondKey]), row.Name))] = true
	}
	return others
}

// writeCopies writes the settings of a table that gatherCopies has made.
func (t *table) writeCopies(w *writer) {
	w.key("parent", copyFrom)
	if t.ownKinds {
		w.key("kind_field", "type")
	}
	if t.types != nil {
		w.line(2, "where: "+quote("type in "+value.JSON(t.types)))
	}
	var pairs []string
	for i, op := range relative.Ops() {
		pairs = append(pairs, op+": "+copyChanges[i])
	}
	w.line(2, "changes: {"+strings.Join(pairs, ", ")+"}")
	w.line(2, `on_unfit: skip # a change to text such as "7 g" is a warning`)
}
