package itemreg_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
)

// A random call is kept if the transaction stays valid, so that they grow long.
func TestIndexedRenamesEqualPlainOnes(t *testing.T) {
	undo := errors.New("undo")
	for seed := range uint64(8) {
		r, _ := gearRegistry(t)
		var calls []uint64
		run := func(plain, keep bool) (outcome string) {
			err := r.Update(func(tx *itemreg.Tx) error {
				if plain {
					commit.Of(tx).Plainly = true
				}
				for _, call := range calls {
					randomCall(rand.New(rand.NewPCG(seed, call)), tx)
					tx.Get("a")
				}
				s, err := tx.Preview()
				if err != nil || keep {
					return err
				}
				for _, name := range names(s.All()) {
					it, _ := s.Lookup(name)
					outcome += fmt.Sprintln(name, it.Parent(), it.Redirects(), it.Fields())
				}
				return undo
			})
			if !errors.Is(err, undo) {
				return ""
			}
			return outcome
		}
		for call := range uint64(80) {
			calls = append(calls, call)
			want := run(true, false)
			if got := run(false, false); got != want {
				t.Fatalf("seed %d, call %d:\n%s\nwant\n%s", seed, call, got, want)
			}
			if want == "" {
				calls = calls[:len(calls)-1]
			} else if call == 25 {
				run(true, true)
				calls = nil
			}
		}
	}
}
