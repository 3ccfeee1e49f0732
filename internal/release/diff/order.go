package diff

import (
	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/value"
)

// orders has a field for each ordered kind whose items have moved, with the stretch that differs.
func orders(from, to *itemreg.Snapshot) (fields []Field) {
	names := func(items []*itemreg.Item) *Value {
		list := make([]any, len(items))
		for i, it := range items {
			list[i] = it.Name()
		}
		return &Value{list}
	}
	for _, k := range to.Schema().Kinds() {
		if before, after := lookup.Moved(from, to, k.Name); len(before) > 0 {
			fields = append(fields, Field{value.JoinKey("order", k.Name), names(before), names(after)})
		}
	}
	return fields
}
