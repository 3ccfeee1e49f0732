package patch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// A look is how a file spaces its values, going by the first example of each thing.
type look struct {
	comma, colon, pad     string // in brackets: ", ", ": " and the space inside braces
	indent                string // of lines in brackets
	mapIndent, listIndent int    // of a block below its key

	sawComma, sawColon, sawPad, sawIndent, sawMap, sawList bool
}

var usualLook = look{comma: ", ", colon: ": ", indent: "  ", mapIndent: 2, listIndent: 2}

func (l *look) seeBlock(k kind, indent int) {
	if k == mapping && !l.sawMap && indent > 0 {
		l.mapIndent, l.sawMap = indent, true
	} else if k == list && !l.sawList && indent >= 0 {
		l.listIndent, l.sawList = indent, true
	}
}

func (l *look) seeBrackets(n *Node) {
	if len(n.Members) == 0 {
		return
	}
	text, first := n.doc.text, n.Members[0]
	if colon := text[first.keyEnd:first.start]; !l.sawColon && n.kind == mapping && n.doc.json && strings.Trim(colon, " ") == ":" {
		l.colon, l.sawColon = colon, true
	}
	if !l.sawComma && len(n.Members) > 1 {
		if comma := text[first.end:n.Members[1].head]; strings.Trim(comma, " ") == "," {
			l.comma, l.sawComma = comma, true
		}
	}
	switch pad := text[n.start+1 : first.head]; {
	case !l.sawPad && n.kind == mapping && isBlank(pad):
		l.pad, l.sawPad = pad, true
	case !l.sawIndent && strings.ContainsAny(pad, "\r\n"):
		if more, ok := strings.CutPrefix(n.doc.indentAt(first.head), n.doc.indentAt(n.start)); ok && more != "" {
			l.indent, l.sawIndent = more, true
		}
	}
}

// quoted is a number or bool that is written as text.
type quoted struct{ value any }

// usualOrder is for the keys of a map that has no example.
var usualOrder = []string{"key", "id", "name", "kind", "parent", "template", "tags", "label", "labels"}

// keysLike returns the keys of m in the order that like has them, and then the others.
func keysLike(m map[string]any, like *Node) []string {
	rank := func(key string) int {
		if found := like.Member(key); found != nil {
			return found.head
		} else if i := slices.Index(usualOrder, key); i >= 0 {
			return parse.MaxSize + i
		}
		return parse.MaxSize + len(usualOrder)
	}
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
}

// spelt returns a key as the map like spells it.
func spelt(key string, m map[string]any, like *Node) string {
	if found := like.Member(key); found != nil && !has(m, found.Key) && !like.doc.Plain {
		return found.Key
	}
	return key
}

// key writes a key with the quotes of the member beside it.
func (d *Document) key(key string, beside *Node, flow bool) string {
	var quote byte
	if beside != nil && beside.keyEnd > beside.head {
		quote = d.text[beside.head]
	}
	if number, err := strconv.ParseUint(key, 10, 64); err == nil && !d.json && quote != '"' && quote != '\'' && strconv.FormatUint(number, 10) == key {
		return key
	}
	return d.quote(key, quote, flow)
}

// quote writes text on one line, in the given quotes if they can hold it, and else in those that it needs.
func (d *Document) quote(text string, quote byte, flow bool) string {
	printable := !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar })
	switch {
	case d.json || d.Plain || quote == '"' || !printable:
	case quote == '\'':
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case isPlain(text, flow):
		return text
	}
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range text {
		if i := strings.IndexRune("\"\\\n\r\t", r); i >= 0 {
			b.WriteString(`\` + `"\nrt`[i:i+1])
		} else if r <= 0xFFFF && (!unicode.IsGraphic(r) || r == unicode.ReplacementChar) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String() + `"`
}

// isPlain reports whether text needs no quotes, also for a reader of YAML 1.1.
func isPlain(text string, flow bool) bool {
	return parse.YAMLKind(text) == parse.String && text == strings.TrimSpace(text) &&
		!strings.ContainsAny(text[:1], "-?:,[]{}#&*!|>'\"%@`<=.+") && strings.Trim(text, "0123456789_:.-") != "" &&
		!strings.Contains(text+" ", ": ") && !strings.Contains(text, " #") && (!flow || !strings.ContainsAny(text, ",[]{}:?")) &&
		!slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, strings.ToLower(text))
}

