package main

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/itemreg/itemreg"
)

// A killable is a command whose outcome must not depend on being killed on the way.
type killable struct {
	*testing.T
	start   fs.FS
	args    string
	outcome func(dir string) map[string]string
}

func (k killable) command(dir, args string) *exec.Cmd {
	cmd := exec.Command("itemreg", strings.Fields(args)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0", "ITEMREG_DB=")
	return cmd
}

func (k killable) run(dir, args string) {
	if out, err := k.command(dir, args).CombinedOutput(); err != nil {
		k.Fatalf("%s: %v\n%s", args, err, out)
	}
}

func (k killable) fresh() string {
	dir := k.TempDir()
	if err := os.CopyFS(dir, k.start); err != nil {
		k.Fatal(err)
	}
	return dir
}

// check goes on until enough kills have fallen between the first write and the last.
func (k killable) check() {
	dir := k.fresh()
	before, began := k.outcome(dir), time.Now()
	k.run(dir, k.args)
	span, want := time.Since(began), k.outcome(dir)
	rng := rand.New(rand.NewPCG(7, 11))
	for round, midway := 0, 0; midway < 4; round++ {
		if round == 100 {
			k.Fatalf("%s: only %d kills fell in the middle of the work", k.args, midway)
		}
		dir := k.fresh()
		for range 2 {
			cmd := k.command(dir, k.args)
			if err := cmd.Start(); err != nil {
				k.Fatal(err)
			}
			time.Sleep(time.Duration(rng.Float64() * float64(span)))
			_ = cmd.Process.Kill()
			if err := cmd.Wait(); err == nil {
				span = span * 3 / 4 // the machine has become faster
			} else if now := k.outcome(dir); maps.Equal(now, before) {
				span = span * 9 / 8
			} else if !maps.Equal(now, want) {
				midway++
			}
		}
		if k.run(dir, k.args); !maps.Equal(k.outcome(dir), want) {
			k.Fatalf("%s: round %d ended differently from a clean run", k.args, round)
		}
	}
}

func TestMigrateSurvivesKills(t *testing.T) {
	start := fstest.MapFS{}
	add := func(name, text string) { start[name] = &fstest.MapFile{Data: []byte(text)} }
	table := "name,price\nleft,1\nright,2\n"
	for i := range 50 {
		table += fmt.Sprintf("item_%d,%d\n", i, i)
		add(fmt.Sprintf("saves/%d/%d.jsonl", i%3, i), strings.Repeat(`{"v":0,"hand":"left","bag":{"item_1":1,"item_2":2}}`+"\n", 100))
	}
	add("items.csv", table)
	// Neither a swap nor a sum may happen twice.
	add("migrations/1.yaml", `steps: [{rename: left, to: tmp}, {free: left}, {rename: right, to: left}, {free: right},
  {rename: tmp, to: right}, {merge: item_1, into: item_2}]`)
	for i := 2; i <= 20; i++ {
		add(fmt.Sprintf("migrations/%d.yaml", i), "steps: [{set: price, expr: price + 1}]")
	}
	k := killable{T: t, start: start}
	dir := k.fresh()
	k.run(dir, "import items.csv")
	k.start, k.args = os.DirFS(dir), "migrate up"
	k.outcome = func(dir string) map[string]string {
		r, err := itemreg.Open(filepath.Join(dir, "items.db"), nil)
		if err != nil {
			t.Fatal(err)
		}
		return map[string]string{"registry": fmt.Sprint(r.Snapshot().Digest(), r.Snapshot().Revision(), r.Check())}
	}
	k.check()

	k.run(dir, "migrate up")
	k.outcome = func(dir string) map[string]string {
		files := map[string]string{}
		err := fs.WalkDir(os.DirFS(dir), ".", func(path string, e fs.DirEntry, err error) error {
			if err == nil && !e.IsDir() && strings.Contains(path, ".jsonl") {
				data, _ := os.ReadFile(filepath.Join(dir, path))
				files[path] = string(data)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return files
	}
	for _, where := range []string{"--version-at v --in-place", "--from 0 --out new"} {
		k.args = "migrate saves saves --at hand --keys bag --on-clash add " + where
		k.check()
	}
}
