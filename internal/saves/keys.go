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
	becomes scalar
}

// keys migrates the keys of a map.
func (w *rewriter) keys(n node, count *PathCount, e *era) {
	if w.d.isRow() {
		w.problem(n, "the columns of CSV cannot be renamed: give the column that holds items with --at")
		return
	}
	slots := map[*itemreg.Item][]slot{}
	var order []*itemreg.Item
	for c := range w.d.children(n) {
		if it, v := w.item(c.key, count, e); it != nil {
			if slots[it] == nil {
				order = append(order, it)
			}
			slots[it] = append(slots[it], slot{c, v})
		}
	}
	removed := 0
	for _, it := range order {
		group := slots[it]
		if !slices.ContainsFunc(group, func(s slot) bool { return s.becomes.text != "" }) {
			continue
		}
		if first := group[0]; first.becomes.text != "" {
			w.replace(first.key, first.becomes)
		}
		if len(group) > 1 && w.distinct(group) && w.addUp(it, group) {
			for _, s := range group[1:] {
				w.out.edit(edit{start: s.after, end: s.value.end})
				removed++
			}
		}
	}
	if removed > 0 {
		w.out.edit(w.d.shrink(w.d, n, removed)...)
	}
}

// distinct refuses a key that the map repeats. A game reads only one of its
// values, and which one depends on the game.
func (w *rewriter) distinct(group []slot) bool {
	seen := map[scalar]bool{}
	for _, s := range group {
		key := w.d.scalar(s.key)
		if seen[key] {
			w.problem(s.key, "the key %s is there twice, so its value is unclear: remove one", w.describe(s.key))
			return false
		}
		seen[key] = true
	}
	return true
}

// addUp gives the first slot the sum of all, if that is allowed and can be done.
func (w *rewriter) addUp(it *itemreg.Item, group []slot) bool {
	clash := fmt.Sprintf("the keys %s and %s both become %q", w.describe(group[0].key), w.describe(group[1].key), it.Name())
	sum, whole := new(big.Rat), true
	for _, s := range group {
		var v scalar
		if s.value.isScalar() {
			v = w.d.scalar(s.value)
		}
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
