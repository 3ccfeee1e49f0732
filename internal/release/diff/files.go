package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/value"
)

// Own lists what differs in what items themselves say. It serves files that are
// no registry on their own, such as one whose parents stand in another. Each map
// holds its definitions under keys that pair them. The result is never nil.
func Own(from, to map[string]itemreg.Definition) []Entry {
	entries := []Entry{}
	for _, key := range value.SortedKeys(from, to) {
		old, had := from[key]
		now, has := to[key]
		e := Entry{Op: itemreg.Changed, What: Item, Name: now.Name, Kind: cmp.Or(now.Kind, old.Kind)}
		if now.Template || !has && old.Template {
			e.What = Template
		}
		switch {
		case !had:
			e.Op, now.Name = itemreg.Added, ""
		case !has:
			e.Op, e.Name, old.Name = itemreg.Removed, old.Name, ""
		case old.Template != now.Template:
			e.Fields = []Field{{"$template", &Value{old.Template}, &Value{now.Template}}}
		}
		if e.Fields = append(e.Fields, Definitions(old, now)...); len(e.Fields) > 0 || e.Op != itemreg.Changed {
			entries = append(entries, e)
		}
	}
	return entries
}

// Lines shows each value that the definitions say on a line of its own, with
// its item's name, so that a tool that compares lines can compare items.
func Lines(defs map[string]itemreg.Definition) string {
	var b strings.Builder
	for _, e := range Own(nil, defs) {
		name := value.Printable(e.Name)
		if b.WriteString(name); e.What == Template {
			b.WriteString(" (template)")
		}
		b.WriteByte('\n')
		for _, f := range e.Fields {
			writeLeaves(&b, name+"  ", f.Path, f.New.V)
		}
	}
	return b.String()
}

func writeLeaves(b *strings.Builder, lead, path string, v any) {
	m, _ := v.(map[string]any)
	if len(m) == 0 {
		b.WriteString(lead + value.Printable(Unmarked(path)) + ": " + value.JSON(v) + "\n")
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		writeLeaves(b, lead, value.JoinKey(path, key), m[key])
	}
}
