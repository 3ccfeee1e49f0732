package export

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A table has a column for each part of an item and each field. A column whose
// values would not come back exactly as plain cells says its type in its header:
// "sku:string" for text like 007, and "recipe:json" for all else.
type table struct {
	columns []*column
}

type column struct {
	header string
	op     string // whose operands it holds, or ""
	get    func(def *itemreg.Definition) (any, bool)
	// What the values are. Odd ones only JSON can hold; risky text looks like something else.
	bools, ints, floats, texts, lists, odd, risky bool
	json                                          bool
}

// A shape is what all items have at one path of their fields.
type shape struct {
	leaf  bool // some value there is not a map with entries
	inner map[string]*shape
}

// spreadLimit is the most keys that a map may have, over all items, to get a column for each.
const spreadLimit = 64

func (s *shape) add(fields map[string]any, top bool) {
	for key, v := range fields {
		if s.inner[key] == nil {
			if s.inner == nil {
				s.inner = map[string]*shape{}
			}
			s.inner[key] = &shape{}
		}
		// A key of digits would be read as the index of a list.
		s.leaf = s.leaf || !top && (len(s.inner) > spreadLimit || key == "" || key[0] >= '0' && key[0] <= '9')
		if m, ok := v.(map[string]any); !ok || len(m) == 0 {
			s.inner[key].leaf = true
		} else if !s.inner[key].leaf {
			s.inner[key].add(m, false)
		}
	}
}

func newTable(defs definitions, sch *schema.Schema, format source.Format) *table {
	var fields shape
	langs, changes := map[string]bool{}, map[string]*shape{}
	for _, op := range relative.Ops() {
		changes[op] = &shape{}
	}
	for def := range defs {
		fields.add(def.Fields, true)
		for op, operands := range def.Relative {
			changes[op].add(operands, true)
		}
		for lang := range def.Labels {
			langs[lang] = true
		}
	}
	t := &table{}
	t.addParts(slices.Sorted(maps.Keys(langs)))
	parts := len(t.columns)
	t.addFields(&fields, nil, "", sch)
	for _, op := range relative.Ops() {
		t.addFields(changes[op], nil, op, sch)
	}
	t.add("$on_unfit", func(d *itemreg.Definition) (any, bool) { return "skip", d.SkipUnfit })
	t.add("$layers", func(d *itemreg.Definition) (any, bool) { return layersCell(layersOf(d)), len(d.Layers) > 0 })
	for def := range defs {
		for _, col := range t.columns {
			if v, ok := col.get(&def); ok {
				col.observe(v, format)
			}
		}
	}
	for i, col := range t.columns {
		col.header += col.suffix(i < parts, sch != nil)
	}
	t.columns = slices.DeleteFunc(t.columns, func(c *column) bool { return c.header != "name" && c.kinds() == 0 && !c.odd })
	return t
}

func (t *table) add(header string, get func(def *itemreg.Definition) (any, bool)) {
	t.columns = append(t.columns, &column{header: header, get: get})
}

// A name and a list of tags are written by rules of their own.
type (
	nameCell string
	tagsCell []string
	// Layers are JSON with its keys in order.
	layersCell []any
)

func (t *table) addParts(langs []string) {
	t.add("name", func(d *itemreg.Definition) (any, bool) { return nameCell(d.Name), true })
	t.add("kind", func(d *itemreg.Definition) (any, bool) { return d.Kind, d.Kind != "" })
	t.add("parent", func(d *itemreg.Definition) (any, bool) { return parentOf(d), d.Parent != "" })
	t.add("template", func(d *itemreg.Definition) (any, bool) { return true, d.Template })
	t.add("tags", func(d *itemreg.Definition) (any, bool) { return tagsCell(d.Tags), len(d.Tags) > 0 })
	if slices.ContainsFunc(langs, func(lang string) bool { return !isPlainKey(lang) }) {
		t.add("labels", func(d *itemreg.Definition) (any, bool) { return d.Labels, len(d.Labels) > 0 })
		return
	}
	for _, lang := range langs {
		t.add("label."+lang, func(d *itemreg.Definition) (any, bool) {
			text, ok := d.Labels[lang]
			return text, ok
		})
	}
}

