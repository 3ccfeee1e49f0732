package expect

import (
	"runtime"
	"testing"
)

// A Cost measures work in ways that do not depend on the machine.
type Cost struct{ Allocations, Bytes uint64 }

// CostOf runs some work. What other goroutines do meanwhile counts too.
func CostOf(work func()) Cost {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return Cost{after.Mallocs - before.Mallocs, after.TotalAlloc - before.TotalAlloc}
}

// InStep fails the test if ten times the input costs more than twelve times as much.
func InStep(t testing.TB, what string, small, large uint64) {
	t.Helper()
	if large > 12*small {
		t.Errorf("%s: %d, and %d for ten times the input", what, small, large)
	}
}
