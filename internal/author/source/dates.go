package source

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file turns dates that are not written year first into ones that are, which a schema reads.

// A DateOrder says what comes first in a date such as 01/02/2026.
type DateOrder string

// The orders. YearFirst matters only where years have two digits.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

var (
	// numericDate matches 31/01/2024 and the like, and then perhaps a time of day.
	numericDate = regexp.MustCompile(`^(\d\d?)[/.-] ?(\d\d?)[/.-] ?(\d{4}|\d\d)\.?([ ,T].*)?$`)
	// numericDates finds such dates, with long years, among other values.
	numericDates = regexp.MustCompile(`(?:^|[^\d/.-])(\d\d?)[/.-] ?(\d\d?)[/.-] ?\d{4}`)
	// wordyDate matches "31 Jan 2024", "31-Jan-24" and "Wednesday, January 31st, 2024".
	wordyDate = regexp.MustCompile(`^(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?` +
		`(?:(\d\d?)(?:st|nd|rd|th|\.)?[ /-]?([a-z]{3,9})\.?|([a-z]{3,9})\.?[ /-](\d\d?)(?:st|nd|rd|th)?),?[ /-](\d{4}|\d\d)([ ,T].*)?$`)
	plainSpaces = strings.NewReplacer("\u202f", " ", "\u00a0", " ")
	dayCount    = regexp.MustCompile(`^(\d{5})(\.\d+)?$`)
	secondCount = regexp.MustCompile(`^\d{9,10}$`)
)

func isTime(t *schema.Type) bool {
	return t != nil && (t.Format == schema.Date || t.Format == schema.DateTime || t.Format == schema.Duration)
}

// date returns a file's date or datetime in its stored spelling, so that an export
// does not depend on the file's. What a person has just typed keeps its zone.
func (c *converter) date(n *parse.Node, t *schema.Type) any {
	v := c.reordered(n)
	if text, ok := v.(string); ok && c.isFromFile() {
		if stored, err := t.Spell(text); err == nil {
			return stored
		}
	}
	return v
}

func (c *converter) isFromFile() bool { return c.orderAround != nil }

// reordered returns a date year first. Text that is no date at all stays as it is, for the commit to refuse.
func (c *converter) reordered(n *parse.Node) any {
	text := strings.TrimSpace(n.Text)
	if len(text) >= len(time.DateOnly) && text[4] == '-' && allDigits(text[:4]) {
		return text
	}
	text = plainSpaces.Replace(text)
	if m := numericDate.FindStringSubmatch(text); m != nil {
		return c.numericDate(n, m[1], m[2], m[3], m[4])
	}
	if m := wordyDate.FindStringSubmatch(text); m != nil {
		for month := time.January; month <= time.December; month++ {
			if !strings.HasPrefix(strings.ToLower(month.String()), strings.ToLower(m[2]+m[3])) {
				continue
			}
			if len(m[5]) == 2 && c.opts.DateOrder != DayFirst && c.opts.DateOrder != MonthFirst {
				return c.failShortYear(n)
			}
			return c.yearFirst(n, m[5], strconv.Itoa(int(month)), m[1]+m[4], m[6], "")
		}
	}
	if m := dayCount.FindStringSubmatch(text); m != nil && serialDate(m[1]) != "" {
		c.failf(n, "%s is not a date, but may be a spreadsheet's number for %s: format the column as dates, or write the date", text, serialDate(m[1]))
		return nil
	}
	if secondCount.MatchString(text) {
		c.failf(n, "%s is not a date, but may be the Unix time of %s: write the date", text, value.FormatDateTime(time.Unix(wholeNumber(text), 0)))
		return nil
	}
	return text
}

func wholeNumber(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64) // a pattern has matched them
	return n
}

func (c *converter) failShortYear(n *parse.Node) any {
	c.failf(n, "%s does not show which number is the year: write that with four digits%s", parse.Quote(n.Text), c.orSetOrder("dmy, mdy or ymd"))
	return nil
}

// orSetOrder ends advice with the setting, unless the text is from no file.
func (c *converter) orSetOrder(orders string) string {
	return onlyIf(c.isFromFile(), ", or give "+c.opts.setting("date-order")+" "+orders)
}

