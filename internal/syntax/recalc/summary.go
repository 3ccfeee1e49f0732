package recalc

import (
	"math"
	"slices"
)

// memos hold what many formulas ask of one area, so that a formula in each row does not read all rows.
type memos struct {
	totals  map[area]totals // by the area without its bottom, since a running total grows by a row
	indexes map[area]*index
	sorted  map[area][]float64
	answers map[question]value
	renewed map[area]bool // whether a result in it has changed
}

func remember[K comparable, V any](m *map[K]V, key K, v V) V {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
	return v
}

// worthRemembering is the height from which an area costs more to read than to look up.
const worthRemembering = 16

// totals sum up some values.
type totals struct {
	bottom               int // of the area that they came from
	numbers, filled      int
	sum, lost            float64 // lost is what rounding has taken from sum
	least, most, product float64
	failure              value
	booleans             bool
}

func (t *totals) add(v value) {
	switch t.filled++; v.kind {
	case blank:
		t.filled--
	case boolean:
		t.booleans = true
	case failure:
		agreed(t.failure.kind == blank || t.failure == v, severalErrors)
		t.failure = v
	case number:
		t.merge(totals{numbers: 1, sum: v.num, least: v.num, most: v.num, product: v.num})
	}
}

func (t *totals) merge(u totals) {
	if t.filled, t.booleans = t.filled+u.filled, t.booleans || u.booleans; t.failure.kind == blank {
		t.failure = u.failure
	}
	if u.numbers == 0 {
		return
	}
	if t.numbers == 0 {
		t.least, t.most, t.product = u.least, u.most, 1
	}
	// Neumaier's summation keeps a long column of prices right to the last digit shown.
	sum, large, small := add(t.sum, u.sum), t.sum, u.sum
	if math.Abs(large) < math.Abs(small) {
		large, small = small, large
	}
	if t.lost += u.lost + (large - sum + small); sum == 0 {
		t.lost = 0
	}
	t.numbers, t.sum, t.least, t.most, t.product = t.numbers+u.numbers, sum, min(t.least, u.least), max(t.most, u.most), t.product*u.product
}

func (a area) totals() totals {
	b, key := a.sheet.book, a
	key.bottom = 0
	t, known := b.totals[key]
	if known && t.bottom <= a.bottom {
		a.top = t.bottom + 1
	} else if t, known = b.totals[a]; known {
		return t
	} else if _, taken := b.totals[key]; taken {
		key = a
	}
	for col, c := range a.cells() {
		t.add(c.get(a.sheet, col))
	}
	if t.bottom = a.bottom; a.bottom-key.top >= worthRemembering {
		remember(&b.totals, key, t)
	}
	return t
}

// result is what a function such as SUM makes of the totals.
func (t totals) result(name string) value {
	if name == "COUNTA" {
		return numberOf(float64(t.filled))
	}
	if agreed(!t.booleans, "whether TRUE and FALSE are numbers"); name == "COUNT" {
		return numberOf(float64(t.numbers))
	}
	switch t.failure.orFail(); name {
	case "SUM":
		return numberOf(t.sum + t.lost)
	case "AVERAGE":
		return numberOf(divide(t.sum+t.lost, float64(t.numbers)))
	case "MIN":
		return numberOf(t.least)
	case "MAX":
		return numberOf(t.most)
	}
	return numberOf(t.product)
}

// summarize has the functions of all the values in some ranges.
func (c call) summarize() (value, bool) {
	switch c.name {
	case "SUM", "AVERAGE", "MIN", "MAX", "PRODUCT", "COUNT", "COUNTA":
	case "SUMPRODUCT":
		return c.sumProduct(), true
	case "SUBTOTAL":
		return c.subtotal(), true
	default:
		return value{}, false
	}
	c.takes(1, many)
	var t totals
	for i := range c.args {
		var o operand
		if failed := try(func() value { o = c.operand(i); return value{} }); failed.kind == failure {
			o.value = failed
		}
		if o.isArea() {
			t.merge(o.totals())
			continue
		}
		agreed(o.kind == number || o.kind == failure || o.kind != blank && c.name == "COUNTA", c.name+" of what is not a number")
		t.add(o.value)
	}
	return t.result(c.name), true
}

