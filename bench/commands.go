package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/itemreg/itemreg/internal/cli"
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

// scaledCommands run in this order, in a project with a schema, parents and references.
var scaledCommands = []string{
	"init --out proposed.yaml", "build", "get gear_0000007", "list --json", "list --where price>500", "search gaer",
	"refs set/s00001", "set gear_0000010 price=999", "export all.json", "export all.csv", "export all.xlsx",
	"import all.json --db copy.db", "strip old.db", "rename gear_0000020 renamed --db copy.db", "diff old.db copy.db",
	"migrate suggest old.db copy.db", "check --against old.db --db copy.db", "log --db copy.db", "revert 2 --db copy.db",
	"gen go -o items.go", "pack items.pack", "stats", "backup backup.db", "compact", "hashlab old.db.names", "symbolize old.db.names",
}

// runCommand returns the nanoseconds and, on Linux, the peak resident bytes.
func runCommand(dir, line string) (ns, bytes float64, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, 0, err
	}
	var stderr strings.Builder
	cmd, report := exec.Command(self, strings.Fields(line)...), filepath.Join(dir, ".peak")
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), childVariable+"="+report), &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return 0, 0, fmt.Errorf("itemreg %s: %w\n%s", line, err, stderr.String())
	}
	ns = float64(time.Since(start))
	text, err := os.ReadFile(report)
	kilobytes, _ := strconv.Atoi(string(text))
	return ns, float64(kilobytes) * 1024, err
}

func benchCommands(r *run) error {
	sizes := pick(r, [2]int{200, 2000}, [2]int{10000, 100000})
	type samples struct{ ns, bytes []float64 }
	got := make([][2]samples, len(scaledCommands))
	for round := range pick(r, 1, 3) {
		var dirs [2]string
		for s, n := range sizes {
			dirs[s] = r.path(fmt.Sprint(round, "-", n))
			if err := writeScalingProject(dirs[s], n); err != nil {
				return err
			}
		}
		for i, line := range scaledCommands {
			for s, dir := range dirs {
				ns, bytes, err := runCommand(dir, line)
				if err != nil {
					return err
				}
				got[i][s] = samples{append(got[i][s].ns, ns), append(got[i][s].bytes, bytes)}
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
