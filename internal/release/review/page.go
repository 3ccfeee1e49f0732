package review

import (
	"fmt"
	"sort"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/numeral"
)

// limit is in bytes. GitHub refuses a comment of more than 65,536 characters, and a workflow may want to add some.
const limit = 60_000

// A table has rows as lines of Markdown. One with none is only its lead.
type table struct {
	lead, head string
	rows       []string
}

func newTable(lead string, rows [][]string, columns ...string) *table {
	t := &table{lead: lead, head: line(columns) + strings.Repeat("|---", len(columns)) + "|\n"}
	for _, cells := range rows {
		t.rows = append(t.rows, line(cells))
	}
	return t
}

// line escapes pipes, which end a cell even inside a code span.
func line(cells []string) string {
	var b strings.Builder
	for _, cell := range cells {
		b.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	return b.String() + "|\n"
}

// text shows the first row, and then as many as fit into a number of bytes.
func (t *table) text(room int) string {
	if len(t.rows) == 0 {
		return t.lead
	}
	n := 1
	for room -= len(t.rows[0]); n < len(t.rows) && len(t.rows[n]) <= room; n++ {
		room -= len(t.rows[n])
	}
	text := t.lead + t.head + strings.Join(t.rows[:n], "") + "\n"
	if n < len(t.rows) {
		text += fmt.Sprintf("… and %s.\n\n", numeral.Count(len(t.rows)-n, "more row"))
	}
	return text
}

type page []*table

// fit gives each table the same room, so that a long one hides no other.
func (p page) fit(head string) string {
	const cutNote = "This is cut to fit a comment. Without `--format markdown`, the command lists everything.\n"
	const roomForCounts = 100
	text := func(room int) string {
		var b strings.Builder
		for i := 0; i < len(p) && b.Len() <= limit; i++ {
			b.WriteString(p[i].text(room))
		}
		return head + b.String()
	}
	if whole := text(2 * limit); len(whole) <= limit {
		return strings.TrimSuffix(whole, "\n")
	}
	most := limit - len(cutNote)
	if room := sort.Search(limit, func(room int) bool { return len(text(room)) > most }); room > 0 {
		return text(room-1) + cutNote
	}
	shown, tables, rows := head, 0, 0
	for _, t := range p {
		if next := t.text(0); tables == 0 && len(shown)+len(next) <= most-roomForCounts {
			shown += next
		} else if len(t.rows) > 0 {
			tables, rows = tables+1, rows+len(t.rows)
		}
	}
	return fmt.Sprintf("%s… and %s, with %s.\n\n%s", shown, numeral.Count(tables, "more table"), numeral.Count(rows, "row"), cutNote)
}

// bullets lists messages, which may hold users' text, in at most a third of a comment.
func bullets(lead string, messages []string) string {
	const longest = 400
	var b strings.Builder
	for i, message := range messages {
		next := "- " + lead + span(message, longest) + "\n"
		if b.Len()+len(next) > limit/3 {
			fmt.Fprintf(&b, "- … and %s more\n", numeral.Grouped(len(messages)-i))
			break
		}
		b.WriteString(next)
	}
	if b.Len() > 0 {
		b.WriteString("\n")
	}
	return b.String()
}
