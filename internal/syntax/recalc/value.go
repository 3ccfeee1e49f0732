package recalc

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

type kind uint8

const (
	blank kind = iota
	number
	text
	boolean // its num is 0 or 1
	failure // such as #N/A, in its text
	unknown // a formula without a result, or what else a cell holds that is none of the above
)

// A value is what a cell holds or a formula gives.
type value struct {
	text string
	num  float64
	kind kind
}

var (
	notFound   = value{kind: failure, text: "#N/A"}
	wrongType  = value{kind: failure, text: "#VALUE!"}
	divideZero = value{kind: failure, text: "#DIV/0!"}
)

// A calculation ends early by a panic with one of two things. A value of kind
// failure is a spreadsheet's own error, which IFERROR may catch. A doubt is the
// reason why the result cannot be told.
type doubt string

func giveUp(format string, args ...any) { panic(doubt(fmt.Sprintf(format, args...))) }

// agreed gives up on a case that Excel and LibreOffice, or two of their languages, settle differently.
func agreed(ok bool, what string) {
	if !ok {
		giveUp("spreadsheet programs differ on %s", what)
	}
}

const severalErrors = "which of several errors counts"

// catch returns the doubt that ended fn, if one did.
func catch(fn func() value) (v value, why doubt) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case value:
			v = thrown
		case doubt:
			v, why = value{kind: unknown}, thrown
		default:
			panic(thrown)
		}
	}()
	return fn(), ""
}

// try returns a spreadsheet's error as a value.
func try(fn func() value) value {
	v, why := catch(fn)
	if why != "" {
		panic(why)
	}
	return v
}

func (v value) orFail() value {
	if v.kind == failure {
		panic(v)
	}
	return v
}

func numberOf(n float64) value {
	agreed(!math.IsNaN(n) && !math.IsInf(n, 0), "a result that is not a number")
	if n == 0 {
		n = 0 // not -0
	}
	return value{kind: number, num: n}
}

// maxText is the most characters that a cell holds. Bytes are counted here, which errs on the safe side.
const maxText = 32767

func textOf(s string) value {
	agreed(len(s) <= maxText, "text this long")
	return value{kind: text, text: s}
}

func boolOf(b bool) value {
	if b {
		return value{kind: boolean, num: 1}
	}
	return value{kind: boolean}
}

var wholeNumber = regexp.MustCompile(`^-?\d{1,15}$`)

// mayBeNumber reports whether a spreadsheet in some language might take text for a number, a date or a truth value.
func mayBeNumber(s string) bool {
	return strings.ContainsAny(s, "0123456789") && numberShape.MatchString(s) || strings.EqualFold(s, "true") || strings.EqualFold(s, "false")
}

var numberShape = regexp.MustCompile(`(?i)^(?:[\d\pP\p{Sc}\pZ\s+]|\d[et]|[ap]m|[年月日]|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)+$`)

func (v value) number() float64 {
	if v.orFail().kind != text {
		return v.num
	}
	if !mayBeNumber(v.text) {
		panic(wrongType)
	}
	agreed(wholeNumber.MatchString(v.text), "text that is used as a number")
	n, _ := strconv.ParseFloat(v.text, 64) // it has matched
	return n
}

func (v value) string() string {
	agreed(v.orFail().kind != boolean, "TRUE or FALSE as text")
	if v.kind != number {
		return v.text
	}
	size := math.Abs(v.num)
	agreed(size == 0 || 1e-4 <= size && size < 1e15, "a very large or small number as text")
	digits, _, _ := strings.Cut(strconv.FormatFloat(size, 'e', shownDigits, 64), "e")
	agreed(!strings.HasSuffix(digits, "5"), "the last digit of this number as text")
	return strconv.FormatFloat(toDigits(v.num, shownDigits), 'f', -1, 64)
}

func (v value) truth() bool {
	agreed(v.orFail().kind != text, "text that is used as a condition")
	return v.num != 0
}

// shownDigits is how many digits of a number a spreadsheet shows, compares and rounds by.
const shownDigits = 15

func toDigits(n float64, digits int) float64 {
	if n == math.Trunc(n) && math.Abs(n) < 1e12 {
		return n
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'e', digits-1, 64), 64) // at worst infinite
	return rounded
}

// near reports whether two numbers differ only by the error of binary fractions, as 0.1+0.2 and 0.3 do.
func near(a, b float64) bool {
	return a == b || math.Abs(a-b) < math.Abs(a)*0x1p-48 && (a != math.Trunc(a) || b != math.Trunc(b))
}

func add(a, b float64) float64 {
	if near(a, -b) {
		return 0
	}
	return a + b
}

var plainWord = regexp.MustCompile(`^[0-9A-Za-z]*$`)

// equal is the operator =. Letter case does not count.
func equal(a, b value) bool {
	if a.kind == text && b.kind == text {
		return strings.EqualFold(a.text, b.text)
	}
	if a.kind == blank && b.kind == text || a.kind == text && b.kind == blank {
		return a.text == b.text
	}
	return compare(a, b) == 0
}

// compare puts numbers before text. A blank is the zero of the other's kind.
func compare(a, b value) int {
	if a.kind == blank {
		a.kind = b.kind
	} else if b.kind == blank {
		b.kind = a.kind
	}
	switch {
	case a.kind != b.kind:
		agreed(a.kind != boolean && b.kind != boolean, "comparing TRUE or FALSE with something else")
		return cmp.Compare(a.kind, b.kind)
	case a.kind == text:
		agreed(a.text == "" || b.text == "" || plainWord.MatchString(a.text+b.text), "the order of text")
		return strings.Compare(strings.ToLower(a.text), strings.ToLower(b.text))
	case near(a.num, b.num):
		return 0
	}
	return cmp.Compare(a.num, b.num)
}

// holds applies one of the six operators that compare.
func holds(op string, a, b value) bool {
	switch op {
	case "=":
		return equal(a, b)
	case "<>":
		return !equal(a, b)
	}
	order := compare(a, b)
	return order == 0 && len(op) == 2 || order < 0 && op[0] == '<' || order > 0 && op[0] == '>'
}
