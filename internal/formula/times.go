package formula

import (
	"cmp"
	"fmt"
	"math/big"
	"time"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// Times are text in their stored spelling. A date has no zone until it meets a datetime,
// and so has a date plus a duration, which is spelt with its time of day.
const dayAndTime = "2006-01-02T15:04:05.999999999"

func isTime(t *schema.Type) bool {
	return t != nil && (t.Format == schema.DateTime || t.Format == schema.Date)
}

func isDuration(t *schema.Type) bool { return t != nil && t.Format == schema.Duration }

func durationType() *schema.Type { return &schema.Type{Base: schema.String, Format: schema.Duration} }

func formatTime(t *schema.Type, at time.Time) string {
	switch {
	case t.Format == schema.DateTime:
		return value.FormatDateTime(at)
	case at.Equal(at.Truncate(24 * time.Hour)):
		return at.Format(time.DateOnly)
	}
	return at.Format(dayAndTime)
}

func spellTime(t *schema.Type, v any) (any, error) {
	text := fmt.Sprint(v)
	stored, err := t.Spell(text)
	if _, dayErr := time.Parse(time.DateOnly, text); err != nil && dayErr == nil && t.Format == schema.DateTime {
		return startOfOddDay(t, text)
	} else if err != nil && t.Format == schema.Date {
		var at time.Time
		at, err = value.ParseDateTime(text, nil)
		stored = formatTime(t, at)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a %s: %w", value.Describe(v), t.Format, err)
	}
	return stored, nil
}

// startOfOddDay is for a day whose midnight the clocks skip or show twice. It starts an hour after 23:00.
func startOfOddDay(t *schema.Type, day string) (any, error) {
	start, _ := time.Parse(time.DateOnly, day)
	eve, err := t.Spell(start.Add(-time.Hour).Format(dayAndTime))
	if err != nil {
		return nil, fmt.Errorf("the start of %s: %w", day, err)
	}
	at, err := time.Parse(time.RFC3339, eve)
	return value.FormatDateTime(at.Add(time.Hour)), err
}

func (f *frame) moment(v any) time.Time {
	text := f.text(v)
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		if at, err = value.ParseDateTime(text, nil); err != nil {
			f.failf("%s is not a time: %w", value.Describe(v), err)
		}
	}
	return at
}

func (f *frame) duration(v any) time.Duration {
	length, err := time.ParseDuration(f.text(v))
	if err != nil {
		f.failf("%s is not a duration", value.Describe(v))
	}
	return length
}

// An orderFunc compares two values, neither of them nil.
type orderFunc func(f *frame, a, b any) int

// orderOf returns how values compare that are spelt as those of t, which may be nil.
func orderOf(t *schema.Type) orderFunc {
	switch {
	case isTime(t):
		return func(f *frame, a, b any) int { return f.moment(a).Compare(f.moment(b)) }
	case isDuration(t):
		return func(f *frame, a, b any) int { return cmp.Compare(f.duration(a), f.duration(b)) }
	}
	return (*frame).order
}

// length returns a number of nanoseconds as a duration, to the nearest.
func (f *frame) length(ns *big.Rat) any {
	n, _ := new(big.Int).SetString(ns.FloatString(0), 10)
	if n.BitLen() > 63 {
		return f.failf("the duration would be over the limit of 292 years")
	}
	return value.FormatDuration(time.Duration(n.Int64()))
}

func (f *frame) nanoseconds(v any) *big.Rat { return new(big.Rat).SetInt64(int64(f.duration(v))) }

// factor returns a number as it is written, so that an hour times 0.1 is six minutes.
func (f *frame) factor(v any) *big.Rat {
	if _, ok := toFloat(v); ok {
		if n, ok := new(big.Rat).SetString(fmt.Sprint(v)); ok {
			return n
		}
	}
	f.failf("expected a number, not %s", value.Describe(v))
	return big.NewRat(1, 1)
}

