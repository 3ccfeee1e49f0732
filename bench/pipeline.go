package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/compile"
)

func init() { register(44, "pipeline", benchPipeline) }

// A trial times one kind of work in a studio. Each call of a method changes one more cell.
type trial struct {
	studio
	program string
	price   int
}

func (t *trial) command(args string) *exec.Cmd {
	cmd := exec.Command(t.program, strings.Fields(args)...)
	cmd.Dir = t.dir
	return cmd
}

// timed runs a command, whose output must have want in it, and returns its nanoseconds.
func (t *trial) timed(args, want string) float64 {
	began := time.Now()
	out, err := t.command(args).CombinedOutput()
	took := time.Since(began)
	if err != nil || !bytes.Contains(out, []byte(want)) {
		must(fmt.Errorf("itemreg %s: %v\n%s", args, err, out))
	}
	return float64(took)
}

func (t *trial) clean() {
	must(errors.Join(os.RemoveAll(filepath.Join(t.dir, project.CacheDir)), os.RemoveAll(filepath.Join(t.dir, "items.db"))))
}

func (t *trial) fullBuild() float64 {
	t.clean()
	return t.timed("build", grouped(t.rows)+" added")
}

func (t *trial) peakOfFullBuild() float64 {
	t.clean()
	cmd := t.command("build")
	must(cmd.Start())
	peak, err := waitForPeak(cmd)
	must(err)
	return peak
}

// saveOutside changes a cell as another program would, and returns when it had.
func (t *trial) saveOutside() time.Time {
	t.price++
	draft := filepath.Join(t.dir, ".draft")
	must(errors.Join(os.WriteFile(draft, t.table(0, t.price), 0o600), os.Rename(draft, t.path(0))))
	return time.Now()
}

func (t *trial) build() float64 {
	t.saveOutside()
	return t.timed("build", "1 changed")
}

func (t *trial) set() float64 {
	t.price++
	return t.timed(fmt.Sprint("set ", studioName(0), " price=", t.price), "Saved tables")
}

// switchLayer gives the project a layer that changes 20 prices, which the first release cannot read, and turns it on and off.
func (t *trial) switchLayer(rounds int) (samples []float64) {
	event := "key,price:multiply\n"
	for i := range 20 {
		event += studioName(i*t.rows/20) + ",0.5\n"
	}
	settings := studioSettings + "layers: {sale: {sources: [sale.csv], mode: patch}}\n"
	must(errors.Join(os.WriteFile(filepath.Join(t.dir, "sale.csv"), []byte(event), 0o600), os.WriteFile(filepath.Join(t.dir, "itemreg.yaml"), []byte(settings), 0o600)))
	t.timed("build", "")
	for range rounds {
		samples = append(samples, t.timed("build --layer sale", "20 changed"), t.timed("build", "20 changed"))
	}
	return samples
}

// running starts a command that prints JSON and goes on until stop is called.
func (t *trial) running(args string) (lines *json.Decoder, stop func()) {
	cmd := t.command(args)
	out, err := cmd.StdoutPipe()
	must(errors.Join(err, cmd.Start()))
	return json.NewDecoder(bufio.NewReader(out)), func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
}

func (t *trial) watch(rounds int) (samples []float64) {
	const quiet = 50 * time.Millisecond
	lines, stop := t.running(fmt.Sprint("build --watch --json --quiet-period ", quiet))
	defer stop()
	var built struct{ Changed int }
	must(lines.Decode(&built))
	for range rounds {
		saved := t.saveOutside()
		for built.Changed = 0; built.Changed == 0; {
			must(lines.Decode(&built))
		}
		samples = append(samples, float64(time.Since(saved)-quiet))
	}
	return samples
}

func (t *trial) editor(rounds int) (samples []float64) {
	lines, stop := t.running("edit --addr 127.0.0.1:0 --json")
	defer stop()
	var editor struct{ URL string }
	must(lines.Decode(&editor))
	var state struct {
		Revision  int
		Committed bool
	}
	call := func(method, route, body string) {
		request, err := http.NewRequest(method, editor.URL+"api/v1/"+route, strings.NewReader(body))
		must(err)
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		must(err)
		must(errors.Join(json.NewDecoder(response.Body).Decode(&state), response.Body.Close()))
	}
	call(http.MethodGet, "items?limit=1&q=sword", "") // it has made its search index
	call(http.MethodGet, "registry", "")
	for range rounds {
		t.price++
		state.Committed = false
		time.Sleep(2 * project.DefaultQuiet) // as between two edits by a person
		began := time.Now()
		call(http.MethodPost, "edits", fmt.Sprintf(`{"revision": %d, "edits": [{"items": [%q], "path": "price", "text": "%d"}]}`, state.Revision, studioName(0), t.price))
		if samples = append(samples, float64(time.Since(began))); !state.Committed {
			must(errors.New("the editor did not save"))
		}
	}
	return samples
}

