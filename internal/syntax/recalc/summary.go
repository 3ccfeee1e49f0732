package recalc

import "math"

// memos hold what many formulas ask of one area, so that a formula in each row does not read all rows.
type memos struct {
	totals  map[area]totals // by the area without its bottom, since a running total grows by a row
	indexes map[area]*index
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
