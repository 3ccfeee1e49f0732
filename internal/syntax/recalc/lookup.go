package recalc

import (
	"sort"
	"strings"
	"unicode"
)

const wildcards = "*?~"

// An index has the values of one row or column, for finding them.
type index struct {
	entries []entry         // those that are not blank
	at      map[value][]int // the offsets of each key
	kinds   [unknown]int    // how many entries are of each
	// numberLike says that some text might be taken for a number.
	numberLike bool
	rising     map[kind][]entry // those of a kind, once they are known to be in order
}

type entry struct {
	value
	offset int
}

// key is the same for values that a search takes for equal.
func (v value) key() value {
	v.num = toDigits(v.num, shownDigits)
	v.text = strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, v.text)
	return v
}

func (a area) index() *index {
	if x := a.sheet.book.indexes[a]; x != nil {
		return x
	}
	if a.width() > 1 && a.height() > 1 {
		giveUp("it searches a range of several rows and columns")
	}
	x := &index{at: map[value][]int{}}
	for col, c := range a.cells() {
		a.sheet.book.job.spend(stepsPerIndexed)
		e := entry{c.get(a.sheet, col), col - a.left + c.row - a.top}
		key := e.key()
		x.entries, x.at[key] = append(x.entries, e), append(x.at[key], e.offset)
		x.kinds[e.kind]++
		x.numberLike = x.numberLike || e.kind == text && mayBeNumber(e.text)
	}
	if len(x.entries) >= worthRemembering {
		remember(&a.sheet.book.indexes, a, x)
	}
	return x
}

// along returns the cell at an offset in a row or column.
func (a area) along(offset int) area {
	if a.height() == 1 {
		return a.from(offset, 0)
	}
	return a.from(0, offset)
}

// checkKinds gives up where programs would match a value with one of another kind.
func (x *index) checkKinds(v value) {
	agreed(v.kind != number || x.kinds[boolean] == 0, "whether TRUE and FALSE are numbers")
	agreed(v.kind != boolean || x.kinds[number] == 0, "whether TRUE and FALSE are numbers")
	agreed(v.kind != text || x.kinds[number]+x.kinds[boolean] == 0 || !mayBeNumber(v.text), "searching numbers for text that looks like one")
}

// find returns the offset of the first equal value or, if not exact, of the last that is not greater.
func (a area) find(v value, exact bool) int {
	x := a.index()
	x.checkKinds(v)
	if v.kind == blank {
		agreed(exact && x.at[value{kind: number}] == nil && x.at[value{kind: text}] == nil, "searching for a blank")
		panic(notFound)
	}
	agreed(v.kind != text || v.text != "" && !strings.ContainsAny(v.text, wildcards), "searching for empty text or with wildcards")
	if exact {
		if found := x.at[v.key()]; found != nil {
			return found[0]
		}
		panic(notFound)
	}
	list, known := x.rising[v.kind]
	if !known {
		a.sheet.book.job.spend(len(x.entries) * stepsPerToken)
		for i, e := range x.entries {
			if e.kind == v.kind {
				agreed(list == nil || x.entries[i-1].kind == v.kind && compare(list[len(list)-1].value, e.value) <= 0, "a search for the nearest value among unsorted ones")
				list = append(list, e)
			}
		}
		agreed(len(list) == len(x.entries) || v.kind == number && len(list) == len(x.entries)-1 && x.entries[0].kind == text, "a search for the nearest value among different kinds")
		remember(&x.rising, v.kind, list)
	}
	after := sort.Search(len(list), func(i int) bool { return compare(list[i].value, v) > 0 })
	if after == 0 {
		panic(notFound)
	}
	return list[after-1].offset
}

// lookup has the functions that find cells, or tell where they are.
func (c call) lookup() (o operand, ok bool) {
	switch c.name {
	case "VLOOKUP", "HLOOKUP":
		c.takes(3, 4)
		table, n := c.area(1), c.whole(2)
		keys, results := table.sized(1, table.height()), table.from(n-1, 0).sized(1, table.height())
		if c.name == "HLOOKUP" {
			keys, results = table.sized(table.width(), 1), table.from(0, n-1).sized(table.width(), 1)
		}
		agreed(table.has(results), "a lookup outside its range")
		o.area = results.along(keys.find(c.value(0), len(c.args) == 4 && !c.value(3).truth()))
	case "LOOKUP", "XLOOKUP":
		if c.takes(3, 4); c.name == "LOOKUP" {
			c.takes(3, 3)
		}
		v, keys, results := c.value(0), c.area(1), c.area(2)
		agreed(results == results.sized(keys.width(), keys.height()), "ranges of different sizes")
		agreed(v.kind != blank, "searching for a blank")
		if missing := try(func() value { o.area = results.along(keys.find(v, c.name == "XLOOKUP")); return value{} }); missing == notFound {
			if o.value = missing; c.has(3) {
				o = c.operand(3)
			}
		}
	case "MATCH":
		c.takes(2, 3)
		exact := len(c.args) == 3 && c.number(2) == 0
		agreed(len(c.args) == 2 || c.has(2) && c.number(2) >= 0, "this kind of MATCH")
		v := c.value(0)
		o.value = numberOf(float64(c.area(1).find(v, exact) + 1))
	case "INDEX":
		c.takes(2, 3)
		a := c.area(0)
		if o.area = a.along(c.whole(1) - 1); len(c.args) == 3 {
			o.area = a.from(c.whole(2)-1, c.whole(1)-1)
		}
		agreed(a.has(o.area) && (len(c.args) == 3 || a.width() == 1 || a.height() == 1), "an INDEX that is not one cell of its range")
	case "OFFSET":
		c.takes(3, 5)
		a := c.area(0)
		width, height := a.width(), a.height()
		if c.has(3) {
			height = c.whole(3)
		}
		if c.has(4) {
			width = c.whole(4)
		}
		o.area = a.from(c.whole(2), c.whole(1)).sized(width, height)
		agreed(width > 0 && height > 0 && a.sheet.all().has(o.area), "an OFFSET that is empty or leaves the sheet")
	case "INDIRECT":
		c.takes(1, 1)
		list := tokens(c.value(0).string())
		agreed(len(list) == 1 && list[0].kind == reference, "INDIRECT of what is not a reference or a name")
		o.area = site{formula: c.formula}.area(&expr{token: &list[0]})
	case "ROWS", "COLUMNS", "ROW", "COLUMN":
		o.value = numberOf(float64(c.position()))
	default:
		return o, false
	}
	if o.isArea() && strings.HasSuffix(c.name, "LOOKUP") && c.name != "XLOOKUP" {
		o = operand{value: o.first()} // these give a value, where the others give its cell
	}
	return o, true
}

func (c call) position() int {
	a := c.cell()
	if len(c.args) > 0 || strings.HasSuffix(c.name, "S") {
		c.takes(1, 1)
		a = c.area(0)
	}
	switch c.name {
	case "ROWS":
		return a.height()
	case "COLUMNS":
		return a.width()
	}
	if agreed(a == a.sized(1, 1), c.name+" of a range"); c.name == "ROW" {
		return a.top
	}
	return a.left + 1
}
