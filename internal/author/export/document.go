package export

import (
	"bufio"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// An object is a map whose keys have an order.
type object []member

type member struct {
	key   string
	value any
}

// members returns the entries of a map or the elements of a list, and the brackets that go around them.
func members(v any) (list object, brackets string) {
	switch v := v.(type) {
	case object:
		return v, "{}"
	case map[string]any:
		return sortedMembers(v), "{}"
	case []any:
		return listMembers(v), "[]"
	case []string:
		return listMembers(v), "[]"
	}
	return nil, ""
}

func sortedMembers[V any](m map[string]V) object {
	list := make(object, 0, len(m))
	for key, v := range m {
		list = append(list, member{key, v})
	}
	slices.SortFunc(list, func(a, b member) int { return strings.Compare(a.key, b.key) })
	return list
}

func listMembers[V any](values []V) object {
	list := make(object, len(values))
	for i, v := range values {
		list[i].value = v
	}
	return list
}

// appendRecord appends the members of a native record.
func appendRecord(record object, def *itemreg.Definition) object {
	add := func(key string, present bool, v any) {
		if present {
			record = append(record, member{key, v})
		}
	}
	add("name", true, def.Name)
	add("kind", def.Kind != "", def.Kind)
	add("parent", def.Parent != "", parentOf(def))
	add("template", def.Template, true)
	add("tags", len(def.Tags) > 0, def.Tags)
	add("labels", len(def.Labels) > 0, sortedMembers(def.Labels))
	add("fields", len(def.Fields) > 0, def.Fields)
	for _, op := range relative.Ops() {
		add("$"+op, len(def.Relative[op]) > 0, def.Relative[op])
	}
	add("$on_unfit", def.SkipUnfit, "skip")
	add("$layers", len(def.Layers) > 0, layersOf(def))
	return record
}

// parentOf returns the one parent's name, or a list of several.
func parentOf(def *itemreg.Definition) any {
	if len(def.MoreParents) == 0 {
		return def.Parent
	}
	return commit.Definition(*def).Parents()
}

// layersOf returns a native record for each of an item's layers, with the layer's name.
func layersOf(def *itemreg.Definition) (records []any) {
	for _, l := range def.Layers {
		said, _ := commit.Definition(*def).In(l.Name)
		said.Name, said.Template = l.Name, false
		records = append(records, appendRecord(nil, (*itemreg.Definition)(&said)))
	}
	return records
}

// ordered returns parsed JSON with its keys in their order, which matters to a schema.
func ordered(n *parse.Node) any {
	if n.IsScalar() {
		v, _ := n.Scalar() // this program wrote it
		return v
	}
	var entries object
	var elements []any
	for _, item := range n.Items() {
		v := ordered(&item)
		entries, elements = append(entries, member{item.Key, v}), append(elements, v)
	}
	if n.Kind == parse.List {
		return elements
	}
	return entries
}

func writeDocument(w *bufio.Writer, format source.Format, header []byte, defs definitions) error {
	var buf []byte
	records := 0
	write := func(record any) error {
		switch buf = buf[:0]; {
		case format == source.YAML:
			buf = appendYAML(append(buf, '-'), record, 1, true)
		case format == source.JSONLines:
			buf = append(appendJSON(buf, record, -1), '\n')
		case records == 0:
			buf = appendJSON(append(buf, "[\n  "...), record, 1)
		default:
			buf = appendJSON(append(buf, ",\n  "...), record, 1)
		}
		records++
		_, err := w.Write(buf)
		return err
	}
	if header != nil {
		nodes, err := parse.JSON("", string(header))
		if err == nil {
			err = write(ordered(&nodes[0]))
		}
		if err != nil {
			return err
		}
	}
	var record object
	for def := range defs {
		record = appendRecord(record[:0], &def)
		if err := write(record); err != nil {
			return err
		}
	}
	end := ""
	if records == 0 && format != source.JSONLines {
		end = "[]\n"
	} else if format == source.JSON {
		end = "\n]\n"
	}
	_, err := w.WriteString(end)
	return err
}

func appendIndent(b []byte, level int) []byte {
	for range level {
		b = append(b, "  "...)
	}
	return b
}

// appendJSON puts each value on a line of its own, or all on one for level -1.
func appendJSON(b []byte, v any, level int) []byte {
	if s, ok := v.(string); ok {
		return appendQuoted(b, s)
	}
	list, brackets := members(v)
	if brackets == "" {
		return value.AppendJSON(b, v)
	}
	colon, inner := ":", level
	if level >= 0 {
		colon, inner = ": ", level+1
	}
	b = append(b, brackets[0])
	for i, m := range list {
		if i > 0 {
			b = append(b, ',')
		}
		if level >= 0 {
			b = appendIndent(append(b, '\n'), inner)
		}
		if brackets == "{}" {
			b = append(appendQuoted(b, m.key), colon...)
		}
		b = appendJSON(b, m.value, inner)
	}
	if level >= 0 && len(list) > 0 {
		b = appendIndent(append(b, '\n'), level)
	}
	return append(b, brackets[1])
}

// isOdd reports whether a character does not survive as itself in some format or editor.
func isOdd(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || r == '\uFEFF' || r >= utf8.RuneError && r <= 0xFFFF
}

var oddEscapes = strings.NewReplacer("\uFEFF", `\ufeff`, "\uFFFD", `\ufffd`, "\uFFFE", `\ufffe`, "\uFFFF", `\uffff`)

// jsonText returns a value as JSON, which is also YAML, with no odd character in it.
func jsonText(v any) string {
	text := value.JSON(v)
	if strings.Contains(text, "\xEF") {
		return oddEscapes.Replace(text)
	}
	return text
}

func appendQuoted(b []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return append(b, jsonText(s)...)
		}
	}
	return append(append(append(b, '"'), s...), '"')
}

