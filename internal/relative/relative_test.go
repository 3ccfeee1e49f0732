package relative

import (
	"math"
	"testing"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A change leaves its inputs alone, gives values that can be stored, and does its sums right.
func FuzzApply(f *testing.F) {
	const fields = `{"n": 150, "f": 1e300, "d": "1h", "at": "2026-01-01T00:00:00Z", "day": "2026-01-01", "l": [1, 2], "m": {"a": 1}, "drops": [{"item": "a", "n": 2}]}`
	f.Add(fields, `{"n": 0.7, "f": 1e9, "d": 1.5, "m": {"a": -2}, "drops": {"a": {"n": 3}}}`, uint8(0))
	f.Add(fields, `{"n": 18446744073709551000, "d": "-2h", "at": "90s", "day": "2d"}`, uint8(1))
	f.Add(fields, `{"l": 1, "m": ["a"], "drops": ["a"]}`, uint8(2))
	f.Add(fields, `{"l": [3], "drops": {"item": "a", "n": 1}}`, uint8(3))
	s, err := schema.Parse([]byte(`{"records": {"drop": {"item": "string", "n": "int32"}}, "fields": {"n": "int", "f": "float64", "d": "duration",
		"at": "datetime", "day": "date", "l": "list<int>", "m": "map<int>", "drops": "list<drop> by(item)"}}`))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, fieldsJSON, operandsJSON string, n uint8) {
		object := func(text string) map[string]any {
			v, _ := value.ParseJSON([]byte(text))
			m, _ := v.(map[string]any)
			return m
		}
		fields, operands, op := object(fieldsJSON), object(operandsJSON), Ops()[int(n)%len(Ops())]
		before := value.JSON(fields) + value.JSON(operands)
		for _, typ := range []*schema.Type{nil, s.Kind("").Type()} {
			out := Change{Op: op, Report: func(step Step) { checkSum(t, op, step) }}.Apply(typ, fields, operands)
			if _, err := value.ParseJSON([]byte(value.JSON(out))); err != nil {
				t.Errorf("%s gives %v: %v", op, out, err)
			}
			if after := value.JSON(fields) + value.JSON(operands); after != before {
				t.Errorf("%s changed its inputs to %s", op, after)
			}
		}
	})
}

// checkSum compares a step with floating point, give or take the rounding.
func checkSum(t *testing.T, op string, step Step) {
	t.Helper()
	var numbers [3]float64
	for i, v := range []any{step.Old, step.Operand, step.Result} {
		switch v := v.(type) {
		case int64:
			numbers[i] = float64(v)
		case uint64:
			numbers[i] = float64(v)
		case float64:
			numbers[i] = v
		default:
			return
		}
	}
	x, y, got := numbers[0], numbers[1], numbers[2]
	want, size := x+y, math.Abs(x)+math.Abs(y)
	if op == Multiply {
		want, size = x*y, math.Abs(x*y)
	}
	if step.Unfit == "" && math.Abs(got-want) > 0.5+size*1e-12 {
		t.Errorf("%s of %v and %v gives %v", op, step.Old, step.Operand, step.Result)
	}
}
