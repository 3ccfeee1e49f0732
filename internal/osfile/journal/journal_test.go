package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/expect"
)

var ok = expect.OK

type tree = map[string]string

var (
	before = tree{"itemreg.yaml": "", "a.csv": "old a", "b.csv": "old b", "c.csv": "old c"}
	after  = tree{"itemreg.yaml": "", "a.csv": "new a", "b.csv": "new b", "c.csv": "new c", "m/1.yaml": "new m"}
)

func beside(project, name string) string { return filepath.Join(filepath.Dir(project), name) }

func put(t testing.TB, project, name, text string) {
	ok(t, os.WriteFile(beside(project, name), []byte(text), 0o666))
}

func newProject(t testing.TB) string {
	project := filepath.Join(t.TempDir(), "itemreg.yaml")
	for name, text := range before {
		put(t, project, name, text)
	}
	return project
}

func change(project string) (files []File) {
	for _, name := range []string{"a.csv", "b.csv", "c.csv", "m/1.yaml"} {
		files = append(files, File{beside(project, name), []byte(before[name]), []byte(after[name]), before[name] == ""})
	}
	return files
}

// list returns a project's files, with or without drafts and the journal.
func list(t testing.TB, project string, all bool) tree {
	files := tree{}
	ok(t, fs.WalkDir(os.DirFS(filepath.Dir(project)), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && (all || !strings.HasSuffix(name, ".tmp")) {
			var data []byte
			data, err = os.ReadFile(beside(project, name))
			files[name] = string(data)
		}
		return err
	}))
	return files
}

// TestMain is also the process that is killed. It stops at a step, says so, and waits.
func TestMain(m *testing.M) {
	job := strings.SplitN(os.Getenv("JOURNAL_TEST_JOB"), " ", 3)
	if len(job) < 3 {
		os.Exit(m.Run())
	}
	left, _ := strconv.Atoi(job[1])
	step := func() {
		if left--; left == 0 {
			fmt.Println("stopped")
			_, _ = io.ReadAll(os.Stdin)
			os.Exit(1)
		}
	}
	var err error
	var c *Change
	if job[0] == "finish" {
		_, err = finish(job[2], step)
	} else if c, err = apply(job[2], change(job[2]), step); err == nil {
		err = c.Undo()
	}
	fmt.Println(err)
}

// kill runs a job in a process, and kills that after a step. It reports false if the job has fewer steps.
func kill(t *testing.T, job string, step int, project string, meanwhile func()) bool {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), fmt.Sprintf("JOURNAL_TEST_JOB=%s %d %s", job, step, project))
	_, err := cmd.StdinPipe()
	ok(t, err)
	out, err := cmd.StdoutPipe()
	ok(t, err)
	ok(t, cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	line, _ := bufio.NewReader(out).ReadString('\n')
	if line != "stopped\n" && line != "<nil>\n" {
		t.Fatalf("%s, step %d: %q", job, step, line)
	}
	if meanwhile != nil {
		meanwhile()
	}
	return line == "stopped\n"
}

func hold(project string) error {
	release, err := Hold(project)
	release()
	return err
}

// The steps of the change: four drafts, the journal, and four renames.
const journalWritten, aMoved, bMoved, allMoved = 5, 6, 7, 9

func TestAKillAtAnyStepLeavesTheChangeWholeOrAbsent(t *testing.T) {
	halves := 0
	for step := 1; ; step++ {
		project := newProject(t)
		if !kill(t, "change", step, project, nil) {
			if got := list(t, project, true); !maps.Equal(got, before) {
				t.Errorf("after the undo: %q", got)
			}
			break
		}
		left, want := list(t, project, false), after
		half := !maps.Equal(left, before) && !maps.Equal(left, after)
		if err := hold(project); half != errors.Is(err, ErrUnfinished) {
			t.Errorf("step %d: a reader of %q gets %v", step, left, err)
		}
		if half {
			halves++
		} else {
			want = left
		}
		_, err := os.Stat(Path(project))
		journalled := err == nil
		// Whoever finishes it is killed too, after each file.
		for kill(t, "finish", 1, project, nil) {
			if got := list(t, project, false); hold(project) == nil && !maps.Equal(got, want) {
				t.Errorf("step %d: a reader takes %q for whole", step, got)
			}
		}
		if got := list(t, project, false); !maps.Equal(got, want) || hold(project) != nil {
			t.Errorf("step %d: %q became %q, %v", step, left, got, hold(project))
		}
		if !journalled { // the next change sweeps the drafts
			c, err := Apply(project, change(project))
			ok(t, err)
			if c.Keep(); !maps.Equal(list(t, project, true), after) {
				t.Errorf("step %d: left behind: %q", step, list(t, project, true))
			}
		}
	}
	if halves != 9 {
		t.Errorf("%d kills left half a change, want 3 of the change and 6 of the undo", halves)
	}
}