// scanCSV is the least that any build must do.
func (s studio) scanCSV() float64 {
	began := time.Now()
	for file := range s.files {
		data, err := os.ReadFile(s.path(file))
		in := csv.NewReader(bytes.NewReader(data))
		for in.ReuseRecord = true; err == nil; {
			_, err = in.Read()
		}
		if !errors.Is(err, io.EOF) {
			must(err)
		}
	}
	return float64(time.Since(began))
}

func (t *trial) size(name string) int64 {
	info, err := os.Stat(filepath.Join(t.dir, name))
	must(err)
	return info.Size()
}

func benchPipeline(r *run) error {
	today, err1 := compile.Today(r.dir)
	first, err2 := compile.FirstRelease(r.dir)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	rows, rounds := pick(r, 2000, 100_000), pick(r, 1, 5)
	table := [][]string{{"Project", "Work", "Time", "The first release's full build takes", "Times `encoding/csv`"}}
	sizes := [][]string{{"Project", "Peak memory of a full build", "First release", "Registry", "First release", "Pack"}}
	for i, shape := range []struct {
		name      string
		files     int
		extension string
		// Must and goal, for a full build, a new process, and one that runs.
		full, fresh, running [2]float64
	}{
		{"50 CSV files", 50, ".csv", [2]float64{2.5, 4}, [2]float64{12, 25}, [2]float64{30, 100}},
		{name: "One CSV file", files: 1, extension: ".csv", fresh: [2]float64{5, 12}, running: [2]float64{5, 12}},
		{name: "50 workbooks", files: 50, extension: ".xlsx"},
	} {
		s := studio{r.path(fmt.Sprint(i)), rows, shape.files, shape.extension}
		must(s.write())
		now, old := &trial{s, today, 100}, &trial{s, first, 100}
		oldPeak := old.peakOfFullBuild()
		oldSize, peak := old.size("items.db"), now.peakOfFullBuild()
		now.timed("pack items.pack", "")
		size, pack := now.size("items.db"), now.size("items.pack")
		sizes = append(sizes, []string{shape.name, megabytes(int64(peak)), megabytes(int64(oldPeak)), megabytes(size), megabytes(oldSize), megabytes(pack)})

		var before, full, build, set, scan []float64
		for range rounds {
			before, full, build = append(before, old.fullBuild()), append(full, now.fullBuild()), append(build, now.build())
			if set = append(set, now.set()); s.extension == ".csv" {
				scan = append(scan, s.scanCSV())
			}
		}
		editor := now.editor(2*rounds - 1)
		add := func(work string, samples []float64, target [2]float64) {
			ns, limit := percentile(samples, 50), ""
			if len(scan) > 0 {
				limit = times(ns / percentile(scan, 50))
			}
			ratio := percentile(before, 50) / ns
			if table = append(table, []string{shape.name, work, duration(ns), times(ratio), limit}); target[0] > 0 {
				r.atLeast(work+", "+shape.name, ratio, target[0], target[1])
			}
		}
		add("Full build by the first release", before, [2]float64{})
		add("Full build", full, shape.full)
		add("`build` after one cell changed", build, shape.fresh)
		add("`set`", set, shape.fresh)
		add("A save in the editor", editor, shape.running)
		add("`build --watch` after its quiet period", now.watch(2*rounds-1), shape.running)
		if i == 0 {
			add("`build` that turns a 20-row layer on or off", now.switchLayer(rounds), [2]float64{})
			r.atMost("Size of the registry against its pack", float64(size)/float64(pack), 1.5, 1.2)
			r.atMost("Peak memory of a full build against the first release", peak/oldPeak, 1, 0)
		}
	}
	printTable(fmt.Sprintf("From files to registry, %s rows of 16 columns", grouped(rows)), table)
	printTable("Memory and size", sizes)
	return nil
}
