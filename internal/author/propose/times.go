package propose

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

var (
	// wholeYear matches a date that shows its year, and is more than digits.
	wholeYear = regexp.MustCompile(`^\d{4}\D|\D\d{4}([ ,T.]|$)`)
	// plainLength matches a length of time that cannot be metres or dice.
	plainLength = regexp.MustCompile(`\d ?(h|s|ms|us|ns|min|sec)|:\d\d:|^PT`)
	lengthWords = []string{"duration", "time", "cooldown", "cd", "delay", "interval", "lifetime", "timeout", "period", "ttl", "lasts"}
)

// each visits a shape and all those inside it. Lists have the name of their field.
func (s *shape) each(path, name string, visit func(s *shape, path, name string)) {
	if visit(s, path, name); s.elem != nil {
		s.elem.each(path+"[]", name, visit)
	}
	for _, key := range slices.Sorted(maps.Keys(s.members)) {
		s.members[key].each(value.JoinKey(path, key), key, visit)
	}
}

// chooseTimes finds the fields that hold dates, moments or lengths of time, and the order of each table's dates.
func (p *proposer) chooseTimes() {
	for _, t := range p.tables {
		var dates []string
		eachText := func(visit func(s *shape, path, name string)) {
			for _, k := range t.kinds {
				k.shape.each("", "", func(s *shape, path, name string) {
					if s.scalar() == "string" && len(s.distinct) > 0 {
						visit(s, path, name)
					}
				})
			}
		}
		eachText(func(s *shape, _, _ string) {
			if s.dateType(source.DayFirst) != "" || s.dateType(source.MonthFirst) != "" {
				dates = slices.AppendSeq(dates, maps.Keys(s.distinct))
			}
		})
		t.opts.DateOrder = source.SettledOrder(dates)
		eachText(func(s *shape, path, name string) {
			if s.time = s.dateType(t.opts.DateOrder); s.time == "" && s.isDuration(name) {
				s.time = "duration"
			}
			if s.time == "" && s.dateType(source.DayFirst) != "" && s.dateType(source.MonthFirst) != "" {
				p.notef("Left %s of %s as text, since its dates may have the day or the month first: declare it as a date, and give `date_order:` dmy or mdy",
					parse.Quote(path), p.relative(t.files[0]))
			}
			p.hasMoments = p.hasMoments || s.time == "datetime"
		})
	}
}

// dateType returns date or datetime if all the texts are such in an order, which may be "", and else "".
func (s *shape) dateType(order source.DateOrder) string {
	for text := range s.distinct {
		if !wholeYear.MatchString(text) {
			return ""
		}
	}
	typ := "date"
	for text := range s.distinct {
		yearFirst, ok := source.ReadDate(text, order)
		if _, err := value.ParseDateTime(yearFirst, nil); !ok || err != nil {
			return ""
		}
		if _, err := value.ParseDate(yearFirst); err != nil || strings.Contains(text, ":") {
			typ = "datetime"
		}
	}
	return typ
}

func (s *shape) isDuration(field string) bool {
	isPlain := slices.ContainsFunc(words(field), func(w string) bool { return slices.Contains(lengthWords, singular(w)) })
	for text := range s.distinct {
		if _, err := value.ParseDuration(text); err != nil {
			return false
		}
		isPlain = isPlain || plainLength.MatchString(text)
	}
	return isPlain
}