func TestAnEditAfterTheKillIsNeverOverwritten(t *testing.T) {
	for _, c := range []struct {
		step int
		edit tree
		says string // "" if the build can go on
	}{
		{journalWritten, tree{"a.csv": "mine"}, ""},
		{allMoved, tree{"a.csv": "mine"}, ""},
		{aMoved, tree{"a.csv": "old a"}, ""},
		{aMoved, tree{"b.csv": "mine"}, "b.csv lacks the change, and was edited; its new text, without that edit, is in "},
		{aMoved, tree{"a.csv": "mine"}, "a.csv got the change, and was edited"},
		{aMoved, tree{"m/1.yaml": "mine"}, "1.yaml lacks the change, and was edited"},
		{bMoved, tree{"b.csv": "old b"}, "b.csv lacks the change\n"},
		{allMoved, tree{"a.csv": "old a", "b.csv": "old b", "c.csv": "old c"}, "1.yaml has the change"},
		{aMoved, tree{filepath.Base(Path("")): "{"}, "journal cannot be read"},
	} {
		project := newProject(t)
		kill(t, "change", c.step, project, nil)
		for name, text := range c.edit {
			put(t, project, name, text)
		}
		stuck := c.says != ""
		want := list(t, project, stuck)
		_, err := Finish(project)
		if errors.Is(err, ErrUnfinished) != stuck || !strings.Contains(fmt.Sprint(err), c.says) || fmt.Sprint(hold(project)) != fmt.Sprint(err) {
			t.Errorf("%+v: %v, and for a reader %v", c, err, hold(project))
		}
		if got := list(t, project, true); !maps.Equal(got, want) {
			t.Errorf("%+v: %q became %q", c, want, got)
		}
	}
}

func TestADamagedJournalNeverPassesHalfAChangeForWhole(t *testing.T) {
	project := newProject(t)
	ok(t, os.Mkdir(beside(project, "sub"), 0o777))
	var files []File
	for _, name := range []string{"sub/a.csv", "sub/b.csv"} {
		put(t, project, name, "old")
		files = append(files, File{Path: beside(project, name), Old: []byte("old"), New: []byte("new")})
	}
	killed, steps := filepath.Join(t.TempDir(), "itemreg.yaml"), 0
	c, err := apply(project, files, func() {
		if steps++; steps == 4 { // two drafts, the journal and one rename
			ok(t, os.CopyFS(filepath.Dir(killed), os.DirFS(filepath.Dir(project))))
		}
	})
	ok(t, err)
	c.Keep()
	good, err := os.ReadFile(Path(killed))
	ok(t, err)
	half := list(t, killed, false)
	for at := range good {
		flipped := bytes.Clone(good)
		flipped[at] ^= 1 << (at % 7)
		for _, text := range [][]byte{good[:at], flipped} {
			ok(t, os.WriteFile(Path(killed), text, 0o666))
			err := hold(killed)
			if !errors.Is(err, ErrUnfinished) {
				t.Fatalf("a reader gets %v with the journal %s", err, text)
			}
			if r, read := errors.AsType[*remnant](err); read && r.untouched() {
				expect.Equal(t, r.states, []state{done, waiting}) // the damage changes nothing that matters
			} else if _, err := Finish(killed); !errors.Is(err, ErrUnfinished) || !strings.Contains(err.Error(), Path(killed)) {
				t.Fatalf("a build gets %v with the journal %s", err, text)
			}
		}
	}
	expect.Equal(t, list(t, killed, false), half)
}

func TestACheckoutThatWasMovedIsFinished(t *testing.T) {
	old := newProject(t)
	kill(t, "change", aMoved, old, nil)
	project := filepath.Join(t.TempDir(), "moved", "itemreg.yaml")
	ok(t, os.Rename(filepath.Dir(old), filepath.Dir(project)))
	if _, err := Apply(project, nil); !errors.Is(err, ErrChanged) {
		t.Errorf("a change on top of half a change: %v", err)
	}
	if written, err := Finish(project); err != nil || len(written) != 3 || !maps.Equal(list(t, project, true), after) {
		t.Errorf("wrote %q, %v: %q", written, err, list(t, project, true))
	}
}

func TestAChangeUnderWayKeepsReadersOut(t *testing.T) {
	project := newProject(t)
	busy := func(exclusive bool) bool {
		unlock, busy := tryLock(project, exclusive)
		if !busy {
			unlock()
		}
		return busy
	}
	kill(t, "change", aMoved, project, func() {
		if !busy(false) {
			t.Error("a reader got in")
		}
	})
	release, _ := Hold(project)
	defer release()
	if busy(false) || !busy(true) {
		t.Error("a reader must let in readers, and no writer")
	}
}

func TestASaveBetweenTheRenamesWins(t *testing.T) {
	project, steps := newProject(t), 0
	_, err := apply(project, change(project), func() {
		if steps++; steps == bMoved {
			put(t, project, "c.csv", "mine")
		}
	})
	want := maps.Clone(before)
	want["c.csv"] = "mine"
	if got := list(t, project, true); !errors.Is(err, ErrChanged) || !maps.Equal(got, want) {
		t.Errorf("%v: %q", err, got)
	}
}

// No journal names anything as a draft but a draft beside its file.
func FuzzDecode(f *testing.F) {
	for _, draft := range []string{".a.csv.0123abcd.tmp", "b.csv", "./../.a.csv.0123abcd.tmp"} {
		f.Add(fmt.Sprintf(`{"version": 1, "files": [{"file": "a.csv", "draft": %q, "old": "", "new": "00"}]}`, draft))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := decode(dir, []byte(text))
		for _, e := range entries {
			if name := filepath.Base(e.draftPath()); name != e.Draft || name[0] != '.' || filepath.Ext(name) != ".tmp" {
				t.Errorf("the draft is %s", e.draftPath())
			}
		}
	})
}

func TestManyFilesInOneFolderCostInStep(t *testing.T) {
	measure := func(n int) expect.Cost {
		project, files := newProject(t), make([]File, n)
		for i := range files {
			put(t, project, strconv.Itoa(i), "old")
			files[i] = File{Path: beside(project, strconv.Itoa(i)), Old: []byte("old"), New: []byte("new")}
		}
		return expect.CostOf(func() {
			change, err := Apply(project, files)
			ok(t, err)
			ok(t, change.Undo())
		})
	}
	expect.InStep(t, "allocations", measure(15).Allocations, measure(150).Allocations)
}
