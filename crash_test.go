package itemreg_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/itemreg/itemreg"
)

const (
	victimVariable = "ITEMREG_TEST_VICTIM"
	victimItems    = 30
)

// TestVictim is the process that TestKilledWriterLosesNothing kills. Each commit
// sets all items to its revision, which it then acknowledges on stdout.
func TestVictim(t *testing.T) {
	path := os.Getenv(victimVariable)
	if path == "" {
		t.Skip("runs only as a child process")
	}
	fmt.Println(0)
	r, err := itemreg.Open(path, &itemreg.Options{Create: true})
	ok(t, err)
	for {
		next := r.Snapshot().Revision() + 1
		defs := make([]def, victimItems)
		for i := range defs {
			defs[i] = def{Name: fmt.Sprint(i), Fields: fields{"revision": next, "padding": strings.Repeat("x", 200)}}
		}
		ok(t, put(r, defs...))
		fmt.Println(next)
		if rand.IntN(4) == 0 {
			ok(t, r.Compact())
		}
	}
}

func TestKilledWriterLosesNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	var path string
	var acknowledged, commits uint64
	for kill := range 300 {
		if kill%30 == 0 { // so that creation is interrupted too
			path, acknowledged = tempPath(t), 0
		}
		cmd := exec.Command(os.Args[0], "-test.run=^TestVictim$")
		cmd.Env = append(os.Environ(), victimVariable+"="+path)
		out, err := cmd.StdoutPipe()
		ok(t, err)
		ok(t, cmd.Start())
		lines := bufio.NewScanner(out)
		for n, wait := 0, rng.IntN(3); lines.Scan(); n++ {
			if n == wait {
				time.Sleep(time.Duration(rng.IntN(4000)) * time.Microsecond)
				ok(t, cmd.Process.Kill())
			}
			revision, err := strconv.ParseUint(lines.Text(), 10, 64)
			ok(t, err)
			acknowledged, commits = max(acknowledged, revision), commits+min(1, revision)
		}
		_ = cmd.Wait() // it was killed

		if _, err := os.Stat(path); err != nil && acknowledged == 0 {
			continue
		}
		r := open(t, path)
		ok(t, r.Check())
		s := r.Snapshot()
		if s.Revision() < acknowledged || s.Len() != victimItems*int(min(1, s.Revision())) {
			t.Fatalf("kill %d: %d items at revision %d, after %d was acknowledged", kill, s.Len(), s.Revision(), acknowledged)
		}
		for it := range s.All() {
			if n, _ := it.Int("revision"); uint64(n) != s.Revision() {
				t.Fatalf("kill %d: revision %d has an item of revision %d", kill, s.Revision(), n)
			}
		}
	}
	if commits < 200 {
		t.Errorf("only %d commits were made", commits)
	}
	ok(t, put(open(t, path), sword))
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the next writer left %v", files)
	}
}

// Each client has a registry of its own on one file, as a process would. An
// operation adds to a counter and returns the sum, or reads it after a reload.
func TestCommitsAndReadsAreLinearizable(t *testing.T) {
	_, path := create(t, itemreg.Options{}, priced("counter", 0))
	shared := open(t, path)
	start := time.Now()
	var mu sync.Mutex
	var history []porcupine.Operation
	var clients sync.WaitGroup
	for client, r := range []*itemreg.Registry{shared, shared, open(t, path), open(t, path)} {
		v := bind[goods](t, r)
		clients.Go(func() {
			rng := rand.New(rand.NewPCG(9, uint64(client)))
			for range 100 {
				op := porcupine.Operation{ClientId: client, Input: rng.IntN(3), Call: int64(time.Since(start))}
				var err error
				if add := op.Input.(int); add == 0 {
					err = r.Reload()
					op.Output = price(v, "counter")
				} else {
					err = r.Update(func(tx *itemreg.Tx) error {
						d, _ := tx.Get("counter")
						op.Output = int(d.Fields["price"].(int64)) + add
						return tx.Put(priced("counter", op.Output.(int)))
					})
				}
				if op.Return = int64(time.Since(start)); err != nil {
					t.Error(err)
					return
				}
				mu.Lock()
				history = append(history, op)
				mu.Unlock()
			}
		})
	}
	clients.Wait()
	counter := porcupine.Model{
		Init: func() any { return 0 },
		Step: func(state, add, seen any) (bool, any) { return state.(int)+add.(int) == seen.(int), seen },
	}
	if !porcupine.CheckOperations(counter, history) {
		t.Error("no order of the operations explains their results")
	}
}