func (c call) sumProduct() value {
	c.takes(2, many)
	areas := make([]area, len(c.args))
	for i := range areas {
		areas[i] = c.area(i)
		agreed(areas[i] == areas[i].sized(areas[0].width(), areas[0].height()), "ranges of different sizes")
		areas[i].totals().result("SUM") // for its errors
	}
	var t totals
	for col, cell := range areas[0].cells() {
		product := 1.0
		c.sheet.book.job.spend(len(areas) * stepsPerToken)
		for _, a := range areas {
			product *= a.from(col-areas[0].left, cell.row-areas[0].top).first().num
		}
		t.add(numberOf(product))
	}
	return t.result("SUM")
}

var subtotals = map[int]string{1: "AVERAGE", 2: "COUNT", 3: "COUNTA", 4: "MAX", 5: "MIN", 6: "PRODUCT", 9: "SUM"}

// subtotal is what the total row of a table has. It leaves out other subtotals, and from the number 101 on all hidden rows.
func (c call) subtotal() value {
	c.takes(2, many)
	which := c.whole(0)
	name := subtotals[which%100]
	if name == "" || which > 200 {
		giveUp("SUBTOTAL with the number %d is not supported", which)
	}
	var t totals
	for i := 1; i < len(c.args); i++ {
		a := c.area(i)
		agreed(name != "COUNTA" || a.right < len(a.sheet.load().cols), "a subtotal of columns past the last one that is used")
		for col, cell := range a.cells() {
			if anyIn(a.sheet.hidden, cell.row, cell.row) {
				if which < 100 {
					giveUp("a workbook does not say whether a filter has hidden a row")
				}
			} else if cell.formula == nil || !cell.formula.isSubtotal() {
				t.add(cell.get(a.sheet, col))
			}
		}
	}
	return t.result(name)
}

func (f *formula) isSubtotal() bool {
	f.sheet.book.job.spend(len(f.text))
	return slices.ContainsFunc(tokens(f.text), func(t token) bool {
		agreed(t.kind != function || t.text != "AGGREGATE", "whether SUBTOTAL counts an AGGREGATE")
		return t.kind == function && t.text == "SUBTOTAL"
	})
}

// ascending returns the numbers of an area in order.
func (a area) ascending() []float64 {
	b := a.sheet.book
	list, known := b.sorted[a]
	if known {
		return list
	}
	a.totals().result("SUM") // for its errors
	for col, c := range a.cells() {
		if v := c.get(a.sheet, col); v.kind == number {
			list = append(list, v.num)
		}
	}
	b.job.spend(len(list) * stepsPerIndexed)
	slices.Sort(list)
	return remember(&b.sorted, a, list)
}

// ordered has the functions that go by the order of the numbers in a range.
func (c call) ordered() (value, bool) {
	switch c.name {
	case "MEDIAN":
		c.takes(1, 1)
		list := c.area(0).ascending()
		agreed(len(list) > 0, "MEDIAN of no numbers")
		return numberOf((list[(len(list)-1)/2] + list[len(list)/2]) / 2), true
	case "SMALL", "LARGE":
		c.takes(2, 2)
		const outside = "a place that is not among the numbers"
		n := c.number(1)
		agreed(n == math.Trunc(n) && n >= 1, outside)
		list := c.area(0).ascending()
		if agreed(n <= float64(len(list)), outside); c.name == "LARGE" {
			return numberOf(list[len(list)-int(n)]), true
		}
		return numberOf(list[int(n)-1]), true
	case "RANK", "RANK.EQ":
		c.takes(2, 3)
		v, list := c.value(0), c.area(1).ascending()
		below, found := slices.BinarySearch(list, v.num)
		agreed(found && v.kind == number, "the rank of what is not among the numbers")
		upTo, _ := slices.BinarySearch(list, math.Nextafter(v.num, math.Inf(1)))
		agreed((below == 0 || !near(list[below-1], v.num)) && (upTo == len(list) || !near(list[upTo], v.num)), "the ranks of numbers that are nearly equal")
		if c.has(2) && c.number(2) != 0 {
			return numberOf(float64(below + 1)), true
		}
		return numberOf(float64(len(list) - upTo + 1)), true
	}
	return value{}, false
}
