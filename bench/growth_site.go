package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A site is a folder in which commands run, with a fleet of its own.
type site struct {
	program, dir string
	env          []string
}

// A usage is what a process took.
type usage struct {
	cpu   float64 // nanoseconds of all processors
	bytes float64 // resident at the peak, on Linux
}

func (s site) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = s.dir
	cmd.Env = slices.Concat(os.Environ(), s.env, []string{"ITEMREG_DB=", "ITEMREG_TOKEN=", "ITEMREG_FLEET=" + filepath.Base(s.dir)})
	return cmd
}

// run runs a step, in whose line $NAME stands for the words of the file .NAME. The editor runs
// until it has answered a list and a search.
func (s site) run(st step) (used usage, err error) {
	if st.prepare != nil {
		if err := st.prepare(s); err != nil {
			return used, err
		}
	}
	cmd := s.command(s.program, strings.Fields(os.Expand(st.line, func(name string) string { return s.read("." + name) }))...)
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	if cmd.Args[1] == "edit" {
		used.bytes, err = tryEditor(cmd)
	} else if err = cmd.Start(); err == nil {
		used.bytes, err = waitForPeak(cmd)
	}
	if err == nil && !bytes.Contains(out.Bytes(), []byte(st.want)) {
		err = fmt.Errorf("the output lacks %q", st.want)
	}
	if err != nil {
		return used, fmt.Errorf("itemreg %s: %w\n%.2000s", st.line, err, out.Bytes())
	}
	used.cpu = float64(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime())
	return used, nil
}

// after returns a preparation that runs commands.
func after(lines ...string) func(site) error {
	return func(s site) error {
		for _, line := range lines {
			if _, err := s.run(step{line: line}); err != nil {
				return err
			}
		}
		return nil
	}
}

func (s site) read(name string) string {
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	must(err)
	return string(text)
}

// residentPeak returns the most bytes that a process has had resident. It is 0 once that has ended, and on other
// systems than Linux. The figure that a parent gets from the system at the end would include its own peak.
func residentPeak(p *os.Process) float64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid))
	_, figure, _ := strings.Cut(string(text), "VmHWM:")
	figure, _, _ = strings.Cut(figure, "kB")
	kilobytes, _ := strconv.Atoi(strings.TrimSpace(figure))
	return float64(kilobytes) * 1024
}

// waitForPeak waits for a command that has started, and returns its last [residentPeak].
func waitForPeak(cmd *exec.Cmd) (peak float64, err error) {
	for ; ; time.Sleep(2 * time.Millisecond) {
		now := residentPeak(cmd.Process)
		if now == 0 {
			return peak, cmd.Wait()
		}
		peak = now
	}
}

// tryEditor starts the editor, asks it for items, returns its [residentPeak], and stops it.
func tryEditor(cmd *exec.Cmd) (peak float64, err error) {
	cmd.Stdout = nil
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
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
		return 0, err
	}
	client := http.Client{Timeout: 2 * time.Minute}
	for _, query := range []string{"limit=100", "limit=100&q=gaer"} {
		response, err := client.Get(editor.URL + "api/v1/items?" + query)
		if err != nil {
			return 0, err
		}
		body, err := io.ReadAll(response.Body)
		if err = errors.Join(err, response.Body.Close()); err != nil {
			return 0, err
		} else if response.StatusCode != http.StatusOK || !strings.Contains(string(body), "gear_") {
			return 0, fmt.Errorf("the editor's answer to %s has no items: %s %.200s", query, response.Status, body)
		}
	}
	return residentPeak(cmd.Process), nil
}
