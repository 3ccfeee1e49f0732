package assign

import (
	"fmt"
	"slices"

	"github.com/itemreg/itemreg/schema"
)

// nameReferents replaces each reference that only the sources understand, such as the value of
// a ref_by field or a key without its prefix, by the name of its item.
func (r *record) nameReferents() {
	if r.Sources == nil || r.kind == nil {
		return
	}
	named := func(fields map[string]any) map[string]any {
		out, _ := r.kind.Type().WalkRefs(fields, r.referent) // putting the record reports keys that clash
		return out.(map[string]any)
	}
	if len(r.said.Fields) > 0 {
		r.said.Fields = named(r.said.Fields)
	}
	for op, operands := range r.said.Relative {
		r.said.Relative[op] = named(operands)
	}
}

func (r *record) referent(ref schema.Occurrence) any {
	text, kinds := fmt.Sprint(ref.Value), ref.Type.Kinds
	it, found := r.tx.Base().Lookup(text)
	if id, isNumber := ref.Value.(int64); isNumber {
		if numbered, ok := r.tx.Base().ByID(id); ok {
			it, found = numbered, true
		}
	}
	if len(kinds) == 0 || found && slices.Contains(kinds, it.Kind()) {
		return ref.Value
	}
	if name := r.Sources.Referent(text, kinds); name != "" {
		return name
	}
	return ref.Value
}
