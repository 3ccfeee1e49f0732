package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/gittest"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)(?: title=\"(.*?)\")?\n(.*?)^```$")
	prompt      = regexp.MustCompile(`(?m)^\$ `)
)

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// TestGuides follows each page in an empty folder. A block with a title is a
// file to write at that point. A console block has commands with all that they
// print, where a line of three dots stands for any lines.
func TestGuides(t *testing.T) {
	shell := testenv.Tool(t, "sh")
	for _, page := range []string{"README.md", "docs/guide-server.md", "docs/guide-designer.md", "docs/guide-release.md", "docs/layers.md", "docs/guide-client.md", "docs/translating.md"} {
		t.Run(filepath.Base(page), func(t *testing.T) {
			switch page {
			case "docs/guide-client.md":
				needCompilers(t)
			case "docs/guide-designer.md":
				testenv.Tool(t, "git")
			}
			t.Parallel()
			dir, commands := t.TempDir(), 0
			for _, block := range fencedBlock.FindAllStringSubmatch(readPage(t, filepath.Join(testenv.Root(), page)), -1) {
				language, file, text := block[1], block[2], block[3]
				if file != "" {
					writeFile(t, filepath.Join(dir, file), text)
				}
				if file == "main.go" {
					startModule(t, dir)
				}
				if language != "console" {
					continue
				}
				for _, exchange := range prompt.Split(strings.ReplaceAll(text, "\\\n", ""), -1)[1:] {
					command, want, _ := strings.Cut(exchange, "\n")
					cmd := exec.Command(shell, "-c", command)
					cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), gittest.Env(), []string{"GORACE=atexit_sleep_ms=0"})
					got, err := cmd.CombinedOutput()
					pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(want), "\\.\\.\\.\n", "(.*\n)*") + "$"
					if !regexp.MustCompile(pattern).MatchString(filepath.ToSlash(string(got))) || (err != nil) != strings.Contains(want, "itemreg: ") {
						t.Fatalf("$ %s\n%sended with %v, and the page shows\n%s", command, got, err, want)
					}
					commands++
				}
			}
			if commands == 0 {
				t.Error("the page has no commands")
			}
		})
	}
}

func needCompilers(t *testing.T) {
	testenv.Slow(t, "it runs four compilers")
	for _, tool := range []string{"mcs", "mono", "g++", "tsc", "node", "lua5.4"} {
		testenv.Tool(t, tool)
	}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// startModule does what go get would, with this checkout as the version.
func startModule(t *testing.T, dir string) {
	const module = "github.com/itemreg/itemreg"
	requirements := strings.Replace(readPage(t, filepath.Join(testenv.Root(), "go.mod")), module, "example.com/server", 1)
	writeFile(t, filepath.Join(dir, "go.mod"), fmt.Sprintf("%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", requirements, module, testenv.Root()))
	writeFile(t, filepath.Join(dir, "go.sum"), readPage(t, filepath.Join(testenv.Root(), "go.sum")))
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	readme := filepath.Join(testenv.Root(), "README.md")
	for _, page := range append(pages, readme) {
		if page != readme && !strings.Contains(readPage(t, readme), "(docs/"+filepath.Base(page)) {
			t.Errorf("the README does not list %s", filepath.Base(page))
		}
		prose := regexp.MustCompile("`[^`\n]*`").ReplaceAllString(fencedBlock.ReplaceAllString(readPage(t, page), ""), "")
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(prose, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchors(readPage(t, target)), link[2]) {
				t.Errorf("%s: %s leads nowhere", filepath.Base(page), link[0][1:])
			}
		}
	}
}

func anchors(page string) (list []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		text := regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		list = append(list, strings.ReplaceAll(text, " ", "-"))
	}
	return list
}
