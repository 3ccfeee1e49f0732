package source

import (
	"cmp"
	"slices"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A rowPlan says which columns give which fields to the rows of one type. With it a
// row is encoded straight from its cells, with no map and no sorting.
type rowPlan struct {
	fields []plannedField // in the order of the columns
	keys   []string       // sorted, as they are encoded
	values []any          // of the current row, by key
	has    []bool
}

type plannedField struct {
	branch *branch
	key    string
	typ    *schema.Type
	rank   int // of the key
}

func (t *tableReader) planFor(in *Input, typ *schema.Type) *rowPlan {
	if plan := t.plans[typ]; plan != nil {
		return plan
	}
	plan := new(rowPlan)
	for _, b := range t.locator.fields.branches {
		if b.exact || in.roles.isField(b.header, typ) {
			key, fieldType := t.branchMember(b, typ)
			plan.fields, plan.keys = append(plan.fields, plannedField{branch: b, key: key, typ: fieldType}), append(plan.keys, key)
		}
	}
	slices.Sort(plan.keys)
	plan.keys = slices.Compact(plan.keys)
	for i := range plan.fields {
		plan.fields[i].rank, _ = slices.BinarySearchFunc(plan.keys, plan.fields[i].key, cmp.Compare)
	}
	plan.values, plan.has = make([]any, len(plan.keys)), make([]bool, len(plan.keys))
	t.plans[typ] = plan
	return plan
}

// rowFields converts the current row's cells, and returns the encoded fields.
func (t *tableReader) rowFields(plan *rowPlan) (string, error) {
	clear(plan.has)
	count := 0
	for i := range plan.fields {
		f := &plan.fields[i]
		t.enterKey(f.key)
		if v, ok := t.branchValue(f.branch, f.typ); ok {
			if plan.has[f.rank] {
				t.failTwice(f.branch)
			} else {
				count++
			}
			plan.values[f.rank], plan.has[f.rank] = v, true
		}
		t.leave()
	}
	b := value.AppendMapHead(t.encoded[:0], count)
	for rank, key := range plan.keys {
		if plan.has[rank] {
			var err error
			if b, err = value.AppendEntry(b, key, plan.values[rank]); err != nil {
				return "", err
			}
		}
	}
	t.encoded = b
	return string(b), nil
}

func (t *tableReader) failTwice(b *branch) {
	t.failf(&parse.Node{Column: uint16(b.firstColumn())}, "another column gives this field too, in different letter case: remove one")
}