func (d *Document) scalar(v any, like *Node, flow bool) string {
	switch v := v.(type) {
	case string:
		style := like.style()
		if !d.json && style == '"' {
			// Quotes that the old text needed say nothing about the file's habit.
			if old, _ := like.Value().(string); !isPlain(old, flow) && parse.YAMLKind(old) == parse.String || strings.Contains(old, "\n") {
				style = 0
			}
		}
		return d.quote(v, style, flow)
	case quoted:
		if d.Plain {
			return value.JSON(v.value)
		}
		return d.quote(value.JSON(v.value), like.style(), flow)
	case bool:
		if like != nil && like.kind == scalar && !d.json && !d.Plain && strings.Trim(like.written(), "01") != "" {
			return Bool(v, like.written())
		}
	}
	return value.JSON(v)
}

// inBrackets writes a value that starts on a line with the given indentation.
// Without an example, a list or map takes several lines unless it is to be inline or is a short list.
func (d *Document) inBrackets(v any, like *Node, indent string, inline bool) string {
	if value.IsScalar(v) {
		return d.scalar(v, like, true)
	}
	elements, isList := v.([]any)
	if like != nil && len(like.Members) > 0 {
		inline = !like.flow || !like.lined
	} else if !d.json || isList && !slices.ContainsFunc(elements, func(e any) bool { return !value.IsScalar(e) }) {
		inline = true
	}
	inner, brackets, pad := indent, "[]", ""
	if !inline {
		inner += d.look.indent
	}
	var parts []string
	for i, e := range elements {
		parts = append(parts, d.inBrackets(e, like.element(i), inner, inline))
	}
	if m, isMap := v.(map[string]any); isMap {
		brackets, pad = "{}", d.look.pad
		for _, key := range keysLike(m, like) {
			parts = append(parts, d.key(spelt(key, m, like), like.Member(key), true)+d.look.colon+d.inBrackets(m[key], like.Member(key), inner, inline))
		}
	}
	switch {
	case len(parts) == 0:
		return brackets
	case inline:
		return brackets[:1] + pad + strings.Join(parts, d.look.comma) + pad + brackets[1:]
	}
	return brackets[:1] + "\n" + inner + strings.Join(parts, ",\n"+inner) + "\n" + indent + brackets[1:]
}

// afterMark writes a YAML value as it follows a colon, or a dash, whose member
// starts in a column. Text may take several lines only if it ends its last.
func (d *Document) afterMark(v any, like *Node, column int, dash, endsLine bool) string {
	m, isMap := v.(map[string]any)
	elements, _ := v.([]any)
	hasExample := like != nil && len(like.Members) > 0
	if text, isText := v.(string); isText && endsLine {
		if block, ok := d.literal(text, like, column); ok {
			return block
		}
	}
	if value.IsScalar(v) {
		return " " + d.scalar(v, like, false)
	}
	allScalars := !isMap && !slices.ContainsFunc(elements, func(e any) bool { return !value.IsScalar(e) })
	if len(m)+len(elements) == 0 || hasExample && like.flow || !hasExample && allScalars {
		return " " + d.inBrackets(v, like, strings.Repeat(" ", max(column, 0)), true)
	}
	switch {
	case dash:
		column += len("- ")
	case isMap:
		column += d.look.mapIndent
	default:
		column += d.look.listIndent
	}
	var b strings.Builder
	newLine := func() {
		if dash && b.Len() == 0 {
			b.WriteString(" ")
		} else {
			b.WriteString("\n" + strings.Repeat(" ", column))
		}
	}
	for i, e := range elements {
		newLine()
		b.WriteString("-" + d.afterMark(e, like.element(i), column, true, endsLine))
	}
	for _, key := range keysLike(m, like) {
		newLine()
		b.WriteString(d.key(spelt(key, m, like), like.Member(key), false) + ":" + d.afterMark(m[key], like.Member(key), column, false, endsLine))
	}
	return b.String()
}

// literal writes text as lines under a |, if it has several or replaces such lines, and they can hold it.
func (d *Document) literal(text string, like *Node, column int) (string, bool) {
	body, ended := strings.CutSuffix(text, "\n")
	if d.Plain || body == "" || !strings.Contains(text, "\n") && like.style() != '|' || like.style() == '"' ||
		body != strings.TrimSpace(body) || strings.ContainsFunc(body, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) }) {
		return "", false
	}
	header, indent := " |", column+d.look.mapIndent
	if !ended {
		header += "-"
	}
	if like.style() == '|' {
		first := nextLine(d.text, like.start)
		indent = max(column+len(d.indentAt(first))-like.column(), column+1)
		if _, comment, ok := strings.Cut(d.text[like.start:lineEnd(d.text, like.start)], " "); ok {
			header += " " + comment
		}
	}
	var b strings.Builder
	b.WriteString(header)
	for line := range strings.SplitSeq(body, "\n") {
		if b.WriteString("\n"); line != "" {
			b.WriteString(strings.Repeat(" ", indent) + line)
		}
	}
	return b.String(), true
}
