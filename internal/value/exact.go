package value

import "math/big"

// ExactNumber returns a number without rounding it, or nil for any other value.
func ExactNumber(v any) *big.Float {
	switch v := v.(type) {
	case int64:
		return new(big.Float).SetInt64(v)
	case uint64:
		return new(big.Float).SetUint64(v)
	case float64:
		return big.NewFloat(v)
	}
	return nil
}
