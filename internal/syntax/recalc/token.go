package recalc

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
)

type tokenKind uint8

const (
	sign      tokenKind = iota // an operator, bracket or separator
	literal                    // a number, text, truth value or error
	function                   // a name in capitals, and the bracket after it
	reference                  // cells, a defined name or a part of a table
)

// A token is a word of a formula.
type token struct {
	kind  tokenKind
	text  string // of a sign or function; of a reference to another workbook, such as "[1]"
	value value
	ref   *a1.Ref
}

// maxLength is more bytes than the 8,192 characters that Excel allows a formula can take.
const maxLength = 64 << 10

// tokens splits a formula, as a workbook stores it. What it does not know becomes signs.
// One that is too long is a call that may read anything, and cannot be calculated.
func tokens(formula string) []token {
	if len(formula) > maxLength {
		return []token{{kind: function, text: "EVALUATE"}}
	}
	list, done := make([]token, 0, 8), 0
	for r := range a1.Refs(formula) {
		list, done = appendPlain(list, formula[done:r.Start]), r.End
		if r.Kind == a1.Function && r.Start == r.Mark {
			list, done = append(list, token{kind: function, text: functionName(r)}), done+len("(")
		} else {
			t := token{kind: reference, ref: &r}
			if r.External {
				t.text = linkNumber.FindString(formula[r.Start:r.End])
			}
			list = append(list, t)
		}
	}
	return appendPlain(list, formula[done:])
}

func functionName(r a1.Ref) string { return strings.TrimPrefix(strings.ToUpper(r.Name), "_XLFN.") }

var (
	linkNumber = regexp.MustCompile(`\[\d+\]`)
	plainToken = regexp.MustCompile(`^(?:"(?:[^"]|"")*"|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:TRUE|FALSE)|<[=>]|>=|#(?:N/A|NAME\?|(?:VALUE|DIV/0|NUM|NULL)!))`)
	// lostReference matches what is left of one whose cells or sheet were deleted.
	lostReference = regexp.MustCompile(`^(?:'(?:[^']|'')*'!|[\pL\d_.]+!)?#REF![$\w:]*`)
)

// appendPlain splits what stands between references.
func appendPlain(list []token, s string) []token {
	for {
		if s = strings.TrimLeft(s, " \t\r\n"); s == "" {
			return list
		}
		word := s[:1]
		t := token{kind: literal}
		if strings.Contains("(),+-*/&=", word) {
			t.kind, t.text = sign, word
		} else if lost := lostReference.FindString(s); lost != "" {
			word, t.value = lost, value{kind: failure, text: "#REF!"}
		} else if found := plainToken.FindString(s); found == "" {
			t.kind, t.text = sign, word
		} else {
			switch word = found; word[0] {
			case '"':
				t.value = value{kind: text, text: strings.ReplaceAll(word[1:len(word)-1], `""`, `"`)}
			case '#':
				t.value = value{kind: failure, text: word}
			case '<', '>':
				t.kind, t.text = sign, word
			case 'T', 't', 'F', 'f':
				t.value = boolOf(len(word) == len("TRUE"))
			default:
				t.value.kind = number
				t.value.num, _ = strconv.ParseFloat(word, 64) // at worst infinite
			}
		}
		list, s = append(list, t), s[len(word):]
	}
}
