package value

import "math"

// MaxExactFloat is the size up to which a float64 holds every integer.
const MaxExactFloat = 1 << 53

// Whole returns v as an int64, or as a uint64 above that, or nil if it is
// not certainly an integer.
func Whole(v any) any {
	switch n := v.(type) {
	case int64:
		return v
	case uint64:
		if n <= math.MaxInt64 {
			return int64(n)
		}
		return v
	case float64:
		if n == math.Trunc(n) && math.Abs(n) < MaxExactFloat {
			return int64(n)
		}
	}
	return nil
}

// WholeWherever returns a copy of a value in which 3.0 is 3.
func WholeWherever(v any) any {
	return MapScalars(v, func(scalar any) any {
		if n := Whole(scalar); n != nil {
			return n
		}
		return scalar
	})
}
