package export

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// A Lua function has room for only so much, so a module is a row of functions, its parts, each with some
// assignments. A table that is too large or too deep for one expression is filled by further assignments:
//
//	items.map = {}; t[1] = items.map
//	t[1].fields = {}; t[2] = t[1].fields
//	t[2].tiles = {}; t[3] = t[2].tiles
//	t[3][1] = 7
const (
	// LuaJIT allows a function 65,536 constants, and a value takes at most three: its key, itself and its table's template.
	luaValuesInPart       = 16384
	luaValuesInExpression = 4096
	// A function has 250 registers. Each open table takes one, one for a key, and one for each
	// element of a list since the last batch was stored.
	luaRegisters = 200
	luaBatch     = 50
	// Lua before 5.3 has only doubles.
	luaMaxExact = 1 << 53
)

const luaHead = source.LuaMark + `
-- It returns a table from each item's name to its record: name, kind, tags, labels and fields.

local items, old_names, order, t = {}, {}, {}, {}
local null = setmetatable({}, {__tostring = function() return "null" end})
local minus_zero = -1 / math.huge -- Lua 5.1 takes the constants 0.0 and -0.0 for one
local function part(fill) fill() end

-- Returns the integer if this Lua can hold it, and else its digits as they are.
local function big(digits)
  local n = math.tointeger and math.tointeger(tonumber(digits))
  return n and tostring(n) == digits and n or digits
end

part(function()
`

const luaFoot = `end)

return setmetatable(items, {__index = old_names, order = order, null = null, data_version = %d})
`

// WriteLua writes the items as readers see them, as a module for Lua 5.1 to 5.4 and
// LuaJIT, and returns what its user should be warned of.
func WriteLua(out io.Writer, s *itemreg.Snapshot, opts Options) (warnings []string, err error) {
	w := &luaWriter{out: bufio.NewWriterSize(out, 64<<10), snapshot: s}
	_, _ = w.out.WriteString(luaHead) // Flush reports the first error
	nameless := 0
	for _, it := range sorted(s) {
		if it.IsTemplate() {
			continue
		}
		if _, isHash := strhash.Parse(it.Name()); isHash {
			nameless++
		}
		w.item = it
		w.assign(luaIndex("items", it.Name()), luaRecord(it, s.Schema().Kind(it.Kind())), nil, 1)
		if !opts.NoHeader {
			for _, old := range it.Redirects() {
				w.statement(2, luaIndex("old_names", old)+" = "+luaIndex("items", it.Name()))
			}
		}
	}
	for _, k := range s.Schema().Kinds() {
		if k.Ordered {
			names := []string{}
			for it := range s.ByKind(k.Name) {
				names = append(names, it.Name())
			}
			w.assign(luaIndex("order", k.Name), names, nil, 1)
		}
	}
	_, _ = fmt.Fprintf(w.out, luaFoot, s.DataVersion())
	if nameless > 0 {
		warnings = append(warnings, fmt.Sprintf("names are missing for %d of %d items, so their keys and the references to them are 0x hashes: "+
			"put the sidecar beside the file, or export the working registry", nameless, s.Len()))
	}
	warnings = w.aboveDouble.warn(warnings, "beyond 2^53 are text in Lua 5.1, 5.2 and LuaJIT, which would round them")
	return w.aboveInt.warn(warnings, "above 2^63-1 are text, since no Lua can hold them"), w.out.Flush()
}

// A typed value has the type that a schema declares for it, or nil.
type typed struct {
	value any
	as    *schema.Type
}

// luaRecord always has the three tables, so that item.labels.en is never an error.
func luaRecord(it *itemreg.Item, k *schema.Kind) object {
	record, fields := object{{"name", it.Name()}}, typed{value: it.Fields()}
	if it.Kind() != "" {
		record = append(record, member{"kind", it.Kind()})
	}
	if k != nil {
		fields.as = k.Type()
	}
	return append(record, member{"tags", it.Tags()}, member{"labels", sortedMembers(it.Labels())}, member{"fields", fields})
}

type luaWriter struct {
	out      *bufio.Writer
	snapshot *itemreg.Snapshot
	item     *itemreg.Item // that is being written
	inPart   int           // values so far

	text   []byte // of the expression that is being made
	values int    // in text

	aboveDouble, aboveInt bigIntegers
}

func (w *luaWriter) statement(values int, text string) {
	if w.inPart += values; w.inPart > luaValuesInPart {
		w.inPart = values
		_, _ = w.out.WriteString("end)\npart(function()\n")
	}
	_, _ = w.out.WriteString(text)
	_ = w.out.WriteByte('\n')
}

// assign gives a place a value of the type t, which may be nil. t[level] and those after it are free.
func (w *luaWriter) assign(place string, v any, t *schema.Type, level int) {
	w.text, w.values = append(append(w.text[:0], place...), " = "...), 0
	if w.expression(v, t, 0) {
		w.statement(w.values, string(w.text))
		return
	}
	table := fmt.Sprintf("t[%d]", level)
	w.statement(2, place+" = {}; "+table+" = "+place)
	entries, isList, t := luaEntries(v, t)
	for i, e := range entries {
		switch {
		case isList:
			w.assign(fmt.Sprintf("%s[%d]", table, i+1), e.value, fieldtype.Elem(t), level+1)
		case e.value != nil:
			w.assign(luaJoin(table, w.key(e.key, t)), e.value, t.Member(e.key), level+1)
		}
	}
}

