//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// A site is a folder with a registry, its release files, and a table that would
// change every item.
type site struct {
	t       *testing.T
	program string
	dir     string
}

// writingCommands are run in a site. Each names the file that it writes.
var writingCommands = []struct{ args, writes string }{
	{"import next.csv", "items.db"},
	{"import next.csv --db new.db", "new.db"},
	{"compact", "items.db"},
	{"backup backup.db", "backup.db"},
	{"strip release.db", "release.db"},
	{"pack items.pack", "items.pack"},
}

func newSite(t *testing.T) *site {
	program, err := exec.LookPath("itemreg") // this test binary, put there by TestMain
	must(t, err)
	s := &site{t, program, t.TempDir()}
	for name, price := range map[string]int{"first.csv": 1, "next.csv": 2} {
		table := []byte("key,price,text\n")
		for i := range 3000 {
			table = fmt.Appendf(table, "item_%d,%d,%s\n", i, price, strings.Repeat("words ", 10*price))
		}
		must(t, os.WriteFile(filepath.Join(s.dir, name), table, 0o644))
	}
	for _, args := range []string{"import first.csv", "strip release.db", "pack items.pack", "set item_0 price=7"} {
		s.succeeds(args)
	}
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *site) command(args string) *exec.Cmd {
	cmd := exec.Command(s.program, strings.Fields(args)...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func (s *site) succeeds(args string) string {
	s.t.Helper()
	out, err := s.command(args).CombinedOutput()
	if err != nil {
		s.t.Fatalf("itemreg %s: %v\n%s", args, err, out)
	}
	return string(out)
}

func (s *site) files() map[string]string {
	entries, err := os.ReadDir(s.dir)
	must(s.t, err)
	files := map[string]string{}
	for _, e := range entries {
		if e.Name() == ".itemreg-cache" {
			continue
		}
		data, err := os.ReadFile(filepath.Join(s.dir, e.Name()))
		must(s.t, err)
		files[e.Name()] = string(data)
	}
	return files
}

func (s *site) restore(files map[string]string) {
	s.dir = s.t.TempDir()
	for name, data := range files {
		must(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(data), 0o644))
	}
}

// content checks a file and returns its digest, or "" if there is no such file.
func (s *site) content(name string) string {
	if _, err := os.Stat(filepath.Join(s.dir, name)); err != nil {
		return ""
	}
	s.succeeds("check --db " + name)
	_, digest, _ := strings.Cut(s.succeeds("stats --db "+name), "digest ")
	return digest[:16]
}

// refused requires that cmd fails with a message and leaves the same files with
// the same content.
func (s *site) refused(cmd *exec.Cmd, message string) {
	s.t.Helper()
	before, items := s.files(), s.content("items.db")
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(out, []byte(message)) || bytes.Contains(out, []byte(".tmp")) {
		s.t.Errorf("%v: %v\n%s", cmd.Args, cmd.ProcessState, out)
	}
	after := s.files()
	after["items.db"] = before["items.db"] // its free pages may have been written
	if !maps.Equal(before, after) || s.content("items.db") != items {
		s.t.Errorf("%v changed something", cmd.Args)
	}
}

func TestCheckNamesDamagedItemsAndSalvagesTheRest(t *testing.T) {
	s := newSite(t)
	s.succeeds("compact")
	files := s.files()
	at := strings.Index(files["items.db"], "item_1234") + len("item_1234") + 20
	files["items.db"] = files["items.db"][:at] + "?" + files["items.db"][at+1:]
	s.restore(files)
	for args, want := range map[string]string{"check": "would save 2,999 of 3,000 items", "check --salvage saved.db": "saved 2,999 of 3,000 items"} {
		out, err := s.command(args).CombinedOutput()
		if err == nil || !bytes.Contains(out, []byte(`the item "item_1234" is lost`)) || !bytes.Contains(out, []byte(want)) {
			t.Errorf("%s: %v\n%s", args, err, out)
		}
	}
	out, _ := s.command("check --salvage told.db --json").Output()
	var told struct {
		Path   string
		Damage struct {
			Sound, Lost int
			Items       []string
		}
	}
	if err := json.Unmarshal(out, &told); err != nil || fmt.Sprint(told) != "{told.db {2999 1 [item_1234]}}" {
		t.Errorf("%v: %s", err, out)
	}
	if got := s.succeeds("check --db saved.db"); !strings.Contains(got, "2,999 items") {
		t.Error(got)
	}
}

// A limit on the size of files fails a write half way, as a full disk does.
func TestFullDiskLosesNothing(t *testing.T) {
	s := newSite(t)
	for _, c := range writingCommands {
		for _, blocks := range []int{1, 200} {
			cmd := s.command("")
			cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", fmt.Sprintf(`ulimit -f %d; exec "$0" %s`, blocks, c.args), s.program}
			s.refused(cmd, "file too large")
		}
	}
}

func TestReadOnlyFolder(t *testing.T) {
	s := newSite(t)
	var user *syscall.Credential
	if os.Geteuid() == 0 { // root may write anywhere
		user = &syscall.Credential{Uid: 65534, Gid: 65534}
		program, err := os.ReadFile(s.program)
		must(t, err)
		s.program = filepath.Join(filepath.Dir(s.dir), "itemreg")
		must(t, os.WriteFile(s.program, program, 0o755))
		must(t, os.Chmod(filepath.Dir(s.dir), 0o755))
	}
	must(t, os.Chmod(s.dir, 0o555))
	t.Cleanup(func() { must(t, os.Chmod(s.dir, 0o755)) })
	asUser := func(args string) *exec.Cmd {
		cmd := s.command(args)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: user}
		return cmd
	}
	for _, c := range writingCommands {
		s.refused(asUser(c.args), "cannot write")
	}
	for _, db := range []string{"items.db", "release.db", "items.pack"} {
		if out, err := asUser("get item_1 --db " + db).CombinedOutput(); err != nil {
			t.Errorf("reading %s: %v\n%s", db, err, out)
		}
	}
}

