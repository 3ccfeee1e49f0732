//go:build unix

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/gittest"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

// shell runs a command line in a folder, expects an exit status and some texts, and returns all that it prints.
func shell(t *testing.T, dir, line string, status int, texts ...string) string {
	t.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0", "GIT_EDITOR=true")
	out, _ := cmd.CombinedOutput()
	for _, text := range append(texts, "") {
		if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), text) {
			t.Fatalf("%s: %v, want %d and %q in\n%s", line, cmd.ProcessState, status, text, out)
		}
	}
	return string(out)
}

func weapons(rows string) string {
	return string(xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Weapons", Rows: "Spring prices|of|the|shop\nsku|price|weight\n" + strings.ReplaceAll(rows, "; ", "\n")}))
}

// branches commits three versions of a file: the base, then theirs on the branch "other" and ours on main.
func branches(r *gittest.Repo, file, base, ours, theirs string) {
	r.Commit(file, base)
	r.Git("checkout", "-B", "other")
	r.Commit(file, theirs)
	r.Git("checkout", "main")
	r.Commit(file, ours)
}

// offered returns the command that a message offers and that ends with some text.
func offered(t *testing.T, message, end string) string {
	t.Helper()
	command := regexp.MustCompile(`(?m)itemreg merge .*` + end + `$`).FindString(message)
	if command == "" {
		t.Fatalf("no command ends with %s in\n%s", end, message)
	}
	return command
}

func TestGitMergesWorkbooks(t *testing.T) {
	const folder, file = "Kim's 100% data", "Kim's 100% data/tables/all items.xlsx"
	r := gittest.New(t)
	dir := filepath.Join(r.Dir, folder)
	r.Commit(folder+"/itemreg.yaml", "sources:\n  - {files: tables/*.xlsx, key: sku, header_start: 2}\n", ".gitattributes", "*.xlsx binary\r\nold/*.csv merge=union")
	shell(t, r.Dir, "itemreg setup-git", 0, "Added 6 lines")
	shell(t, dir, "itemreg setup-git", 0, "Nothing to change")
	shell(t, r.Dir, "git check-attr merge a.xlsx a.csv old/a.csv", 0, "a.xlsx: merge: itemreg\na.csv: merge: itemreg\nold/a.csv: merge: union")
	values := func(dir string) string {
		return shell(t, dir, "itemreg diff --textconv 'tables/all items.xlsx' | grep :", 0)
	}

	branches(r, file, weapons("axe|10|1; bow|20|2"), weapons("bow|20|2; axe|11|1"), weapons("axe|10|5; bow|20|2; cap|30|3"))
	shell(t, r.Dir, "git merge other", 0, "Merged "+file)
	expect.Equal(t, values(dir), "axe  price: 11\naxe  weight: 5\nbow  price: 20\nbow  weight: 2\ncap  price: 30\ncap  weight: 3\n")
	shell(t, r.Dir, "git diff HEAD^", 0, "+axe  weight: 5")

	// The project file has a conflict too, and the commands are run where the user stands.
	r.Commit(file, weapons("axe|10|1; bow|20|2"))
	r.Git("checkout", "-B", "other")
	r.Commit(file, weapons("axe|13|1; bow|23|9"), folder+"/itemreg.yaml", "sources:\n  - {files: tables/*.xlsx, key: sku, header_start: 2} # theirs\n")
	r.Git("checkout", "main")
	r.Commit(file, weapons("axe|12|1; bow|22|2"), folder+"/itemreg.yaml", "sources:\n  - {files: tables/*.xlsx, key: sku, header_start: 2} # ours\n")
	message := shell(t, r.Dir, "git merge other", 1, file+`:Weapons!B3: axe: price: ours has "12" and theirs "13"; the base has "10"`, "2 conflicts")
	shell(t, r.Dir, "git commit", 128, "unmerged")
	shell(t, dir, "itemreg import --dry-run 'tables/all items.xlsx'", 1, "merge that is not settled")
	r.Write(folder+"/tables/~$all items.xlsx", "\x03Kim")
	shell(t, dir, offered(t, message, "--ours"), 1, "all items.xlsx", "open")
	expect.OK(t, os.Remove(filepath.Join(dir, "tables/~$all items.xlsx")))
	shell(t, dir, offered(t, message, `B3' --theirs`), 0, "settled 2 conflicts", "git add '../Kim")
	shell(t, dir, "git checkout --ours itemreg.yaml && git commit -a && git status --short && itemreg build", 0)
	expect.Equal(t, values(dir), "axe  price: 12\naxe  weight: 1\nbow  price: 23\nbow  weight: 9\n")
	shell(t, r.Dir, "git ls-files -co | grep orig", 1)
	shell(t, dir, "itemreg merge 'tables/all items.xlsx' --ours", 1, "git has no conflict")
}

func TestGitRebasesCSVInAWorktree(t *testing.T) {
	r := gittest.New(t)
	r.Commit("readme", "")
	dir := filepath.Join(t.TempDir(), "second tree")
	r.Git("config", "diff.itemreg.textconv", "cat")
	r.Git("worktree", "add", "--detach", dir)
	shell(t, dir, "itemreg setup-git && git add . && git commit -m attributes", 0, `diff.itemreg.textconv is "cat"`)
	r.Git("merge", strings.TrimSpace(shell(t, dir, "git rev-parse HEAD", 0)))
	branches(r, "-items.csv", "key,a,b\nx,1,1\n", "key,a,b\nx,2,1\n", "key,a,b\nx,3,4\n")
	message := shell(t, dir, "git checkout other && git rebase main", 1, `x: a: ours has "2" and theirs "3"`, "In a rebase")
	shell(t, dir, "cat ./-items.csv", 0, "key,a,b\n<<<<<<< ours\nx,2,4\n=======\nx,3,4\n>>>>>>> theirs\n")

	var report struct {
		Conflicts []struct{ Item, Path, Cell, Base, Ours, Theirs string }
		Commands  []string
	}
	expect.OK(t, json.Unmarshal([]byte(shell(t, dir, "itemreg merge ./-items.csv --json 2>/dev/null", 1)), &report))
	expect.Equal(t, report.Conflicts, []struct{ Item, Path, Cell, Base, Ours, Theirs string }{{"x", "a", "B2", "1", "2", "3"}})
	expect.Equal(t, report.Commands[1], offered(t, message, "--theirs"))

	// What was typed into the file meanwhile is not lost.
	shell(t, dir, "echo y,5,5 >> ./-items.csv && "+report.Commands[1]+" && cat ./-items.csv.orig", 0, "y,5,5")
	shell(t, dir, "git add ./-items.csv && itemreg merge ./-items.csv", 1, "git checkout --merge -- -items.csv")
	shell(t, dir, "git checkout --merge -- -items.csv; "+report.Commands[1], 0, "settled 1 conflict")
	shell(t, dir, "git add ./-items.csv && git rebase --continue && git show HEAD:./-items.csv", 0, "key,a,b\nx,3,4\n")
}

func TestTheBareDriverFindsItsFile(t *testing.T) {
	r := gittest.New(t)
	r.Git("config", "merge.tables.driver", "itemreg merge %O %A %B")
	r.Commit(".gitattributes", "* merge=tables\n", "itemreg.yaml", "sources: [{files: items.xlsx, key: sku, header_start: 2}]\n")
	branches(r, "items.xlsx", weapons("axe|1|1"), weapons("axe|1|1; bow|2|2"), weapons("bow|3|2; axe|1|1"))
	message := shell(t, r.Dir, "git merge other", 1, "items.xlsx:Weapons!B4: bow: price: both sides have added the row")
	shell(t, r.Dir, offered(t, message, "--theirs")+" && itemreg diff --textconv items.xlsx", 0, "bow  price: 3")
}

func TestMergeWithoutGit(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"base": weapons("axe|1|1"), "ours": weapons("axe|2|1"), "theirs": weapons("axe|3|4"), "text": "key,n\n"} {
		expect.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	shell(t, dir, "itemreg merge base ours", 2, "too few arguments")
	shell(t, dir, "itemreg merge base ours theirs --ours --theirs", 2, "both claim")
	shell(t, dir, "itemreg merge base ours text", 1, "(theirs): is not an XLSX workbook", "nothing was merged")
	shell(t, dir, "itemreg merge base ours theirs --ours=Z9", 1, `no conflict at "Z9"`)
	message := shell(t, dir, "itemreg merge base ours theirs --key sku --header-start 2", 1, "axe: price", "ours.orig")
	shell(t, dir, offered(t, message, "--ours")+" && itemreg diff --textconv --key sku --header-start 2 ours", 0, "axe  price: 2\naxe  weight: 4\n")
}

func TestAnInterruptedDiffLeavesNoFiles(t *testing.T) {
	r, temp := gittest.New(t), t.TempDir()
	r.Commit(".gitattributes", "*.csv filter=interrupt\n", "itemreg.yaml", "sources: [items.csv]\n", "items.csv", "key,n\nx,1\n")
	// The signal comes while git copies the table, and the filter is then cut off as it would be in a terminal.
	r.Git("config", "filter.interrupt.smudge", "kill -INT $COMMAND; sleep 0.2; false")
	shell(t, r.Dir, "COMMAND=$$ TMPDIR='"+temp+"' exec itemreg diff --git HEAD", 1, "interrupted")
	left, err := os.ReadDir(temp)
	expect.OK(t, err)
	expect.Equal(t, len(left), 0)
}

func TestACloneThatIsNotSetUp(t *testing.T) {
	r := gittest.New(t)
	branches(r, "items.csv", "key,a,b\nx,1,1\n", "key,a,b\nx,2,1\n", "key,a,b\nx,3,4\n")
	shell(t, r.Dir, "git merge other", 1, "CONFLICT")
	if message := shell(t, r.Dir, "itemreg merge items.csv", 1, "1 conflict"); strings.Contains(message, "rebase") || strings.Contains(message, ".orig") {
		t.Errorf("there is no rebase, and nothing to keep, but it says\n%s", message)
	}
	shell(t, r.Dir, "itemreg merge items.csv --ours && cat items.csv", 0, "x,2,4")
}
