package recalc

import (
	"regexp"
	"strconv"
	"strings"
)

// A criterion is a range with a test such as ">5" or "sword*".
type criterion struct {
	area
	op   string
	than value
}

// A question is a call of SUMIFS or the like, with its arguments worked out.
type question struct {
	name     string
	of       area
	criteria [4]criterion
}

var (
	criterionParts = regexp.MustCompile(`(?s)^(<=|>=|<>|<|>|=|)(.*)$`)
	decimalNumber  = regexp.MustCompile(`^-?\d{1,15}(?:\.\d+)?$`)
)

func criterionOf(a area, v value) criterion {
	c := criterion{a, "=", v}
	agreed(v.kind != blank, "a blank criterion")
	if v.kind != text {
		return c
	}
	parts := criterionParts.FindStringSubmatch(v.text)
	if c.than.text = parts[2]; parts[1] != "" {
		c.op = parts[1]
	}
	if decimalNumber.MatchString(c.than.text) {
		n, _ := strconv.ParseFloat(c.than.text, 64) // it has matched
		c.than = numberOf(n)
		return c
	}
	agreed((c.op == "=" || c.op == "<>") && c.than.text != "" && c.than.text[0] != '#' && !strings.Contains(c.than.text, "~") && !mayBeNumber(c.than.text), "this criterion")
	return c
}

func (c criterion) wild() bool { return strings.ContainsAny(c.than.text, wildcards) }

func (c criterion) test() func(value) bool {
	same := func(v value) bool { return v.kind == c.than.kind && equal(v, c.than) }
	if c.wild() {
		c.sheet.book.job.spend(stepsPerLibraryCall)
		pattern, err := regexp.Compile("(?is)^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(c.than.text)) + "$")
		agreed(err == nil, "this criterion")
		same = func(v value) bool {
			agreed(v.text != "" && v.kind == text || v.kind == blank && !pattern.MatchString(""), "wildcards among what is not text")
			c.sheet.book.job.spend(len(v.text) * len(c.than.text))
			return v.kind == text && pattern.MatchString(v.text)
		}
	}
	if c.op == "=" || c.op == "<>" {
		return func(v value) bool { return same(v) == (c.op == "=") }
	}
	return func(v value) bool { return v.kind == number && holds(c.op, v, c.than) }
}

// conditional has the functions of the values that meet criteria.
func (c call) conditional() (value, bool) {
	var q question
	first, last := 1, len(c.args) // the arguments that are criteria
	switch c.name {
	case "COUNTIF", "COUNTIFS":
		first = 0
	case "SUMIF", "AVERAGEIF":
		c.takes(2, 3)
		first, last = 0, 2
	case "SUMIFS", "AVERAGEIFS", "MAXIFS", "MINIFS":
	default:
		return value{}, false
	}
	count := (last - first) / 2
	if count == 0 || count > len(q.criteria) || (last-first)%2 != 0 {
		c.takes(1, 0)
	}
	q.name, _, _ = strings.Cut(c.name, "IF")
	if q.of = c.area(0); last < len(c.args) {
		q.of = c.area(last).sized(q.of.width(), q.of.height())
	}
	for i := range count {
		a, v := c.area(first+2*i), c.caught(first+2*i+1)
		agreed(a == a.sized(q.of.width(), q.of.height()), "ranges of different sizes")
		agreed(v.kind != failure, "an error as a criterion")
		q.criteria[i] = criterionOf(a, v)
	}
	b := c.sheet.book
	if v, ok := b.answers[q]; ok {
		return v, true
	}
	return remember(&b.answers, q, try(func() value { return q.answer(q.criteria[:count]) })), true
}

func (q question) answer(criteria []criterion) value {
	// Only the cells that one criterion lets through are tested, and an index finds the equal ones.
	var offsets []int
	narrowed := false
	tests := make([]func(value) bool, len(criteria))
	for i, c := range criteria {
		x := c.index()
		x.checkKinds(c.than)
		agreed(c.than.kind != number || !x.numberLike || c.op != "=" && c.op != "<>", "whether a number matches text that looks like it")
		agreed(x.kinds[failure] == 0, "criteria for cells with errors")
		tests[i] = c.test()
		if found := x.at[c.than.key()]; c.op == "=" && !c.wild() && (!narrowed || len(found) < len(offsets)) {
			offsets, narrowed = found, true
		}
	}
	// Where all the ranges are blank, either every cell counts or none does.
	blanks := 0
	if !narrowed {
		seen, takeBlank := map[int]bool{}, true
		for i, c := range criteria {
			takeBlank = takeBlank && tests[i](value{})
			for _, e := range c.index().entries {
				if q.of.sheet.book.job.spend(stepsPerToken); !seen[e.offset] {
					offsets, seen[e.offset] = append(offsets, e.offset), true
				}
			}
		}
		if takeBlank && q.name == "COUNT" {
			blanks = q.of.width()*q.of.height() - len(offsets)
		} else if takeBlank {
			for col, c := range q.of.cells() {
				if offset := col - q.of.left + c.row - q.of.top; !seen[offset] {
					offsets = append(offsets, offset)
				}
			}
		}
	}
	q.of.sheet.book.job.spend(len(offsets) * len(criteria) * stepsPerToken)
	t := totals{numbers: blanks}
	for _, offset := range offsets {
		met := true
		for i, c := range criteria {
			met = met && tests[i](c.along(offset).first())
		}
		if met && q.name == "COUNT" {
			t.numbers++
		} else if met {
			t.add(q.of.along(offset).first())
		}
	}
	return t.result(q.name)
}
