package export

import (
	"bufio"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/source"
	"github.com/itemreg/itemreg/internal/source/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// writeDocument lays out each record's native JSON, so that all three formats
// have its keys, their order and its numbers from one place.
func writeDocument(w *bufio.Writer, format source.Format, header []byte, defs definitions) error {
	var buf []byte
	records := 0
	write := func(record []byte) error {
		nodes, err := parse.JSON("", string(record))
		if err != nil {
			return err
		}
		switch buf = buf[:0]; {
		case format == source.YAML:
			buf = appendYAML(append(buf, '-'), &nodes[0], 1, true)
		case format == source.JSONLines:
			buf = append(appendJSON(buf, &nodes[0], -1), '\n')
		case records == 0:
			buf = appendJSON(append(buf, "[\n  "...), &nodes[0], 1)
		default:
			buf = appendJSON(append(buf, ",\n  "...), &nodes[0], 1)
		}
		records++
		_, err = w.Write(buf)
		return err
	}
	if header != nil {
		if err := write(header); err != nil {
			return err
		}
	}
	for def := range defs {
		record, err := def.MarshalJSON()
		if err == nil {
			err = write(record)
		}
		if err != nil {
			return fmt.Errorf("item %q: %w", def.Name, err)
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
func appendJSON(b []byte, n *parse.Node, level int) []byte {
	if n.Kind == parse.String {
		return appendQuoted(b, n.Text)
	} else if n.IsScalar() {
		return append(b, n.Text...)
	}
	brackets, colon, inner := "[]", ":", level
	if n.Kind == parse.Map {
		brackets = "{}"
	}
	if level >= 0 {
		colon, inner = ": ", level+1
	}
	b = append(b, brackets[0])
	items := n.Items()
	for i := range items {
		if i > 0 {
			b = append(b, ',')
		}
		if level >= 0 {
			b = appendIndent(append(b, '\n'), inner)
		}
		if n.Kind == parse.Map {
			b = append(appendQuoted(b, items[i].Key), colon...)
		}
		b = appendJSON(b, &items[i], inner)
	}
	if level >= 0 && len(items) > 0 {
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

func appendQuoted(b []byte, s string) []byte { return append(b, jsonText(s)...) }

// appendYAML appends a value after its "key:" or, if afterDash, its "-", and ends the line.
func appendYAML(b []byte, n *parse.Node, level int, afterDash bool) []byte {
	items := n.Items()
	switch {
	case n.Kind == parse.String:
		return appendYAMLText(append(b, ' '), n.Text, level)
	case n.Kind == parse.Number && strings.Contains(n.Text, "e") && !strings.Contains(n.Text, "."):
		return append(b, " "+strings.Replace(n.Text, "e", ".0e", 1)+"\n"...) // YAML 1.1 wants the point
	case len(items) == 0:
		return append(appendJSON(append(b, ' '), n, -1), '\n')
	case !afterDash:
		b = append(b, '\n')
	}
	for i := range items {
		if i == 0 && afterDash {
			b = append(b, ' ')
		} else {
			b = appendIndent(b, level)
		}
		if n.Kind == parse.List {
			b = append(b, '-')
		} else {
			b = appendYAMLKey(b, items[i].Key, level)
		}
		b = appendYAML(b, &items[i], level+1, n.Kind == parse.List)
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
