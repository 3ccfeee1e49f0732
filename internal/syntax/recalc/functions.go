package recalc

import (
	"math"
	"strings"
)

// A call is a function with its arguments, which are worked out only when they are asked for.
type call struct {
	site
	name string
	args []*expr
}

func (c call) value(i int) value     { return c.site.value(c.args[i]) }
func (c call) number(i int) float64  { return c.value(i).number() }
func (c call) area(i int) area       { return c.site.area(c.args[i]) }
func (c call) operand(i int) operand { return c.eval(c.args[i]) }
func (c call) caught(i int) value    { return c.site.caught(c.args[i]) }
func (c call) has(i int) bool        { return i < len(c.args) && c.args[i].token != omitted }

// whole returns an argument that counts something, without its fraction.
func (c call) whole(i int) int {
	n := c.number(i)
	agreed(math.Abs(n) < 1e9 && math.Trunc(n) == math.Trunc(toDigits(n, 12)), "a count that is very large or nearly whole")
	return int(n)
}

// takes gives up unless the number of arguments is from least to most.
func (c call) takes(least, most int) {
	if len(c.args) < least || len(c.args) > most {
		giveUp("%s with this number of arguments is not supported", c.name)
	}
}

const many = 255

func (at site) call(e *expr) operand {
	c := call{at, e.text, e.args}
	if o, ok := c.choose(); ok {
		return o
	}
	for _, family := range []func(call) (value, bool){call.test, call.arithmetic, call.summarize, call.ordered, call.conditional, call.join, call.library} {
		if v, ok := family(c); ok {
			return operand{value: v}
		}
	}
	o, ok := c.lookup()
	if !ok {
		giveUp("%s is not among the functions that can be calculated", c.name)
	}
	return o
}

// choose has the functions that give one of their arguments.
func (c call) choose() (operand, bool) {
	pick := func(i int) (operand, bool) {
		agreed(c.has(i), "an argument that is left empty")
		return c.operand(i), true
	}
	switch c.name {
	case "IF":
		if c.takes(2, 3); c.value(0).truth() {
			return pick(1)
		} else if len(c.args) == 3 {
			return pick(2)
		}
		return operand{value: boolOf(false)}, true
	case "IFS":
		for i := 0; i+1 < len(c.args); i += 2 {
			if c.value(i).truth() {
				return pick(i + 1)
			}
		}
		panic(notFound)
	case "SWITCH":
		c.takes(3, many)
		for i, v := 1, c.value(0); i < len(c.args); i += 2 {
			if i+1 == len(c.args) {
				return pick(i)
			}
			other := c.caught(i)
			if agreed(v.kind == other.kind, "SWITCH among values of different kinds"); equal(v, other) {
				return pick(i + 1)
			}
		}
		panic(notFound)
	case "CHOOSE":
		c.takes(2, many)
		i := c.whole(0)
		agreed(1 <= i && i < len(c.args), "a choice that is not there")
		return pick(i)
	case "IFERROR", "IFNA":
		c.takes(2, 2)
		v := c.caught(0)
		if v == notFound || v.kind == failure && c.name == "IFERROR" {
			return pick(1)
		}
		agreed(v.kind != blank, c.name+" of a blank cell")
		return operand{value: v}, true
	}
	return operand{}, false
}

// test has the functions of truth values and errors.
func (c call) test() (value, bool) {
	switch c.name {
	case "TRUE", "FALSE":
		c.takes(0, 0)
		return boolOf(c.name == "TRUE"), true
	case "NA":
		c.takes(0, 0)
		return notFound, true
	case "NOT":
		c.takes(1, 1)
		return boolOf(!c.value(0).truth()), true
	case "AND", "OR":
		c.takes(1, many)
		count := 0
		for i := range c.args {
			v := c.value(i)
			if agreed(v.kind != blank, c.name+" of a blank cell"); v.truth() {
				count++
			}
		}
		return boolOf(count == len(c.args) || count > 0 && c.name == "OR"), true
	case "ISBLANK", "ISNUMBER", "ISTEXT", "ISERROR", "ISNA":
		c.takes(1, 1)
		v := c.caught(0)
		agreed(v.kind != boolean || c.name != "ISNUMBER", "whether TRUE and FALSE are numbers")
		agreed(v.kind != blank || c.args[0].kind != function || c.name == "ISERROR" || c.name == "ISNA", "a blank that a function gives")
		want := map[string]kind{"ISBLANK": blank, "ISNUMBER": number, "ISTEXT": text, "ISERROR": failure, "ISNA": failure}[c.name]
		return boolOf(v.kind == want && (c.name != "ISNA" || v == notFound)), true
	}
	return value{}, false
}

var ofOneNumber = map[string]func(float64) float64{
	"ABS": math.Abs, "SQRT": math.Sqrt, "EXP": math.Exp, "LN": math.Log, "LOG10": math.Log10,
	"INT":  func(x float64) float64 { return toWhole(x, math.Floor) },
	"SIGN": func(x float64) float64 { return float64(compare(numberOf(x), value{})) },
}