// expression appends a value to the text, unless it is a table that does not fit there.
func (w *luaWriter) expression(v any, t *schema.Type, registers int) bool {
	w.values++
	switch v := v.(type) {
	case nil:
		w.text = append(w.text, "null"...) // nil would end a list
	case bool:
		w.text = strconv.AppendBool(w.text, v)
	case int64, uint64:
		w.text = append(w.text, w.integer(fmt.Sprint(v))...)
	case float64:
		if v == 0 && math.Signbit(v) {
			w.text = append(w.text, "minus_zero"...)
		} else {
			w.text = append(w.text, value.FormatFloat(v)...)
		}
	case string:
		w.text = appendLuaText(w.text, w.current(v, t))
	default:
		return w.table(v, t, registers+2)
	}
	return true
}

func (w *luaWriter) table(v any, t *schema.Type, registers int) bool {
	entries, isList, t := luaEntries(v, t)
	w.text = append(w.text, '{')
	start := len(w.text)
	for i, e := range entries {
		if !isList && e.value == nil {
			continue
		}
		if len(w.text) > start {
			w.text = append(w.text, ", "...)
		}
		entryType, used := fieldtype.Elem(t), registers+i%luaBatch
		if !isList {
			entryType, used = t.Member(e.key), registers
			w.text = append(append(w.text, w.key(e.key, t)...), " = "...)
		}
		if used > luaRegisters || w.values > luaValuesInExpression || !w.expression(e.value, entryType, used) {
			return false
		}
	}
	w.text = append(w.text, '}')
	return true
}

// luaEntries returns what a list or map holds, and its type: for a union that of its case.
func luaEntries(v any, t *schema.Type) (entries object, isList bool, _ *schema.Type) {
	if with, ok := v.(typed); ok {
		v, t = with.value, with.as
	}
	if t != nil {
		t = t.For(v)
	}
	entries, brackets := members(v)
	return entries, brackets == "[]", t
}

// key returns a key of a map or record as a table's constructor has it.
func (w *luaWriter) key(key string, of *schema.Type) string {
	switch {
	case of == nil || of.Key == nil:
		return luaKey(key)
	case fieldtype.IsInteger(of.Key):
		return "[" + w.integer(key) + "]"
	}
	return luaKey(w.current(key, of.Key))
}

// current spells a reference as the module's key for its item, since Lua minds letter case.
func (w *luaWriter) current(text string, t *schema.Type) string {
	if t != nil && t.Base == schema.Ref {
		if it, ok := w.snapshot.Lookup(text); ok {
			return it.Name()
		}
	}
	return text
}

func (w *luaWriter) integer(digits string) string {
	switch n, err := strconv.ParseInt(digits, 10, 64); {
	case err != nil:
		w.aboveInt.note(w.item, digits)
		return string(appendLuaText(nil, digits))
	case n < -luaMaxExact || n > luaMaxExact:
		w.aboveDouble.note(w.item, digits)
		return fmt.Sprintf(`big("%d")`, n)
	default:
		return strconv.FormatInt(n, 10)
	}
}

// bigIntegers counts the items that have integers of one size.
type bigIntegers struct {
	items   int
	last    *itemreg.Item
	example string
}

func (b *bigIntegers) note(it *itemreg.Item, digits string) {
	if b.last == nil {
		b.example = fmt.Sprintf("%s in %q", digits, it.Name())
	}
	if b.last != it {
		b.items, b.last = b.items+1, it
	}
}

func (b *bigIntegers) warn(warnings []string, fate string) []string {
	switch b.items {
	case 0:
		return warnings
	case 1:
		return append(warnings, fmt.Sprintf("integers %s: %s", fate, b.example))
	}
	return append(warnings, fmt.Sprintf("integers %s: %d items have one, such as %s", fate, b.items, b.example))
}

func luaIndex(table, key string) string { return luaJoin(table, luaKey(key)) }

func luaJoin(table, key string) string {
	if key[0] == '[' {
		return table + key
	}
	return table + "." + key
}

// luaKey returns a word, or else text in brackets.
func luaKey(key string) string {
	switch key {
	case "", "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "global", "goto", "if", "in",
		"local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while":
	default:
		if !unicode.IsDigit(rune(key[0])) && !strings.ContainsFunc(key, func(r rune) bool {
			return r >= utf8.RuneSelf || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
		}) {
			return key
		}
	}
	return string(appendLuaText([]byte("["), key)) + "]"
}

// appendLuaText uses only the escapes of Lua 5.1. A byte has three digits, so that a digit may follow it.
func appendLuaText(b []byte, s string) []byte {
	b = append(b, '"')
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', s[0])
		case r == '\n':
			b = append(b, `\n`...)
		case unicode.IsGraphic(r) && !isOdd(r):
			b = append(b, s[:size]...)
		default:
			for _, c := range []byte(s[:size]) {
				b = fmt.Appendf(b, `\%03d`, c)
			}
		}
		s = s[size:]
	}
	return append(b, '"')
}
