package itemreg_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/expect"
)

func TestMovesInOneCommitEqualACommitForEach(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 1))
		together, err := itemreg.New()
		expect.OK(t, err)
		apart, err := itemreg.New()
		expect.OK(t, err)
		expect.OK(t, together.Update(func(all *itemreg.Tx) error {
			for step := range 80 {
				a, b, op := fmt.Sprint("n", rng.IntN(12)), fmt.Sprint("n", rng.IntN(12)), rng.IntN(14)
				change := func(tx *itemreg.Tx) error {
					switch op {
					case 0:
						return tx.Delete(a)
					case 1:
						return tx.Retire(a)
					case 2, 3, 4:
						return tx.Free(a)
					case 5, 6:
						return tx.Merge(a, b)
					case 7:
						return tx.Redirect(a, b)
					case 8, 9, 10:
						return tx.Rename(a, b)
					}
					return tx.Put(itemreg.Definition{Name: a, Template: op == 11 && step%3 == 0, Fields: map[string]any{"step": step}})
				}
				got, want := change(all), apart.Update(change)
				if fmt.Sprint(got) != fmt.Sprint(want) {
					t.Fatalf("seed %d, step %d: %v, want %v", seed, step, got, want)
				}
			}
			return nil
		}))
		if together.Snapshot().Digest() != apart.Snapshot().Digest() {
			t.Fatalf("seed %d: the registries differ", seed)
		}
	}
}