func awayFromZero(x float64) float64 { return math.Copysign(math.Ceil(math.Abs(x)), x) }

var roundings = map[string]func(float64) float64{
	"ROUND": math.Round, "ROUNDUP": awayFromZero, "ROUNDDOWN": math.Trunc, "TRUNC": math.Trunc,
	"MROUND": math.Round, "CEILING": math.Ceil, "FLOOR": math.Floor, "CEILING.MATH": math.Ceil, "FLOOR.MATH": math.Floor,
}

// toWhole rounds the decimal number that a spreadsheet shows, so that 1.1*10 is not a little over 11.
// Some of LibreOffice's functions look at only 12 digits.
func toWhole(x float64, round func(float64) float64) float64 {
	n := round(toDigits(x, shownDigits))
	agreed(n == x || n == round(toDigits(x, 12)) && math.Abs(x) < 1e11, "rounding a number so large or so near the edge")
	return n
}

func halfway(x float64) bool { return near(x, math.Floor(x)+0.5) }

func roundTo(x float64, places int, round func(float64) float64) float64 {
	if places < 0 {
		return toWhole(x/math.Pow10(-places), round) * math.Pow10(-places)
	}
	return toWhole(x*math.Pow10(places), round) / math.Pow10(places)
}

func (c call) arithmetic() (value, bool) {
	if fn := ofOneNumber[c.name]; fn != nil {
		c.takes(1, 1)
		return numberOf(fn(c.number(0))), true
	}
	// second returns the second argument, which some functions may go without.
	second := func(optional bool, usual float64) float64 {
		if optional && len(c.args) == 1 {
			return usual
		}
		c.takes(2, 2)
		return c.number(1)
	}
	var n float64
	switch c.name {
	case "PI":
		c.takes(0, 0)
		n = math.Pi
	case "VALUE":
		c.takes(1, 1)
		v := c.value(0)
		agreed(v.kind == number || v.kind == text, "VALUE of a blank, TRUE or FALSE")
		n = v.number()
	case "POWER":
		y := second(false, 0)
		n = power(c.number(0), y)
	case "LOG":
		base := second(true, 10)
		agreed(base > 0, "a logarithm to such a base")
		n = math.Log(c.number(0)) / math.Log(base)
	case "ROUND", "ROUNDUP", "ROUNDDOWN", "TRUNC":
		places := second(c.name == "TRUNC", 0)
		agreed(places == math.Trunc(places) && math.Abs(places) <= shownDigits, "this number of places")
		x := c.number(0)
		n = roundTo(x, int(places), roundings[c.name])
		// 50*1.15 is a hair under 57.5, which LibreOffice rounds down. It mends that only for other
		// numbers of places. Excel always rounds the 15 digits that it shows.
		if b := c.sheet.book; c.name == "ROUND" && places == 0 && n != math.Round(x) {
			if b.byLibreOffice {
				n = math.Round(x)
			}
			agreed(b.byLibreOffice || b.byExcel || b.isWitness, "rounding a number that is a hair under a half")
		}
	case "MROUND", "CEILING", "FLOOR", "CEILING.MATH", "FLOOR.MATH":
		step, x := second(strings.HasSuffix(c.name, ".MATH"), 1), c.number(0)
		agreed(step > 0 && x >= 0, c.name+" of numbers that are not positive")
		agreed(c.name != "MROUND" || step == math.Trunc(step) && x == toDigits(x, shownDigits) || !halfway(x/step), "MROUND of a number that is about halfway")
		n = toWhole(x/step, roundings[c.name]) * step
	case "MOD", "QUOTIENT":
		y, x := second(false, 0), c.number(0)
		agreed(y != 0 || c.name == "MOD", "QUOTIENT by 0")
		ratio := divide(x, y)
		agreed(math.Floor(ratio) == toWhole(ratio, math.Floor) && math.Trunc(ratio) == toWhole(ratio, math.Trunc), "a quotient that is nearly whole")
		if n = math.Trunc(ratio); c.name == "MOD" {
			n = add(x, -float64(math.Floor(ratio)*y))
		}
	default:
		return value{}, false
	}
	return numberOf(n), true
}

// join has the functions that put texts together.
func (c call) join() (value, bool) {
	first, between, skip := 0, "", true
	switch c.name {
	case "CONCATENATE", "CONCAT":
		c.takes(1, many)
	case "TEXTJOIN":
		c.takes(3, many)
		first, between, skip = 2, c.value(0).string(), c.value(1).truth()
	default:
		return value{}, false
	}
	var parts []string
	size := 0
	put := func(v value) {
		if s := v.string(); s != "" || !skip {
			parts, size = append(parts, s), size+len(s)+len(between)
			agreed(size <= maxText, "text this long")
		}
	}
	for i := first; i < len(c.args); i++ {
		o := c.operand(i)
		if !o.isArea() || c.name == "CONCATENATE" {
			put(o.single())
			continue
		}
		for down := range o.height() {
			c.sheet.book.job.spend(o.width() * stepsPerToken)
			for right := range o.width() {
				put(o.from(right, down).first())
			}
		}
	}
	return textOf(strings.Join(parts, between)), true
}
