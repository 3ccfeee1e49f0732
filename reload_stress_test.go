package itemreg_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// putGeneration gives every item the same number, and moves one item on.
func putGeneration(tx *itemreg.Tx, n int) error {
	_ = tx.Delete(fmt.Sprint("token_", n-1)) // a new file lacks it
	return putAll(tx, []def{
		{Name: "base", Template: true, Fields: fields{"generation": n}},
		{Name: "axe", Kind: "weapon", Parent: "base"},
		{Name: "bow", Kind: "weapon", Fields: fields{"generation": n}},
		{Name: "cap", Kind: "armour", Parent: "base"},
		{Name: fmt.Sprint("token_", n), Tags: []string{"token"}, Parent: "base"},
	})
}

func generationOf(s *itemreg.Snapshot) int64 {
	bow, _ := s.Lookup("bow")
	n, _ := bow.Int("generation")
	return n
}

func TestReadersNeverSeeAMixedSnapshot(t *testing.T) {
	reloads := testenv.Size[uint64](400, 2000)
	type generation struct{ Generation int }
	writer, path := create(t, itemreg.Options{})
	ok(t, writer.Update(func(tx *itemreg.Tx) error { return putGeneration(tx, 0) }))
	// The validator runs just before each swap, and holds it until a reader is
	// at work. So every swap meets one, however busy the machine.
	var swapping chan *itemreg.Snapshot
	r, err := itemreg.Open(path, &itemreg.Options{ReadOnly: true, Logger: slog.New(slog.DiscardHandler), Validate: func(next *itemreg.Snapshot) error {
		if swapping != nil {
			swapping <- next
		}
		return nil
	}})
	ok(t, err)
	weapons, err1 := itemreg.Bind[generation](r, "weapon")
	armour, err2 := itemreg.Bind[generation](r, "armour")
	ok(t, errors.Join(err1, err2))

	read := func() error {
		first, _ := weapons.Lookup("axe")
		s := r.Snapshot()
		last, _ := armour.Lookup("cap")
		axe, _ := weapons.At(s).Lookup("axe")
		bow, _ := weapons.At(s).Lookup("bow")
		hat, _ := armour.At(s).Lookup("cap")
		n, tokens := axe.Generation, names(s.ByTag("token"))
		if bow.Generation != n || hat.Generation != n || s.Len() != 4 || len(tokens) != 1 || tokens[0] != fmt.Sprint("token_", n) {
			return fmt.Errorf("one snapshot has the generations %d, %d and %d, and the tokens %v", n, bow.Generation, hat.Generation, tokens)
		} else if first.Generation > n || n > last.Generation {
			return fmt.Errorf("a view, the snapshot and another view went %d, %d, %d", first.Generation, n, last.Generation)
		}
		return nil
	}
	swapping = make(chan *itemreg.Snapshot)
	var running sync.WaitGroup
	defer func() {
		_ = r.Close()
		close(swapping)
		running.Wait()
	}()
	for range 3 {
		running.Go(func() {
			for next := range swapping {
				for after := 0; after < 10 && !t.Failed(); runtime.Gosched() {
					if err := read(); err != nil {
						t.Error(err)
					} else if generationOf(r.Snapshot()) >= generationOf(next) {
						after++
					}
				}
			}
		})
	}
	running.Go(func() { r.Watch(t.Context(), time.Millisecond) })
	events := r.Subscribe(t.Context())
	running.Go(func() {
		for e := range events {
			if len(e.Changes) != 5 {
				t.Errorf("an event has the changes %v", changeList(e))
			}
		}
	})

	for n := 1; n <= int(reloads) && !t.Failed(); n++ {
		if n%100 != 0 {
			ok(t, writer.Update(func(tx *itemreg.Tx) error { return putGeneration(tx, n) }))
		} else {
			other, deployed := create(t, itemreg.Options{})
			ok(t, other.Update(func(tx *itemreg.Tx) error { return putGeneration(tx, n) }))
			copyOver(t, deployed, path+".new")
			soon(t, "the file is replaced", func() bool { return os.Rename(path+".new", path) == nil }) // Windows waits for readers
		}
		ok(t, r.Reload())
	}
	c := r.Counters()
	equal(t, []uint64{c.Reloads, c.Failures}, []uint64{reloads, 0})
}

