package writeback

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file spells times and choices as another cell of their column, like, does.

// spell returns text as a value of a type, which may be nil.
func (t *table) spell(text string, typ *schema.Type, like string) string {
	switch {
	case typ == nil || t.plain || like == "":
	case typ.Base == schema.Enum:
		return choiceLike(text, typ, like)
	case typ.Format == schema.Duration:
		return lengthLike(text, like)
	case typ.Format == schema.Date || typ.Format == schema.DateTime:
		if stored, err := typ.Spell(text); err == nil {
			return cmp.Or(t.dateLike(stored, like), text)
		}
	}
	return text
}

// choiceLike gives an enum's value by its number, or by another spelling, if like does.
func choiceLike(text string, typ *schema.Type, like string) string {
	declared, known := typ.Choice(text)
	example, ok := typ.Choice(like)
	if !known || !ok || strings.EqualFold(like, example) {
		return text
	}
	if nth := slices.IndexFunc(typ.Also[example], func(also string) bool { return strings.EqualFold(also, like) }); nth >= 0 && nth < len(typ.Also[declared]) {
		return typ.Also[declared][nth]
	} else if nth < 0 && typ.Numbers != nil {
		return strconv.FormatInt(typ.Numbers[slices.Index(typ.Values, declared)], 10)
	}
	return text
}

var clockLength = regexp.MustCompile(`^(\d+):\d\d:\d\d`)

func lengthLike(text, like string) string {
	length, err := value.ParseDuration(text)
	m := clockLength.FindStringSubmatch(like)
	if err != nil || m == nil || length < 0 || length%time.Second != 0 {
		return text
	}
	seconds := int64(length / time.Second)
	return fmt.Sprintf("%0*d:%02d:%02d", 1+strings.Count(m[1][:1], "0")*(len(m[1])-1), seconds/3600, seconds/60%60, seconds%60)
}

// The layouts that a date can be written back in. Of two that fit an example, the first counts.
var (
	dayLayouts = []string{
		"2006-01-02", "2006-1-2", "2006/01/02", "2006/1/2", "2006.01.02", "2006.1.2", "2006年1月2日", "2006年01月02日", "20060102",
		"2 Jan 2006", "02 Jan 2006", "2-Jan-2006", "02-Jan-2006", "Jan 2, 2006", "2 January 2006", "January 2, 2006",
	}
	orderedLayouts = map[source.DateOrder][]string{
		source.DayFirst:   {"02/01/2006", "2/1/2006", "02.01.2006", "2.1.2006", "02-01-2006", "2-1-2006", "02/01/06", "2/1/06", "02.01.06", "2-Jan-06", "02-Jan-06"},
		source.MonthFirst: {"01/02/2006", "1/2/2006", "01.02.2006", "01-02-2006", "1-2-2006", "01/02/06", "1/2/06", "2-Jan-06", "02-Jan-06"},
	}
	clockLayouts = []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05", "T15:04:05Z07:00", " 15:04:05Z07:00", " 3:04 PM", " 3:04:05 PM"}
)

// dateLike returns a stored date or datetime in the layout and the zone of like, or "".
func (t *table) dateLike(stored, like string) string {
	zone := time.UTC
	if s := t.opts.Schema; s != nil && s.TimeZone() != "" && len(stored) > len(time.DateOnly) {
		zone, _ = value.LoadZone(s.TimeZone()) // the schema has checked it
	}
	moment, err := value.ParseDateTime(stored, nil)
	if err != nil || zone == nil {
		return ""
	}
	for _, day := range slices.Concat(dayLayouts, orderedLayouts[cmp.Or(t.opts.DateOrder, t.dateOrder)]) {
		for i, clock := range clockLayouts {
			example, err := time.ParseInLocation(day+clock, like, zone)
			if err != nil || !strings.HasPrefix(like, example.Format(day)) {
				continue
			}
			// The value may need more of a time of day than the example has.
			for _, longer := range clockLayouts[i:] {
				text := moment.In(example.Location()).Format(day + longer)
				if back, err := time.ParseInLocation(day+longer, text, zone); err == nil && back.Equal(moment) {
					return text
				}
			}
		}
	}
	return ""
}

// orderIn returns the order of the dates in a column, as far as they show it.
func (t *table) orderIn(col int) source.DateOrder {
	order, known := t.orders[col]
	if !known {
		var texts []string
		for row := range t.Parsed.Rows() {
			if row.Number > t.End {
				texts = append(texts, row.Cell(col).Text)
			}
		}
		if t.orders == nil {
			t.orders = map[int]source.DateOrder{}
		}
		order = source.SettledOrder(texts)
		t.orders[col] = order
	}
	return order
}

// holdsDates reports whether a value of a type is a date, or has one just inside it.
func holdsDates(t *schema.Type) bool {
	isDate := func(t *schema.Type) bool { return t != nil && (t.Format == schema.Date || t.Format == schema.DateTime) }
	return t != nil && (isDate(t) || isDate(t.Elem) || slices.ContainsFunc(t.Fields, func(f *schema.Field) bool { return isDate(f.Type) }))
}
