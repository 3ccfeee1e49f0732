package saves

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/value"
)

// A slot is an entry of a map whose keys are items.
type slot struct {
	child
	previous int32 // the value before it
	becomes  scalar
}

func (w *rewriter) keys(i int32, count *PathCount, e *era) {
	d := w.d
	if d.isRow() && i == 0 {
		w.problem(i, "the columns of CSV cannot be renamed: give the column that holds items with --at")
		return
	}
	if k := d.nodes[i].kind; k != object {
		if k != null && (k != list || d.nodes[i].after > i+1) { // PHP and Lua write an empty map as []
			w.leave(i, count, "not a map")
		}
		return
	}
	slots := map[*itemreg.Item][]slot{}
	var order []*itemreg.Item
	var previous int32
	var removed []int32
	for c := range d.children(i) {
		if it, v := w.item(c.key, count, e); it != nil {
			if slots[it] == nil {
				order = append(order, it)
			}
			slots[it] = append(slots[it], slot{c, previous, v})
		}
		previous = c.value
	}
	for _, it := range order {
		group := slots[it]
		if !slices.ContainsFunc(group, func(s slot) bool { return s.becomes.text != "" }) {
			continue
		}
		if first := group[0]; first.becomes.text != "" {
			w.replace(first.key, first.becomes)
		}
		if len(group) > 1 && w.addUp(it, group) {
			for _, s := range group[1:] {
				removed = append(removed, s.previous)
			}
		}
	}
	if len(removed) > 0 {
		w.edits = append(w.edits, d.remove(d, i, removed)...)
	}
}

// addUp gives the first slot the sum of all, if that is allowed and can be done.
func (w *rewriter) addUp(it *itemreg.Item, group []slot) bool {
	clash := fmt.Sprintf("the keys %s and %s both become %q", w.describe(group[0].key), w.describe(group[1].key), it.Name())
	sum, whole := new(big.Rat), true
	for _, s := range group {
		v := w.d.scalar(s.value)
		n, err := value.ParseNumber(v.text)
		if v.kind != number || err != nil {
			w.problem(s.key, "%s, and %s cannot be added up: merge them yourself", clash, w.describe(s.value))
			return false
		}
		// In decimal, so that 0.1 and 0.2 make 0.3.
		term, _ := new(big.Rat).SetString(value.JSON(n))
		sum, whole = sum.Add(sum, term), whole && !strings.ContainsAny(v.text, ".eE")
	}
	f, _ := sum.Float64()
	switch total := sum.Num(); {
	case !w.Add:
		w.problem(group[1].key, "%s: to add up their numbers, give --on-clash add", clash)
	case whole && (total.IsInt64() || total.IsUint64()):
		w.replace(group[0].value, scalar{number, total.String()})
		return true
	case !whole && !math.IsInf(f, 0):
		w.replace(group[0].value, scalar{number, value.FormatFloat(f)})
		return true
	default:
		w.problem(group[1].key, "%s, and their sum is too large for 64 bits", clash)
	}
	return false
}
