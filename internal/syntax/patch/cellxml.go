package patch

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// Limits of a cell (Excel's "specifications and limits").
const (
	maxText    = 32767 // UTF-16 units
	maxFormula = 8192
	maxDigits  = 15
)

// stored is a value as a cell holds it.
type stored struct {
	kind parse.Kind
	text string // as it is read
	v    string // as it is written, unless it is text
}

// store returns a value as a cell of some style would hold it.
func store(book *parse.Workbook, c parse.Cell, style string, isResult bool) stored {
	switch c.Kind {
	case parse.Number:
		if f, ok := exactNumber(c.Text); ok && !book.ShowsDate(number(style)) || isResult && decimal.MatchString(c.Text) {
			format := byte('f')
			if size := math.Abs(f); size >= 1e15 || size > 0 && size < 1e-9 {
				format = 'E'
			}
			return stored{parse.Number, c.Text, strconv.FormatFloat(f, format, -1, 64)}
		}
	case parse.String:
		if serial, text, ok := book.Serial(c.Text, number(style)); ok {
			return stored{parse.String, text, serial}
		}
	case parse.Bool:
		if strings.EqualFold(c.Text, "true") {
			return stored{parse.Bool, "true", "1"}
		} else if strings.EqualFold(c.Text, "false") {
			return stored{parse.Bool, "false", "0"}
		}
	case parse.Error:
		if c.Text == parse.NoResult {
			return stored{kind: parse.Error}
		}
		if strings.HasPrefix(c.Text, "#") {
			return stored{parse.Error, c.Text, c.Text}
		}
	default:
	}
	return stored{kind: parse.Plain, text: c.Text}
}

var decimal = regexp.MustCompile(`^[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?$`)

// exactNumber reads a number, and reports whether a workbook keeps all its digits.
func exactNumber(text string) (float64, bool) {
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || strings.Trim(text, "+-.0123456789eE") != "" || strings.ContainsAny(text, "xX_") {
		return 0, false
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(strings.TrimLeft(text, "+-")), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+strings.TrimRight(fraction, "0"), "0")
	size, padded := math.Abs(f), len(whole) > 1 && whole[0] == '0'
	return f, len(digits) <= maxDigits && !padded && (digits == "" || size >= 1e-307 && size < 1e308)
}

// is reports whether a cell that was read has this value.
func (s stored) is(c parse.Cell) bool {
	if s.kind == parse.Number && c.Kind == parse.Number && s.text != c.Text {
		now, _ := exactNumber(s.text)
		was, exact := exactNumber(c.Text)
		return exact && now == was
	}
	return s.text == c.Text && (s.kind == c.Kind || c.Blank())
}

// flaw says why no cell can hold the value, or returns "".
func (s stored) flaw() string {
	if !utf8.ValidString(s.text) {
		return "the text is not valid UTF-8: enter it again"
	}
	if len(s.text) > maxText {
		if n := len(utf16.Encode([]rune(s.text))); n > maxText {
			return fmt.Sprintf("the text has %d characters, and a cell holds at most %d: shorten it, or keep it in a CSV, JSON or YAML file", n, maxText)
		}
	}
	return ""
}

// xml returns the t attribute of a cell, and the element in it that holds the value.
func (s stored) xml(prefix string, isResult bool) (cellType, inner string) {
	v, space := s.v, ""
	switch {
	case s.kind == parse.Plain && strings.ContainsAny(s.text, "\n\t") || s.text != strings.TrimSpace(s.text):
		space = ` xml:space="preserve"`
	case s.text == "" && (!isResult || s.kind != parse.Plain):
		return "", ""
	}
	switch s.kind {
	case parse.Plain:
		if cellType, v = "str", escapeUnits(s.text); !isResult {
			// The text lies in the cell, so that the shared strings stay as they are.
			return "inlineStr", element(prefix+"is", "", element(prefix+"t", space, escapeText.Replace(v)))
		}
	case parse.Bool:
		cellType = "b"
	case parse.Error:
		cellType = "e"
	default:
	}
	return cellType, element(prefix+"v", space, escapeText.Replace(v))
}

// needsEscape matches the characters that XML cannot hold or would change, and what might be taken for an escape.
var needsEscape = regexp.MustCompile(`[\x00-\x08\x0B-\x1F\x{FFFE}\x{FFFF}]|_x[0-9A-Fa-f]{4}`)

// escapeUnits writes text as the type ST_Xstring has it (ECMA-376 part 1, 22.9.2.19).
func escapeUnits(text string) string {
	return needsEscape.ReplaceAllStringFunc(text, func(found string) string {
		r, size := utf8.DecodeRuneInString(found)
		return fmt.Sprintf("_x%04X_%s", r, found[size:])
	})
}
