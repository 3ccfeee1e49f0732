package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/itemreg/itemreg/internal/cli"
	"github.com/itemreg/itemreg/internal/testkit/natstest"
)

// childVariable makes this program act as the itemreg command, and names a file
// for its peak memory.
const childVariable = "ITEMREG_BENCH_CHILD"

func init() {
	if report := os.Getenv(childVariable); report != "" {
		status := cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
		// The figure that a parent gets from the system includes its own peak.
		text, _ := os.ReadFile("/proc/self/status")
		_, peak, _ := strings.Cut(string(text), "VmHWM:")
		peak, _, _ = strings.Cut(peak, "kB")
		must(os.WriteFile(report, []byte(strings.TrimSpace(peak)), 0o600))
		os.Exit(status)
	}
	register(48, "commands", benchCommands)
}

// scaledCommands run in this order, in a project with a schema, parents and
// references. What they take from the folder above is made by [writeCommandInputs].
var scaledCommands = []string{
	"init --out proposed.yaml", "build", "get gear_0000007", "list --json", "list --where price>500", "search gaer",
	"refs set/s00001", "set gear_0000010 price=999", "export all.json", "export all.csv", "export all.xlsx",
	"import all.json --db copy.db", "strip old.db", "rename gear_0000020 renamed --db copy.db", "diff old.db copy.db",
	"migrate suggest old.db next.db", "check --against old.db --db copy.db", "log --db copy.db", "revert 2 --db copy.db",
	"migrate up --dir ../moves --db copy.db", "migrate status --dir ../moves --db copy.db",
	"migrate saves ../saves.jsonl --at bag[*].item --version-at version --out ../migrated --db copy.db",
	"gen go -o items.go", "pack items.pack", "stats", "backup backup.db", "compact", "hashlab old.db.names", "symbolize old.db.names",
	"edit --addr 127.0.0.1:0 --json", "fleet publish live", "fleet follow live --once --db followed.db",
}

// A site is a project in which commands run, with a fleet of its own.
type site struct {
	dir string
	env []string
}

// A usage is what a command took.
type usage struct {
	ns, cpu float64 // by the clock, and of the processors
	bytes   float64 // resident at the peak, on Linux
}

// run runs a command. The editor is timed until it has answered a list and a search.
func (s site) run(line string) (usage, error) {
	self, err := os.Executable()
	if err != nil {
		return usage{}, err
	}
	var stderr strings.Builder
	cmd, report := exec.Command(self, strings.Fields(line)...), filepath.Join(s.dir, ".peak")
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, slices.Concat(os.Environ(), s.env, []string{childVariable + "=" + report}), &stderr
	var end time.Time
	start := time.Now()
	if cmd.Args[1] == "edit" {
		end, err = tryEditor(cmd)
	} else {
		err = cmd.Run()
		end = time.Now()
	}
	if err != nil {
		return usage{}, fmt.Errorf("itemreg %s: %w\n%s", line, err, stderr.String())
	}
	text, err := os.ReadFile(report)
	kilobytes, _ := strconv.Atoi(string(text))
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return usage{float64(end.Sub(start)), float64(cpu), float64(kilobytes) * 1024}, err
}

// tryEditor starts the editor, returns when it had answered, and stops it.
func tryEditor(cmd *exec.Cmd) (answered time.Time, err error) {
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return answered, err
	}
	if err := cmd.Start(); err != nil {
		return answered, err
	}
	defer func() {
		if cmd.Process.Signal(os.Interrupt) == nil {
			err = errors.Join(err, cmd.Wait())
		} else { // Windows has no such signal
			_, _ = cmd.Process.Kill(), cmd.Wait()
		}
	}()
	var editor struct{ URL string }
	if err := json.NewDecoder(stdout).Decode(&editor); err != nil {
		return answered, err
	}
	client := http.Client{Timeout: 2 * time.Minute}
	for _, query := range []string{"limit=100", "limit=100&q=gaer"} {
		response, err := client.Get(editor.URL + "api/v1/items?" + query)
		if err != nil {
			return answered, err
		}
		body, err := io.ReadAll(response.Body)
		if err = errors.Join(err, response.Body.Close()); err != nil {
			return answered, err
		} else if response.StatusCode != http.StatusOK || !strings.Contains(string(body), "gear_") {
			return answered, fmt.Errorf("the editor's answer to %s has no items: %s %.200s", query, response.Status, body)
		}
	}
	return time.Now(), nil
}

func benchCommands(r *run) error {
	nats, err := natstest.Start(r.path("nats"), 1, func(*server.Options) {})
	if err != nil {
		return err
	}
	defer nats.Close()
	sizes := pick(r, [2]int{200, 2000}, [2]int{10000, 100000})
	type samples struct{ ns, bytes []float64 }
	got := make([][2]samples, len(scaledCommands))
	for round := range pick(r, 1, 3) {
		var sites [2]site
		for s, n := range sizes {
			name := fmt.Sprint("round", round, "-", n)
			sites[s] = site{filepath.Join(r.path(name), "project"), []string{"NATS_URL=" + nats.URL(), "ITEMREG_FLEET=" + name, "ITEMREG_DB=", "ITEMREG_TOKEN="}}
			if err := errors.Join(writeCommandInputs(r.path(name), n), writeScalingProject(sites[s].dir, n)); err != nil {
				return err
			}
		}
		for i, line := range scaledCommands {
			for s, site := range sites {
				if strings.HasPrefix(line, "migrate suggest") {
					if err := site.importNextRelease(); err != nil {
						return err
					}
				}
				used, err := site.run(line)
				if err != nil {
					return err
				}
				got[i][s] = samples{append(got[i][s].ns, used.ns), append(got[i][s].bytes, used.bytes)}
			}
		}
	}
	rows := [][]string{{"Command", "Time", "Growth", "Peak memory", "Growth"}}
	var worstTime, worstMemory float64
	for i, line := range scaledCommands {
		ns, bytes := percentile(got[i][1].ns, 50), percentile(got[i][1].bytes, 50)
		slower, larger := ns/percentile(got[i][0].ns, 50), bytes/max(1, percentile(got[i][0].bytes, 50))
		worstTime, worstMemory = max(worstTime, slower), max(worstMemory, larger)
		rows = append(rows, []string{"`" + line + "`", duration(ns), times(slower), megabytes(int64(bytes)), times(larger)})
	}
	printTable(fmt.Sprintf("Commands on %s items, and their growth from %s", grouped(sizes[1]), grouped(sizes[0])), rows)
	r.atMost("The command whose time grows most for ten times the data", worstTime, 12, 0)
	if runtime.GOOS == "linux" {
		r.atMost("The command whose memory grows most for ten times the data", worstMemory, 12, 0)
	}
	return nil
}
