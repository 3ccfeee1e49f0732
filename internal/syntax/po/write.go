package po

import (
	"fmt"
	"strings"
)

func render(e *Entry) string {
	return renderComments("#.", e.Notes) + renderComments("#:", e.References) + renderMarks(e) + renderContext(e) +
		renderString("", "msgid", e.Source) + renderString("", "msgstr", e.Text)
}

func renderComments(mark string, comments []string) string {
	var b strings.Builder
	for _, comment := range comments {
		for line := range strings.FieldsFuncSeq(comment, func(r rune) bool { return r < ' ' && r != '\t' }) {
			// To gettext a backslash at the end joins the next line to the comment.
			if strings.HasSuffix(line, `\`) {
				line += " "
			}
			b.WriteString(mark + " " + line + "\n")
		}
	}
	return b.String()
}

func renderMarks(e *Entry) string {
	text := renderComments("#,", []string{strings.Join(e.Flags, ", ")})
	if e.PreviousSource != "" {
		text += renderString("#| ", "msgid", e.PreviousSource)
	}
	return text
}

func renderContext(e *Entry) string {
	if e.Context == "" {
		return ""
	}
	return renderString("", "msgctxt", e.Context)
}

// renderString breaks a string only after its own line breaks, so that a change of one word changes one line.
func renderString(prefix, keyword, s string) string {
	if !strings.Contains(strings.TrimSuffix(s, "\n"), "\n") {
		return prefix + keyword + " " + quote(s) + "\n"
	}
	var b strings.Builder
	b.WriteString(prefix + keyword + " \"\"\n")
	for line := range strings.Lines(s) {
		b.WriteString(prefix + quote(line) + "\n")
	}
	return b.String()
}

// The letters that may follow a backslash, and what each stands for.
const (
	escapeLetters = `ntrabfv"\`
	escaped       = "\n\t\r\a\b\f\v\"\\"
)

func quote(s string) string {
	b := []byte{'"'}
	for _, c := range []byte(s) {
		if i := strings.IndexByte(escaped, c); i >= 0 {
			b = append(b, '\\', escapeLetters[i])
		} else if c < ' ' {
			b = fmt.Appendf(b, `\%03o`, c)
		} else {
			b = append(b, c)
		}
	}
	return string(append(b, '"'))
}
