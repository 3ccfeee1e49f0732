package source

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// The types that a column can have without a schema.
var (
	boolType   = &schema.Type{Base: schema.Bool}
	intType    = &schema.Type{Base: schema.Int}
	floatType  = &schema.Type{Base: schema.Float}
	stringType = &schema.Type{Base: schema.String}
	jsonType   = &schema.Type{Base: schema.Any}
	unrealType = &schema.Type{Base: schema.Any}
)

// A survey counts what the cells of a column look like.
type survey struct {
	cells, numbers, bools, structs int
	dates                          int
	commas                         int // of the numbers, those that are text with a comma in it
	float                          bool
	sum                            float64
}

func (s *survey) add(cell parse.Cell, no *notation, unreal bool) {
	s.cells++
	switch plain, isPlain := no.plainNumber(cell.Text); {
	case isPlain && cell.Kind != parse.String:
		s.numbers, s.float, s.sum = s.numbers+1, s.float || plain.decimals > 0, s.sum+plain.float()
		no.sawPoint = no.sawPoint || plain.decimals > 0 && cell.Kind != parse.Number
	case cell.Kind == parse.Number:
		s.addNumber(cell.Text)
	case cell.Kind == parse.String:
		s.dates++
	case isTrueOrFalse(cell.Text):
		s.bools++
	case unreal && cell.Text[0] == '(':
		if _, ok := unrealValue(&parse.Node{Text: cell.Text}); ok {
			s.structs++
		}
	default:
		n := readNumeral(cell.Text)
		if !countsAsNumber(cell.Text, n, no) {
			return
		}
		no.observe(n)
		if n.point != n.comma && strings.Contains(cell.Text, ",") {
			s.commas++
		}
		// A number that is not clear yet will be a fraction or an error.
		if number := no.choose(cell.Text, n); number != "" {
			s.addNumber(number)
		} else {
			s.numbers, s.float = s.numbers+1, true
		}
	}
}

func countsAsNumber(text string, n numeral, no *notation) bool {
	switch {
	case n.point != "":
		return !isCode(n.point)
	case n.comma == "" || isCode(n.comma):
		return false
	}
	// 10.200.100.250 is an address where the point is the decimal mark.
	return strings.Contains(text, ",") || no.declared == "," || no.semicolons
}

func (s *survey) addNumber(number string) {
	f, _ := strconv.ParseFloat(number, 64)
	s.numbers, s.float, s.sum = s.numbers+1, s.float || isFloat(number), s.sum+f
}

// typ returns the one type that all the cells fit.
func (s *survey) typ() *schema.Type {
	switch {
	case s.numbers == s.cells && s.float:
		return floatType
	case s.numbers == s.cells:
		return intType
	case s.bools == s.cells:
		return boolType
	case s.structs == s.cells:
		return unrealType
	}
	return stringType
}

// A look is what at least half the cells of a column are like.
type look uint8

const (
	likeText look = iota
	likeNumbers
	likeBools
	likeStructs
)

func (s *survey) mostly() look {
	switch {
	case 2*s.numbers >= s.cells:
		return likeNumbers
	case 2*s.bools >= s.cells:
		return likeBools
	case 2*s.structs >= s.cells:
		return likeStructs
	}
	return likeText
}

// oddness says how a cell differs from most of its column, if it is why the column is text.
func (l look) oddness(cell parse.Cell, no notation, unreal bool) string {
	if l == likeText {
		return ""
	}
	var one survey
	switch one.add(cell, &no, unreal); {
	case l == likeNumbers && one.numbers == 0 && readNumeral(cell.Text).valid():
		return "would lose digits as a number"
	case l == likeNumbers:
		return onlyIf(one.numbers == 0, "is not a number")
	case l == likeBools:
		return onlyIf(one.bools == 0, "is not true or false")
	}
	return onlyIf(one.structs == 0, "is not in Unreal's brackets")
}

// StaysText reports whether a cell with this text comes back as the same text
// from any column that has no declared type.
func StaysText(text string) bool {
	return !isTrueOrFalse(text) && !parse.IsErrorText(text) && !parse.LooksLikeError(text) && !readNumeral(text).valid() && !looksLikeJSON(text)
}

// IsTypeName reports whether a row that starts with this text may be taken for a row of types.
func IsTypeName(text string) bool { return headerType(text) != nil }

// headerType returns the type that a header names, in this package's words or
// in Luban's or tabtoy's. It returns nil for any other text.
func headerType(name string) *schema.Type {
	name = strings.ToLower(strings.TrimSpace(name))
	if len(name) > 2 && name[0] == '(' && name[len(name)-1] == ')' && isBalanced(name[1:len(name)-1]) {
		name = name[1 : len(name)-1]
	}
	if len(name) < 100 && (strings.ContainsAny(name, "[<, ") || name == "list") {
		if m := listType.FindStringSubmatch(name); m != nil {
			return &schema.Type{Base: schema.List, Elem: headerType(strings.Join(m[1:], ""))}
		}
	}
	if i := strings.IndexAny(name, "#&?!"); i > 0 {
		name = name[:i]
	}
	switch name {
	case "string", "text", "str":
		return stringType
	case "bool", "boolean":
		return boolType
	case "float", "double", "float32", "float64":
		return floatType
	case "json":
		return jsonType
	case "int", "integer", "uint", "byte", "short", "long", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64":
		return intType
	}
	return nil
}

// isBalanced reports whether every closing bracket in text has an opening one before it.
func isBalanced(text string) bool {
	depth := 0
	for _, c := range text {
		switch c {
		case '(':
			depth++
		case ')':
			if depth--; depth < 0 {
				return false
			}
		}
	}
	return true
}

var listType = regexp.MustCompile(`^(?:list|\[\](.+)|(.+)\[\]|list<(.+)>|repeated (.+)|(?:list|array|set|\((?:list|array|set)#[^)]*\)),(.+))$`)