// appendYAML appends a value after its "key:" or, if afterDash, its "-", and ends the line.
func appendYAML(b []byte, v any, level int, afterDash bool) []byte {
	switch v := v.(type) {
	case string:
		return appendYAMLText(append(b, ' '), v, level)
	case float64:
		text := value.FormatFloat(v)
		if !strings.Contains(text, ".") {
			text = strings.Replace(text, "e", ".0e", 1) // YAML 1.1 wants the point
		}
		return append(append(append(b, ' '), text...), '\n')
	}
	list, brackets := members(v)
	if len(list) == 0 {
		return append(appendJSON(append(b, ' '), v, -1), '\n')
	}
	if !afterDash {
		b = append(b, '\n')
	}
	for i, m := range list {
		if i == 0 && afterDash {
			b = append(b, ' ')
		} else {
			b = appendIndent(b, level)
		}
		if brackets == "[]" {
			b = append(b, '-')
		} else {
			b = appendYAMLKey(b, m.key, level)
		}
		b = appendYAML(b, m.value, level+1, brackets == "[]")
	}
	return b
}

func appendYAMLKey(b []byte, key string, level int) []byte {
	if !isPlainYAML(key) {
		key = jsonText(key)
	}
	const longestSimpleKey = 1000 // YAML allows 1,024 characters
	if len(key) > longestSimpleKey {
		return append(appendIndent(append(b, "? "+key+"\n"...), level), ':')
	}
	return append(append(b, key...), ':')
}

func appendYAMLText(b []byte, s string, level int) []byte {
	if isPlainYAML(s) {
		return append(append(b, s...), '\n')
	}
	body, endsLine := strings.CutSuffix(s, "\n")
	if !strings.Contains(s, "\n") || body == "" || body != strings.TrimSpace(body) || strings.Contains(body, " \n") ||
		strings.ContainsFunc(body, func(r rune) bool { return isOdd(r) && r != '\n' }) {
		return append(appendQuoted(b, s), '\n')
	}
	if b = append(b, '|'); !endsLine {
		b = append(b, '-')
	}
	for line := range strings.SplitSeq(body, "\n") {
		if b = append(b, '\n'); line != "" {
			b = append(appendIndent(b, level), line...)
		}
	}
	return append(b, '\n')
}

// isPlainYAML reports whether text needs no quotes, in YAML 1.1 as well as 1.2.
func isPlainYAML(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	if !unicode.IsLetter(first) && first != '_' && first != '/' || s != strings.TrimSpace(s) {
		return false
	}
	switch strings.ToLower(s) {
	case "null", "true", "false", "yes", "no", "on", "off", "y", "n":
		return false
	}
	return !strings.ContainsFunc(s, isOdd) && !strings.Contains(s, ": ") && !strings.Contains(s, " #") && !strings.HasSuffix(s, ":")
}
