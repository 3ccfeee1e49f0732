package formula

import (
	"cmp"
	"math"
	"math/big"

	"github.com/itemreg/itemreg/internal/value"
)

// toBig returns an integer value as a big.Int, and nil for any other.
func toBig(v any) *big.Int {
	switch v := v.(type) {
	case int64:
		return big.NewInt(v)
	case uint64:
		return new(big.Int).SetUint64(v)
	}
	return nil
}

// fromBig returns n as a value, or nil if it doesn't fit.
func fromBig(n *big.Int) any {
	switch {
	case n.IsInt64():
		return n.Int64()
	case n.IsUint64():
		return n.Uint64()
	}
	return nil
}

func toFloat(v any) (float64, bool) {
	switch v := v.(type) {
	case int64:
		return float64(v), true
	case uint64:
		return float64(v), true
	}
	f, ok := v.(float64)
	return f, ok && !math.IsNaN(f)
}

// compareNumbers orders two numbers exactly, whatever their types.
func compareNumbers(a, b any) (order int, ok bool) {
	x, okA := toFloat(a)
	y, okB := toFloat(b)
	if !okA || !okB || x != y || math.Abs(x) < 1<<53 {
		return cmp.Compare(x, y), okA && okB
	}
	exact := func(v any) *big.Float {
		if n := toBig(v); n != nil {
			return new(big.Float).SetInt(n)
		}
		return big.NewFloat(x)
	}
	return exact(a).Cmp(exact(b)), true
}

func (f *frame) arithmetic(op string, a, b any) any {
	if a == nil || b == nil || !f.spend(1) {
		return nil
	}
	s, isText := a.(string)
	if t, ok := b.(string); ok && isText && op == "+" {
		if !f.weigh(a) || !f.weigh(b) {
			return nil
		}
		return s + t
	}
	x, okA := toFloat(a)
	y, okB := toFloat(b)
	_, floatA := a.(float64)
	_, floatB := b.(float64)
	var result any
	fault := "overflows: the result does not fit 64 bits"
	switch {
	case !okA || !okB:
		fault = "can't be computed: both must be numbers"
	case y == 0 && (op == "/" || op == "%"):
		fault = "divides by zero"
	case floatA || floatB || op == "/" || y < 0 && (op == "**" || op == "^"):
		result, fault = floatResult(op, x, y), "has no finite result"
		if f.next != nil && result != nil {
			if exact, ok := onPaper(op, x, y); ok && !math.IsInf(exact, 0) {
				result = exact
			}
		}
	default:
		result = integerResult(op, toBig(a), toBig(b))
	}
	if result == nil {
		return f.failf("%s %s %s %s", value.Describe(a), op, value.Describe(b), fault)
	}
	return result
}

func floatResult(op string, x, y float64) any {
	switch op {
	case "+":
		x += y
	case "-":
		x -= y
	case "*":
		x *= y
	case "/":
		x /= y
	case "%":
		x = math.Mod(x, y)
	default:
		x = math.Pow(x, y)
	}
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return nil
	}
	return x
}

func integerResult(op string, x, y *big.Int) any {
	switch op {
	case "+":
		x.Add(x, y)
	case "-":
		x.Sub(x, y)
	case "*":
		x.Mul(x, y)
	case "%":
		x.Rem(x, y)
	default:
		if x.BitLen() > 1 && y.Cmp(big.NewInt(64)) > 0 {
			return nil
		}
		x.Exp(x, y, nil)
	}
	return fromBig(x)
}

// rounded returns a number as an integer, rounding a float with round.
func (f *frame) rounded(v any, round func(float64) float64) any {
	if toBig(v) != nil {
		return v
	}
	switch x := round(expect[float64](f, v, "a number")); {
	case x >= -(1<<63) && x < 1<<63:
		return int64(x)
	case x > 0 && x < 1<<64:
		return uint64(x)
	}
	return f.failf("%s overflows: it does not fit 64 bits", value.Describe(v))
}

// number returns v, or the number that it spells if it is text.
func (f *frame) number(v any) any {
	s, isText := v.(string)
	if isText {
		v, _ = value.ParseJSON([]byte(s))
	}
	if _, ok := toFloat(v); ok {
		return v
	} else if isText {
		v = s
	}
	return f.failf("expected a number, not %s", value.Describe(v))
}