func TestKilledCommandLeavesTheOldFileOrTheNew(t *testing.T) {
	s := newSite(t)
	start, rng, kills := s.files(), rand.New(rand.NewPCG(1, 2)), 12
	if !testenv.Full() {
		kills = 2
	}
	for _, c := range writingCommands {
		s.restore(start)
		old, began := s.content(c.writes), time.Now()
		s.succeeds(c.args)
		took, want := time.Since(began), s.content(c.writes)
		for range kills {
			s.restore(start)
			cmd := s.command(c.args)
			must(t, cmd.Start())
			time.Sleep(took/3 + time.Duration(rng.Int64N(int64(took)*2/3))) // the first third is start-up
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
			got := s.content(c.writes)
			if got != old && got != want {
				t.Fatalf("killing %q left the digest %s", c.args, got)
			}
			if got != want {
				if s.succeeds(c.args); s.content(c.writes) != want {
					t.Fatalf("running %q again after a kill gives something else", c.args)
				}
			}
		}
	}
}

// There is room for the renamed table and the migration, but neither for the
// commit nor for another copy of the table as it was.
func TestRenameOnAFullDiskLeavesAllOrNothing(t *testing.T) {
	program, err := exec.LookPath("itemreg")
	must(t, err)
	s, long := &site{t, program, t.TempDir()}, strings.Repeat("long", 200)
	table := "key,uses\n" + long + ",\n"
	for i := range 40 {
		table += fmt.Sprintf("item_%d,%s\n", i, long)
	}
	s.restore(map[string]string{"items.csv": table, "itemreg.yaml": "sources: [items.csv]\nschema: {fields: {uses: ref}}\n"})
	s.succeeds("build")
	cmd := s.command("")
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `ulimit -f 8; exec "$0" rename ` + long + " short", s.program}
	s.refused(cmd, "file too large")
}