// quotient is a divided by b, which it may change.
func (f *frame) quotient(a, b *big.Rat) *big.Rat {
	if b.Sign() == 0 {
		f.failf("a duration is divided by zero")
		return b
	}
	return b.Quo(a, b)
}

func (f *frame) addDurations(op string, a, b any) any {
	x, y := f.nanoseconds(a), f.nanoseconds(b)
	if op == "-" {
		y.Neg(y)
	}
	return f.length(x.Add(x, y))
}

// meansTime reports whether an operand is a time, or literal text that can only be one.
func meansTime(o operand) bool {
	if text, ok := o.literal.(string); ok {
		_, err := value.ParseDateTime(text, nil)
		return err == nil
	}
	return isTime(o.typ)
}

// timeTypeOf returns the type of an operand that means a time. Text with no offset has no zone, as a date has none.
func timeTypeOf(o operand) *schema.Type {
	if o.typ != nil {
		return o.typ
	}
	text, _ := o.literal.(string)
	here, _ := value.ParseDateTime(text, nil)
	there, _ := value.ParseDateTime(text, func() (*time.Location, error) { return time.FixedZone("", 1), nil })
	if here.Equal(there) {
		return &schema.Type{Base: schema.String, Format: schema.DateTime}
	}
	return &schema.Type{Base: schema.String, Format: schema.Date}
}

// timeArithmetic compiles an operation of which a side is a time or a duration.
func (c *compiler) timeArithmetic(op string, left, right operand) operand {
	lengths := durationType()
	result := func(t *schema.Type, compute func(f *frame, a, b any) any) operand {
		return operand{typing: typing{typ: t}, eval: func(f *frame) any {
			a, b := left.eval(f), right.eval(f)
			if a == nil || b == nil || !f.spend(1) {
				return nil
			}
			return compute(f, a, b)
		}}
	}
	if op == "+" && meansTime(right) || op == "*" && isDuration(right.typ) {
		left, right = right, left
	}
	_, rightIsText := right.literal.(string)
	switch {
	case op == "-" && meansTime(left) && meansTime(right):
		c.alike(&left, &right)
		return result(lengths, func(f *frame, a, b any) any {
			x, y := f.moment(a), f.moment(b)
			ns := big.NewRat(x.Unix()-y.Unix(), 1)
			ns.Mul(ns, big.NewRat(int64(time.Second), 1))
			return f.length(ns.Add(ns, big.NewRat(int64(x.Nanosecond()-y.Nanosecond()), 1)))
		})
	case meansTime(right) || meansTime(left) && op != "+" && op != "-":
	case meansTime(left):
		t := timeTypeOf(left)
		left, right = c.as(t, left), c.as(lengths, right)
		return result(t, func(f *frame, a, b any) any {
			by := f.duration(b)
			if op == "-" {
				by = -by
			}
			if at := f.moment(a).Add(by); at.Year() >= 1 && at.Year() <= 9999 {
				return formatTime(t, at)
			}
			return f.failf("%v %s %v lies outside the years 1 to 9999", a, op, b)
		})
	case op == "+" || op == "-":
		left, right = c.as(lengths, left), c.as(lengths, right)
		return result(lengths, func(f *frame, a, b any) any { return f.addDurations(op, a, b) })
	case op == "*" && !isDuration(right.typ):
		return result(lengths, func(f *frame, a, b any) any { return f.length(new(big.Rat).Mul(f.nanoseconds(a), f.factor(b))) })
	case op == "/" && (isDuration(right.typ) || rightIsText):
		left, right = c.as(lengths, left), c.as(lengths, right)
		return result(nil, func(f *frame, a, b any) any {
			ratio, _ := f.quotient(f.nanoseconds(a), f.nanoseconds(b)).Float64()
			return ratio
		})
	case op == "/":
		return result(lengths, func(f *frame, a, b any) any { return f.length(f.quotient(f.nanoseconds(a), f.factor(b))) })
	}
	return c.refuse("%s cannot be used so: subtract two times, add a duration to a time or to another duration, or scale a duration by a number", op)
}
