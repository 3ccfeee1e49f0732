package relative

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

var errTooLarge = errors.New("the result would be too large for a number")

// calculate multiplies or adds. t may be nil, and then an integer stays one.
func calculate(op string, t *schema.Type, old, operand any) (any, error) {
	if t != nil && (t.Format == schema.Duration || op == Add && (t.Format == schema.DateTime || t.Format == schema.Date)) {
		return calculateTime(op, t, old, operand)
	}
	x, y := decimal(old), decimal(operand)
	_, fraction := old.(float64)
	switch {
	case y == nil:
		return nil, fmt.Errorf("%s takes a number, not %s", op, value.Describe(operand))
	case t != nil && t.Base != schema.Int && t.Base != schema.Uint && t.Base != schema.Float:
		return nil, fmt.Errorf("%s is for a number, and the field is declared as %s", op, t)
	case old == nil && op == Multiply:
		return nil, nil
	case old == nil:
		x = new(big.Rat)
		_, fraction = operand.(float64)
	case x == nil:
		return nil, fmt.Errorf("%s is for a number, and the value is %s", op, value.Describe(old))
	case t != nil && t.Base != schema.Float && !x.IsInt(): // rounding would hide it
		return nil, fmt.Errorf("the value to change is %s, and the field takes a whole number: correct that, or the decimal mark that it is read with", value.Describe(old))
	}
	if t != nil {
		fraction = t.Base == schema.Float
	}
	if op == Multiply {
		x.Mul(x, y)
	} else {
		x.Add(x, y)
	}
	if !fraction {
		return rounded(x)
	} else if f, _ := x.Float64(); !math.IsInf(f, 0) {
		return f, nil
	}
	return nil, errTooLarge
}

// decimal returns a number as it was written, so that 0.7 is seven tenths. For anything else it returns nil.
func decimal(v any) *big.Rat {
	switch v := v.(type) {
	case int64:
		return new(big.Rat).SetInt64(v)
	case uint64:
		return new(big.Rat).SetUint64(v)
	case float64:
		x, _ := new(big.Rat).SetString(strconv.FormatFloat(v, 'g', -1, 64))
		return x
	}
	return nil
}

// rounded returns the nearest integer, with halves away from zero.
func rounded(x *big.Rat) (any, error) {
	x.Add(x, big.NewRat(int64(x.Sign()), 2))
	switch n := new(big.Int).Quo(x.Num(), x.Denom()); {
	case n.IsInt64():
		return n.Int64(), nil
	case n.IsUint64():
		return n.Uint64(), nil
	}
	return nil, errTooLarge
}

// calculateTime multiplies a duration, or adds one to a duration or a time.
func calculateTime(op string, t *schema.Type, old, operand any) (any, error) {
	if op == Add {
		text, _ := operand.(string)
		length, err := value.ParseDuration(text)
		if err != nil {
			return nil, fmt.Errorf("add takes a duration here, such as 90s or 2d, not %s", value.Describe(operand))
		}
		if operand = int64(length); t.Format != schema.Duration {
			return later(t, old, length)
		}
	}
	var nanoseconds any
	if old != nil {
		text, _ := old.(string)
		length, err := value.ParseDuration(text)
		if err != nil {
			return nil, fmt.Errorf("%s is no duration", value.Describe(old))
		}
		nanoseconds = int64(length)
	}
	v, err := calculate(op, nil, nanoseconds, operand)
	if n, fits := v.(int64); fits {
		return value.FormatDuration(time.Duration(n)), nil
	} else if v != nil {
		err = errTooLarge
	}
	return nil, err
}

func later(t *schema.Type, old any, by time.Duration) (any, error) {
	const day = 24 * time.Hour
	if t.Format == schema.Date && by%day != 0 {
		return nil, fmt.Errorf("a date moves by whole days, not by %s", value.FormatDuration(by))
	} else if old == nil {
		return nil, nil
	}
	text, _ := old.(string)
	stored, err := t.Spell(text)
	if err != nil {
		return nil, err
	}
	if t.Format == schema.Date {
		at, err := time.Parse(time.DateOnly, stored)
		return at.Add(by).Format(time.DateOnly), err
	}
	at, err := time.Parse(time.RFC3339Nano, stored)
	return value.FormatDateTime(at.Add(by)), err
}
