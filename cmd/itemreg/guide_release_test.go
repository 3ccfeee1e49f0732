package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/itemreg/itemreg/internal/testenv"
)

// TestReleaseGuide makes a script of the guide itself. A block with a title is a
// file to write at that point, and a console block has commands with all that they print.
func TestReleaseGuide(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "guide-release.md"))
	if err != nil {
		t.Fatal(err)
	}
	var script txtar.Archive
	run := func(line string) { script.Comment = append(script.Comment, line+"\n"...) }
	keep := func(text string) string {
		name := strings.Repeat("x", len(script.Files)+1)
		script.Files = append(script.Files, txtar.File{Name: name, Data: []byte(text)})
		return name
	}
	blocks := regexp.MustCompile("(?ms)^```(\\w+)(?: title=\"(.*?)\")?\n(.*?)^```$")
	for _, block := range blocks.FindAllStringSubmatch(strings.ReplaceAll(string(page), "\r\n", "\n"), -1) {
		if file := block[2]; file != "" {
			run("mkdir " + filepath.ToSlash(filepath.Dir(file)))
			run("cp " + keep(block[3]) + " " + file)
		} else if block[1] == "console" {
			for _, exchange := range regexp.MustCompile(`(?m)^\$ `).Split(strings.ReplaceAll(block[3], "\\\n", ""), -1)[1:] {
				command, output, _ := strings.Cut(exchange, "\n")
				switch program, rest, _ := strings.Cut(command, " "); program {
				case "itemreg":
					run("shows " + keep(output) + " " + command)
				case "cat":
					run("cmp " + rest + " " + keep(output))
				default:
					run(command)
				}
			}
		}
	}
	if !strings.Contains(string(script.Comment), "itemreg migrate saves") {
		t.Fatal("found no commands in the guide")
	}
	path := filepath.Join(t.TempDir(), "guide.txtar")
	if err := os.WriteFile(path, txtar.Format(&script), 0o600); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Files: []string{path}, Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"shows": func(ts *testscript.TestScript, _ bool, args []string) {
			err := ts.Exec(args[1], args[2:]...)
			want, got := ts.ReadFile(args[0]), filepath.ToSlash(ts.ReadFile("stdout")+ts.ReadFile("stderr"))
			if got != want || (err != nil) != strings.Contains(want, "itemreg: ") {
				ts.Fatalf("the command ended with %v, and the guide shows:\n%s", err, want)
			}
		},
	}})
}
