package writeback

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
)

var update = flag.Bool("update", false, "rewrite the outcomes in testdata; read them before you commit")

// Each archive holds a project, and then sections named "$ command" with the
// lines that the command removes and adds, or its refusal. Each starts from the
// project as it is in the archive.
func TestEditsChangeTheseLines(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			ok(t, err)
			files := projectIn(archive)
			for i, section := range archive.Files {
				command, isCommand := strings.CutPrefix(section.Name, "$ ")
				if !isCommand {
					continue
				}
				got := outcome(t, files, command, "\n")
				if archive.Files[i].Data = []byte(got); got != string(section.Data) && !*update {
					t.Errorf("%s gives\n%swant\n%s", command, got, section.Data)
				}
				if i%testenv.Size(4, 1) > 0 {
					continue
				}
				if windows := outcome(t, files, command, "\r\n"); windows != got && !strings.Contains(command, "↵") {
					t.Errorf("%s with CRLF gives\n%swant\n%s", command, windows, got)
				}
			}
			if *update {
				ok(t, os.WriteFile(path, txtar.Format(archive), 0o666))
			}
		})
	}
}

func projectIn(archive *txtar.Archive) map[string]string {
	files := map[string]string{}
	for _, f := range archive.Files {
		if !strings.HasPrefix(f.Name, "$ ") {
			files[f.Name] = string(f.Data)
		}
	}
	return files
}

func outcome(t *testing.T, files map[string]string, command, eol string) string {
	t.Helper()
	before := map[string]string{}
	for name, text := range files {
		before[name] = strings.ReplaceAll(text, "\n", eol)
	}
	s := newSite(t, before)
	var b strings.Builder
	local := func(err error) string {
		return filepath.ToSlash(strings.ReplaceAll(err.Error(), s.dir+string(filepath.Separator), "")) + "\n"
	}
	warn := func(p source.Problem) { b.WriteString("warning: " + local(p)) }
	if err := s.doWith(Options{Warn: warn}, strings.ReplaceAll(command, " && ", "\n")); err != nil {
		if s.expect(before); !errors.Is(err, ErrUnwritable) || !isProblems(err) {
			t.Errorf("%s: %v is no refusal", command, err)
		}
		return local(err)
	}
	after := s.files()
	for _, name := range value.SortedKeys(before, after) {
		if before[name] == after[name] {
			continue
		}
		if text := after[name]; before[name] != "" && strings.Count(text, eol) != strings.Count(text, "\n") && !strings.Contains(command, "↵") {
			t.Errorf("%s: %s has mixed line ends", command, name)
		}
		lines := strings.Split(string(diff.Diff("a", []byte(files[name]), "b", []byte(strings.ReplaceAll(after[name], eol, "\n")))), "\n")
		fmt.Fprintf(&b, "%s\n", name)
		number := 0
		for _, line := range lines[3:] {
			if _, err := fmt.Sscanf(line, "@@ -%d", &number); err == nil || line == "" {
				continue
			}
			if line[0] != ' ' {
				fmt.Fprintf(&b, "%3d %s\n", number, line)
			}
			number += count(line[0] != '+')
		}
	}
	return b.String()
}