const (
	sharingRole, sharingPath = "ITEMREG_TEST_SHARING_ROLE", "ITEMREG_TEST_SHARING_PATH"
	// Every process goes flat out until all have had their turns.
	turnsEach = 100
)

var sharingWriters, sharingReaders = []string{"writer_a", "writer_b", "writer_c"}, []string{"reader_a", "reader_b"}

func tallyOf(s *itemreg.Snapshot, name string) int {
	it, _ := s.Lookup(name)
	price, _ := it.Int("price")
	return int(price)
}

func TestThreeProcessesWriteWhileOthersRead(t *testing.T) {
	if role := os.Getenv(sharingRole); role != "" {
		shareFile(t, role, os.Getenv(sharingPath))
		return
	}
	defs := []def{priced("total", 0)}
	for _, name := range sharingWriters {
		defs = append(defs, priced(name, 0))
	}
	_, path := create(t, itemreg.Options{}, defs...)
	processes, outputs := map[string]*exec.Cmd{}, map[string]*bytes.Buffer{}
	for _, role := range append(sharingReaders, sharingWriters...) {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m")
		cmd.Env = append(os.Environ(), sharingRole+"="+role, sharingPath+"="+path)
		processes[role], outputs[role] = cmd, new(bytes.Buffer)
		cmd.Stdout, cmd.Stderr = outputs[role], outputs[role]
		if err := cmd.Start(); err != nil && strings.Contains(err.Error(), "exec format") {
			t.Skip("an emulated test cannot run itself")
		} else {
			ok(t, err)
		}
	}
	turns := map[string]int{}
	for role, cmd := range processes {
		if err := cmd.Wait(); err != nil {
			t.Fatalf("%s: %v\n%s", role, err, outputs[role])
		}
		first, _, _ := strings.Cut(outputs[role].String(), "\n")
		turns[role], _ = strconv.Atoi(first)
	}
	t.Log("turns:", turns)

	s, acknowledged := open(t, path).Snapshot(), 0
	for _, name := range sharingWriters {
		equal(t, tallyOf(s, name), turns[name])
		acknowledged += turns[name]
	}
	equal(t, []int{tallyOf(s, "total"), int(s.Revision())}, []int{acknowledged, acknowledged + 1})
	for role, n := range turns {
		if n < turnsEach || n*30 < acknowledged {
			t.Errorf("%s had %d turns during %d commits", role, n, acknowledged)
		}
	}
}

// shareFile is one process of that test. It prints how many turns it had.
func shareFile(t *testing.T, role, path string) {
	allHave := func(mark string) bool {
		for _, name := range append(sharingReaders, sharingWriters...) {
			if _, err := os.Stat(path + "." + name + mark); err != nil {
				return false
			}
		}
		return true
	}
	options := &itemreg.Options{Logger: slog.New(slog.DiscardHandler)}
	r, err := itemreg.Open(path, options)
	ok(t, errors.Join(err, os.WriteFile(path+"."+role+".ready", nil, 0o666)))
	soon(t, "all have started", func() bool { return allHave(".ready") })

	turns, seen := 0, 0
	for ; turns <= turnsEach || !allHave(".done"); turns++ {
		if turns == turnsEach {
			ok(t, os.WriteFile(path+"."+role+".done", nil, 0o666))
		}
		if strings.HasPrefix(role, "writer") {
			ok(t, r.Update(func(tx *itemreg.Tx) error {
				return putAll(tx, []def{priced("total", tallyOf(tx.Base(), "total")+1), priced(role, tallyOf(tx.Base(), role)+1)})
			}))
		} else if role == sharingReaders[0] {
			r, err = itemreg.Open(path, options)
			ok(t, err)
		} else {
			// Only a reload that brings something has had to take the file.
			soon(t, "there is a new commit", func() bool {
				ok(t, r.Reload())
				return tallyOf(r.Snapshot(), "total") > seen || allHave(".done")
			})
		}
		s, sum := r.Snapshot(), 0
		for _, name := range sharingWriters {
			sum += tallyOf(s, name)
		}
		if total := tallyOf(s, "total"); total != sum || total < seen {
			t.Fatalf("the total is %d after %d, and its parts add up to %d", total, seen, sum)
		}
		seen = sum
	}
	fmt.Println(turns)
}