func (c *converter) numericDate(n *parse.Node, first, second, last, timeOfDay string) any {
	order, how := c.opts.DateOrder, ""
	switch {
	case order == YearFirst && len(last) == 2 && len(first) == 2:
		return c.yearFirst(n, first, second, last, timeOfDay, " with the year first")
	case order == DayFirst || order == MonthFirst:
		how = fmt.Sprintf(" in the order %s, which %s declares", order, c.opts.setting("date-order"))
	case len(last) == 2:
		return c.failShortYear(n)
	case wholeNumber(first) == wholeNumber(second):
	default:
		if order = orderOf(first, second); order == "" {
			order = c.settledOrder(n)
		}
		if order == "" {
			c.failf(n, "%s may be %s %s or %s %s: write the year first%s", parse.Quote(n.Text),
				first, time.Month(wholeNumber(second)), time.Month(wholeNumber(first)), second, c.orSetOrder("dmy or mdy"))
			return nil
		}
	}
	if order == MonthFirst {
		first, second = second, first
	}
	return c.yearFirst(n, last, second, first, timeOfDay, how)
}

// orderOf returns the only order in which the first two numbers of a date can stand, or "".
func orderOf(first, second string) DateOrder {
	switch a, b := wholeNumber(first), wholeNumber(second); {
	case a > 12 || a == 0 || b == 0:
		return DayFirst
	case b > 12:
		return MonthFirst
	}
	return ""
}

// SettledOrder returns the order that the dates in some texts show, or "" if they show none or both.
func SettledOrder(texts []string) (order DateOrder) {
	for _, text := range texts {
		for _, m := range numericDates.FindAllStringSubmatch(text, -1) {
			shown := orderOf(m[1], m[2])
			if order = cmp.Or(order, shown); shown != "" && shown != order {
				return ""
			}
		}
	}
	return order
}

// settledOrder returns the order of the dates in a node's column or, in a document, its field.
func (c *converter) settledOrder(n *parse.Node) DateOrder {
	if !c.isFromFile() {
		return ""
	}
	return c.orderAround(n)
}

func (c *converter) yearFirst(n *parse.Node, year, month, day, timeOfDay, how string) any {
	y := wholeNumber(year)
	if len(year) == 2 { // as in POSIX and Go
		if y += 1900; y < 1969 {
			y += 100
		}
	}
	text := fmt.Sprintf("%04d-%02d-%02d", y, wholeNumber(month), wholeNumber(day))
	if _, err := value.ParseDate(text); err != nil {
		c.failf(n, "%s is not a date%s: %v", parse.Quote(n.Text), how, err)
		return nil
	}
	return text + timeOfDay
}

// columnOrder is the table's orderAround.
func (t *tableReader) columnOrder(n *parse.Node) DateOrder {
	col := &t.columns[n.Column]
	if col.order == nil {
		var texts []string
		for row := range t.dataRows(false) {
			texts = append(texts, row.Cell(int(n.Column)).Text)
		}
		order := SettledOrder(texts)
		col.order = &order
	}
	t.remember("date order", string(*col.order)) // this row's record depends on other rows
	return *col.order
}

// fieldOrders returns the orderAround of a document.
func (c *converter) fieldOrders(d *document) func(*parse.Node) DateOrder {
	known := map[string]DateOrder{}
	return func(*parse.Node) DateOrder {
		field := withoutIndexes(c.path)
		if _, ok := known[field]; !ok {
			path := c.path
			if d.in.Native {
				path = append(value.Path{{Key: "fields", Index: -1}}, path...)
			}
			known[field] = SettledOrder(appendTexts(nil, d.records, path))
		}
		return known[field]
	}
}

// appendTexts adds the scalars that the keys of a path lead to from some nodes, in every element of a list.
func appendTexts(texts []string, nodes []parse.Node, path value.Path) []string {
	for len(path) > 0 && path[0].Index >= 0 {
		path = path[1:]
	}
	for i := range nodes {
		switch n := &nodes[i]; {
		case n.IsScalar():
			texts = append(texts, n.Text)
		case n.Kind == parse.List:
			texts = appendTexts(texts, n.Items(), path)
		case len(path) > 0:
			if inner := child(n.Items(), path[0].Key); inner != nil {
				texts = appendTexts(texts, []parse.Node{*inner}, path[1:])
			}
		}
	}
	return texts
}
