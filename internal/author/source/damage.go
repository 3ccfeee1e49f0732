package source

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// This file finds values that a spreadsheet program or an editor changed
// without asking. What was typed is lost, so all that can be done is to say so.

var (
	// shortened matches a number of twelve digits or more as Excel saves it to CSV.
	shortened = regexp.MustCompile(`^\d[.,]\d{4,5}E\+(1[1-9]|[2-9]\d)$`)
	// dayAndMonth matches what Excel saves to CSV after it took 1-2 or 3/4 for a date.
	dayAndMonth = regexp.MustCompile(`^\d\d?-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)$`)
	// dateColumn matches names such as release_date, startDate and created_at.
	dateColumn = regexp.MustCompile(`(?i:(^|[^a-z])(date|datum|added|created|updated|released|expires|expiry)($|[^a-z])|[_ ]at$)|[a-z](Date|At$)|^date[A-Z]|日期|日付`)
)

const shortenedAdvice = "is how a spreadsheet shortens a long number, whose other digits are lost: format the column as text and enter it again, or end its name with :string"

func isShortened(n *parse.Node) bool {
	return n.Kind == parse.Plain && len(n.Text) > 9 && n.Text[len(n.Text)-3] == '+' && shortened.MatchString(n.Text)
}

// lostDigits reports whether a table's cell shows a long number that a spreadsheet has cut short. A
// workbook keeps 15 digits and fills up with zeros, so a number that is round anyway is taken as meant.
func lostDigits(n *parse.Node) bool {
	const kept, round = 15, 10
	if n.Kind != parse.Number || len(n.Text) <= kept {
		return isShortened(n)
	}
	digits, exponent, _ := strings.Cut(strings.TrimPrefix(n.Text, "-"), "e+")
	if exponent != "" {
		digits = strings.Replace(digits, ".", "", 1)
	}
	own := len(strings.TrimRight(digits, "0"))
	return allDigits(digits) && (exponent != "" || len(digits) > kept) && round < own && own <= kept
}

// warnOfErrorShape warns, once for a column, of text that may be an error in a language or from a version that is not known.
func (t *tableReader) warnOfErrorShape(n parse.Node) {
	if col := &t.columns[n.Column]; !col.suspect && col.typ != stringType && !parse.IsErrorText(n.Text) {
		col.suspect, t.out.Warnings = true, append(t.out.Warnings, t.problem(&n,
			`%s looks like a spreadsheet's error, and was read as text: mend the cell, give %s %[1]s to take it as blank, or head the column "%[3]s:string"`,
			parse.Quote(n.Text), t.opts.setting("null"), col.name))
	}
}

// serialDate returns the day from 2000 to 2049 that a spreadsheet counts as this number, or "".
func serialDate(text string) string {
	const first, last = 36526, 54788
	days, err := strconv.Atoi(text)
	if err != nil || days < first || days > last {
		return ""
	}
	return time.Date(1899, 12, 30+days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// warnOfDamage looks at a cell of a column whose header names no type, and warns once for the column.
func (t *tableReader) warnOfDamage(n *parse.Node, col *column, declared *schema.Type) {
	if isTime(declared) {
		return
	}
	isText := declared != nil && declared.Base == schema.String
	var warning string
	switch {
	case col.damaged:
	case lostDigits(n) && (n.Kind == parse.Plain || declared == nil || declared.Base != schema.Float):
		warning = parse.Quote(n.Text) + " " + shortenedAdvice
	case col.dated && (isText || untyped(declared)) && serialDate(n.Text) != "":
		warning = fmt.Sprintf(`%s may be a spreadsheet's number for %s: format the column as dates, or head it "%s:int"`, n.Text, serialDate(n.Text), col.name)
	case n.Kind == parse.String && col.fewDates, len(n.Text) <= len("02-Jan") && strings.Contains(n.Text, "-") && dayAndMonth.MatchString(n.Text):
		warning = parse.Quote(n.Text) + " is a date, which a spreadsheet also makes of text such as 1-2: if it is not meant, format the column as text and enter it again"
	case isText && n.Text[0] <= '9' && localDate.MatchString(n.Text):
		warning = fmt.Sprintf(`%s, or head the column "%s:string"`, dateAdvice(n.Text), col.name)
	}
	if warning != "" {
		col.damaged, t.out.Warnings = true, append(t.out.Warnings, t.problem(n, "%s", warning))
	}
}

func lineAt(text string, offset int) int { return 1 + parse.CountLines(text[:offset]) }

// warnOfGarbling finds Latin, Cyrillic or punctuation in UTF-8 that was opened as Windows-1252 and saved again.
func (r *reader) warnOfGarbling(file, text string) {
	for _, lead := range []string{"Ã", "Ð", "â€"} {
		for from := 0; ; {
			i := strings.Index(text[from:], lead)
			if i < 0 {
				break
			}
			start := from + i
			from = start + len(lead)
			next, size := utf8.DecodeRuneInString(text[from:])
			// Portuguese has words such as MAÇÃ, which a quote or a space may follow.
			if next < utf8.RuneSelf || lead != "â€" && strings.ContainsRune("\u00a0»”’…™®—–", next) {
				continue
			}
			garbled := text[start : from+size]
			if meant, err := charmap.Windows1252.NewEncoder().String(garbled); err == nil && utf8.ValidString(meant) {
				r.warnf(Place{File: file, Line: lineAt(text, start)}, "%q looks like %q garbled by a program that did not open the file as UTF-8: mend the text", garbled, meant)
				return
			}
		}
	}
}

var bareColour = regexp.MustCompile(`^[\w -]+: +(#(?:[0-9a-fA-F]{3}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8}))\s*$`)

// warnOfColours finds YAML such as "tint: #ff8800", which has no value.
func (r *reader) warnOfColours(file, text string) {
	number, warnings := 0, 0
	for line := range strings.Lines(text) {
		if number++; !strings.Contains(line, " #") {
			continue
		}
		if m := bareColour.FindStringSubmatch(line); m != nil {
			r.warnf(Place{File: file, Line: number}, "YAML takes %s for a comment, which leaves no value: put it in quotes", m[1])
			if warnings++; warnings == warningsPerColumn {
				return
			}
		}
	}
}
