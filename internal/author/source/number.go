package source

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/schema"
)

// A numeral is text read as a number in both ways that people write one. Each
// reading is in Go's syntax, or empty if the text is no number that way.
type numeral struct {
	point, comma string // with that as the decimal mark and the other between thousands
}

var numberCleaner = strings.NewReplacer("\u2212", "-", "\u00a0", "'", "\u202f", "'", "\u2009", "'", "’", "'")

func readNumeral(text string) numeral {
	if first, _ := utf8.DecodeRuneInString(text); text == "" || first > '9' && first < utf8.RuneSelf || unicode.IsLetter(first) || len(text) > 400 {
		return numeral{}
	}
	for i := range len(text) {
		if c := text[i]; c >= utf8.RuneSelf {
			text = numberCleaner.Replace(width.Fold.String(text))
			break
		} else if c > '9' && c != 'e' && c != 'E' {
			return numeral{}
		}
	}
	if allDigits(text) {
		return numeral{text, text}
	}
	return numeral{readWith(text, '.', ','), readWith(text, ',', '.')}
}

// A plainNumber is one that means the same in nearly every notation, such as -12 or 0.25.
// Most cells are, and reading them in one pass halves the time for a table.
type plainNumber struct {
	digits   int64 // all of them
	decimals int
	negative bool
}

// plainNumber reports false for all that needs a closer look: leading zeros, more
// digits than a float holds, three decimals as in 1.250, or any where the mark is a comma.
func (no *notation) plainNumber(text string) (n plainNumber, ok bool) {
	const exactDigits = 15
	text, n.negative = strings.CutPrefix(text, "-")
	if text == "" || len(text) > exactDigits || text[0] == '0' && len(text) > 1 && text[1] != '.' {
		return n, false
	}
	for i := range len(text) {
		switch c := text[i]; {
		case c-'0' <= 9:
			n.digits = n.digits*10 + int64(c-'0')
		case c != '.' || i == 0 || i == len(text)-1 || n.decimals > 0:
			return n, false
		default:
			n.decimals = len(text) - 1 - i
		}
	}
	return n, n.decimals == 0 || n.decimals != 3 && no.declared != ","
}

func (n plainNumber) int() int64 {
	if n.negative {
		return -n.digits
	}
	return n.digits
}

// float is rounded as strconv would, since both sides of the division are exact.
func (n plainNumber) float() float64 {
	if n.negative && n.digits == 0 && n.decimals > 0 {
		return math.Copysign(0, -1)
	}
	return float64(n.int()) / math.Pow10(n.decimals)
}

func allDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}

func cutSign(s string) (sign, rest string) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[:1], s[1:]
	}
	return "", s
}

func readWith(text string, mark, thousands byte) string {
	sign, body := cutSign(text)
	exponent := ""
	if i := strings.IndexAny(body, "eE"); i >= 0 {
		body, exponent = body[:i], body[i:]
		if _, digits := cutSign(exponent[1:]); !allDigits(digits) {
			return ""
		}
	}
	whole, fraction, marked := strings.Cut(body, string(mark))
	switch {
	case marked && !allDigits(fraction):
		return ""
	case allDigits(whole) || whole == "" && marked && mark == '.':
		if mark == '.' || !marked {
			return text
		}
	default:
		if whole = ungroup(whole, thousands); whole == "" {
			return ""
		}
	}
	if marked {
		whole += "." + fraction
	}
	return sign + whole + exponent
}

// ungroup returns the digits of a number such as 12,345,678, or "".
func ungroup(s string, thousands byte) string {
	first := len(s) % 4
	if first == 0 || len(s) < 5 || s[0] == '0' || s[first] != thousands && s[first] != '\'' {
		return ""
	}
	for i := first; i < len(s); i += 4 {
		if s[i] != s[first] {
			return ""
		}
	}
	digits := strings.ReplaceAll(s, s[first:first+1], "")
	if !allDigits(digits) || len(digits) != len(s)-len(s)/4 {
		return ""
	}
	return digits
}

// isGroupedInteger reports whether text can be one value of t, which may be nil, with commas between its thousands.
func isGroupedInteger(text string, t *schema.Type) bool {
	_, digits := cutSign(text)
	return fieldtype.IsInteger(t) && strings.Contains(digits, ",") && ungroup(digits, ',') != ""
}

func (n numeral) valid() bool { return n.point != "" || n.comma != "" }

func isFloat(number string) bool { return strings.ContainsAny(number, ".eE") }

// isCode reports whether a number would lose something as one: leading zeros, or digits past 64 bits.
func isCode(number string) bool {
	_, digits := cutSign(number)
	if len(digits) > 1 && digits[0] == '0' && allDigits(digits[1:2]) {
		return true
	}
	if len(digits) < 19 && !strings.ContainsAny(digits, "eE") {
		return false
	}
	_, ok := numberValue(number)
	return !ok
}

// numberValue returns an int64, a uint64 or a finite float64.
func numberValue(number string) (any, bool) {
	if isFloat(number) {
		f, err := strconv.ParseFloat(number, 64)
		return f, err == nil
	}
	if i, err := strconv.ParseInt(number, 10, 64); err == nil {
		return i, true
	}
	u, err := strconv.ParseUint(strings.TrimPrefix(number, "+"), 10, 64)
	return u, err == nil
}

// A notation is what is known about how a file writes numbers.
type notation struct {
	declared   string // the decimal mark, if the user said
	semicolons bool   // as spreadsheets save where the comma is the decimal mark
	// Some number can be read only with this mark, as 3.5 and 0,75 can.
	sawPoint, sawComma bool
}

func (no *notation) observe(n numeral) {
	no.sawPoint = no.sawPoint || n.comma == "" && isFloat(n.point)
	no.sawComma = no.sawComma || n.point == "" && isFloat(n.comma)
}

// choose returns the reading of text that is certain, or "".
func (no *notation) choose(text string, n numeral) string {
	switch {
	case n.point == n.comma || no.declared == ".":
		return n.point
	case no.declared == ",":
		return n.comma
	case n.comma == "": // 3.5 and 1,234.5, but 1,234,567 may be a list
		return onlyIf(isFloat(n.point), n.point)
	case n.point == "": // 0,75 and 1.234,5
		return onlyIf(no.semicolons && isFloat(n.comma), n.comma)
	case strings.ContainsAny(text, ",，"): // 1,250
		return onlyIf(no.semicolons && no.sawComma && !no.sawPoint, n.comma)
	default: // 1.250
		return onlyIf(!no.semicolons || no.sawPoint && !no.sawComma, n.point)
	}
}

func onlyIf(ok bool, s string) string {
	if ok {
		return s
	}
	return ""
}

// boolWord reads what people type in a field that is declared true or false.
func boolWord(text string) (yes, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "y", "on", "1", "是", "wahr", "vrai", "verdadero", "истина", "vero", "verdadeiro", "waar", "prawda":
		return true, true
	case "false", "no", "n", "off", "0", "否", "falsch", "faux", "falso", "ложь", "onwaar", "fałsz":
		return false, true
	}
	return false, false
}

// isTrueOrFalse reports whether text is a bool without being declared one. A
// spreadsheet saves bools to CSV in capitals, and in its own language.
func isTrueOrFalse(text string) bool {
	if len(text) > len("ИСТИНА") {
		return false
	}
	switch text {
	case "WAHR", "FALSCH", "VRAI", "FAUX", "VERDADERO", "VERDADEIRO", "VERO", "FALSO", "WAAR", "ONWAAR", "PRAWDA", "FAŁSZ", "ИСТИНА", "ЛОЖЬ":
		return true
	}
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}