// addFields adds the columns of the fields, or of the operands of an operation.
func (t *table) addFields(s *shape, path value.Path, op string, sch *schema.Schema) {
	for _, key := range slices.Sorted(maps.Keys(s.inner)) {
		path := path.WithKey(key)
		if inner := s.inner[key]; !inner.leaf {
			t.addFields(inner, path, op, sch)
		} else if op == "" {
			t.add(fieldHeader(path, sch), func(d *itemreg.Definition) (any, bool) { return path.Get(d.Fields) })
		} else {
			header := fieldHeader(path, sch)
			if header == "fields.tags" {
				header = "tags"
			}
			t.add(source.ChangeHeading(op, header), func(d *itemreg.Definition) (any, bool) { return path.Get(d.Relative[op]) })
			t.columns[len(t.columns)-1].op = op
		}
	}
}

func isPlainKey(key string) bool {
	return key != "" && key == strings.TrimSpace(key) && !strings.ContainsAny(key, `.[]"=:#/`) && !strings.ContainsFunc(key, isOdd) && !hasXMLEscape(key)
}

// fieldHeader writes a path so that it cannot be taken for anything else.
func fieldHeader(path value.Path, sch *schema.Schema) string {
	var b strings.Builder
	for _, step := range path {
		if isPlainKey(step.Key) {
			b.WriteString("." + step.Key)
		} else {
			b.WriteString("[" + strings.ReplaceAll(strings.ReplaceAll(strconv.Quote(step.Key), "\uFFFD", `\ufffd`), "_x", `\u005fx`) + "]")
		}
	}
	header, plain := strings.CutPrefix(b.String(), ".")
	if !plain || source.HasRole(path[0].Key) || header[0] == '$' || !source.StaysText(header) || respelt(path, sch) {
		return "fields" + b.String()
	}
	return header
}

// respelt reports whether the schema declares some part of a path in another letter case.
func respelt(path value.Path, sch *schema.Schema) bool {
	for _, kind := range append(sch.Kinds(), sch.Kind("")) {
		t := kind.Type()
		for _, step := range path {
			if t == nil {
				break
			}
			if f := t.Field(step.Key); f != nil {
				t = f.Type
			} else if slices.ContainsFunc(t.Fields, func(f *schema.Field) bool { return strings.EqualFold(f.Name, step.Key) }) {
				return true
			} else {
				t = t.Elem
			}
		}
	}
	return false
}

// isPlainText reports whether text comes back from a cell as it is.
func isPlainText(s string, format source.Format) bool {
	return s != "" && s == strings.TrimSpace(s) && !strings.ContainsFunc(s, func(r rune) bool { return isOdd(r) && r != '\n' }) &&
		!strings.Contains(s, "\n<<<<<<< ") && (format != source.XLSX || !hasXMLEscape(s))
}

func (c *column) observe(v any, format source.Format) {
	switch v := v.(type) {
	case bool:
		c.bools = true
	case int64, uint64:
		c.ints = true
	case float64:
		c.floats = true
	case nameCell:
		c.observe(string(v), format)
		// These would be taken for a comment, a merge conflict or a row of types.
		c.odd = c.odd || source.IsTypeName(string(v)) || v[0] == '#' || strings.HasPrefix(string(v), "//") || strings.HasPrefix(string(v), "<<<<<<< ")
		// And this for a long number that a spreadsheet cut short.
		c.odd = c.odd || strings.Contains(string(v), "E+")
	case string:
		c.texts, c.odd = true, c.odd || !isPlainText(v, format) || parse.IsErrorText(v)
		c.risky = c.risky || !source.StaysText(v)
	case tagsCell:
		c.lists = true
		c.odd = c.odd || slices.ContainsFunc(v, func(tag string) bool {
			return !isPlainText(tag, format) || parse.IsErrorText(tag) || strings.ContainsAny(tag, "\n|;；,，、['")
		})
	default:
		c.odd = true
	}
}

