package diff

import (
	"regexp"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/value"
)

// Text shows entries for a person:
//
//	~ iron_sword
//	    price: 120 → 150
//	> tin_bar → tin_ingot
//	+ tin_sword
//	    parent: "iron_sword"
//	- rusty_sword
func Text(entries []Entry) string {
	marks := map[itemreg.Op]string{itemreg.Added: "+ ", itemreg.Changed: "~ ", itemreg.Removed: "- ", itemreg.Renamed: "> "}
	var b strings.Builder
	for _, e := range entries {
		title := e.Name
		if e.OldName != "" {
			title = e.OldName + " → " + e.Name
		}
		if e.What != Item {
			title = strings.TrimSpace(title + " (" + e.What + ")")
		}
		if e.Layer != "" {
			title += " (with the layer " + e.Layer + ")"
		}
		b.WriteString(marks[e.Op] + title + "\n")
		if e.Op == itemreg.Removed {
			continue
		}
		for _, f := range e.Fields {
			b.WriteString("    " + value.Printable(Unmarked(f.Path)) + ": ")
			if e.Op != itemreg.Added {
				b.WriteString(Show(f.Old) + " → ")
			}
			b.WriteString(Show(f.New) + "\n")
		}
	}
	return b.String()
}

// Unmarked removes the $ that tells the parts of an item from its fields.
func Unmarked(path string) string {
	marked := markedStart.FindString(path)
	return strings.ReplaceAll(marked, "$", "") + path[len(marked):]
}

// markedStart matches a path up to its last such $.
var markedStart = regexp.MustCompile(`^\$(own\.\$)?(layers(\.[^.[$]+|\["[^"$]*"\])\.\$)?`)

// Show returns a value as JSON, or "(none)" for nil.
func Show(v *Value) string {
	if v == nil {
		return "(none)"
	}
	return value.JSON(v.V)
}