func (c *column) kinds() (n int) {
	for _, has := range []bool{c.bools, c.ints, c.floats, c.texts, c.lists} {
		if has {
			n++
		}
	}
	return n
}

// suffix settles how the column is written, and returns what its header must say.
// A schema would convert a number, so beside one the header says what it is.
func (c *column) suffix(isPart, hasSchema bool) string {
	// A plain cell would give a list to remove or append, and a number to multiply or add.
	converted := c.op == relative.Remove || c.op == relative.Append || c.op != "" && (c.texts || c.bools)
	switch c.json = c.odd || c.kinds() > 1 || converted; {
	case c.json:
		return ":json"
	case isPart, c.op != "" && c.ints:
		return ""
	case c.risky:
		return ":string"
	case c.floats:
		return ":float"
	case c.ints && hasSchema:
		return ":int"
	case c.bools && hasSchema:
		return ":bool"
	}
	return ""
}

// cell returns a column's value for an item: nil, a bool, a number or a string.
func (c *column) cell(def *itemreg.Definition) any {
	v, ok := c.get(def)
	if !ok {
		return nil
	}
	switch v := v.(type) {
	case bool, int64, uint64:
		return v
	case float64:
		if c.json {
			return number(value.FormatFloat(v))
		}
		return v
	case tagsCell:
		if !c.json {
			return strings.Join(v, "|")
		}
	case layersCell:
		return strings.ReplaceAll(string(appendJSON(nil, []any(v), -1)), "_x", `\u005fx`)
	case nameCell:
		if !c.json {
			return string(v)
		}
	case string:
		if !c.json {
			return v
		}
	}
	return strings.ReplaceAll(jsonText(v), "_x", `\u005fx`)
}

// A number is text that must keep its exact spelling, but is no formula.
type number string

func writeCSV(w *bufio.Writer, format source.Format, t *table, defs definitions) error {
	separator := byte(',')
	if format == source.TSV {
		separator = '\t'
	}
	if len(t.columns) > maxColumns {
		return tooManyColumns(len(t.columns))
	}
	var line []byte
	writeRow := func(cell func(c *column) any) error {
		line = line[:0]
		for _, c := range t.columns {
			switch v := cell(c).(type) {
			case nil:
			case string:
				line = appendCSVText(line, v)
			case number:
				line = append(line, v...)
			default:
				line = value.AppendJSON(line, v)
			}
			line = append(line, separator)
		}
		line[len(line)-1] = '\n'
		_, err := w.Write(line)
		return err
	}
	// Without the mark, Excel takes the file to be in the system's old code page.
	_, err := w.WriteString("\uFEFF")
	if err = cmp.Or(err, writeRow(func(c *column) any { return c.header })); err != nil {
		return err
	}
	for def := range defs {
		if err := writeRow(func(c *column) any { return c.cell(&def) }); err != nil {
			return err
		}
	}
	return nil
}

// appendCSVText quotes text with any separator in it, since a spreadsheet that
// splits at another would start a new cell there, perhaps with a formula.
func appendCSVText(b []byte, s string) []byte {
	if s = parse.ProtectFormula(s); !strings.ContainsAny(s, ",;\t|\"\n") {
		return append(b, s...)
	}
	return append(append(append(b, '"'), strings.ReplaceAll(s, `"`, `""`)...), '"')
}

const maxColumns = 1 << 14

func tooManyColumns(n int) error {
	return fmt.Errorf("the items have %d different fields, and a table holds at most %d columns: export to JSON or YAML", n, maxColumns)
}
