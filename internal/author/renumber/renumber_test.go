package renumber

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/gittest"
	"github.com/itemreg/itemreg/migrate"
)

// retiring returns, for names such as "1_a", files that each retire a name of their own.
func retiring(names ...string) (files []string) {
	for _, name := range names {
		files = append(files, "m/"+name+".yaml", "steps: [{retire: x"+name+"}]\n")
	}
	return files
}

// forked returns a repository in which main has 1_z, and the branch topic, which is checked out, 1_b and 2_b.
func forked(t *testing.T) *gittest.Repo {
	repo := gittest.New(t)
	repo.Commit()
	repo.Git("branch", "topic")
	repo.Commit(retiring("1_z")...)
	repo.Git("checkout", "topic")
	repo.Commit(retiring("1_b", "2_b")...)
	return repo
}

// outcome applies the plan and returns the folder's names, or else the error.
func outcome(t *testing.T, top string, opts Options) string {
	t.Helper()
	dir := filepath.Join(top, "m")
	plan, err := Prepare(dir, opts)
	if err != nil {
		return strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), "")
	}
	expect.OK(t, plan.Apply())
	return listing(t, dir)
}

// says compares an outcome with a whole listing, or with part of an error.
func says(got, want string) bool {
	if strings.Trim(want, "0123456789_ abyz") == "" {
		return got == want
	}
	return strings.Contains(got, want)
}

func listing(t *testing.T, dir string) string {
	files, err := readFolder(dir)
	expect.OK(t, err)
	var names []string
	for _, f := range files {
		names = append(names, strings.TrimSuffix(filepath.Base(f.Path), ".yaml"))
	}
	return strings.Join(names, " ")
}

func TestWhatGitSaysHasShipped(t *testing.T) {
	const mainStays, topicStays = "1_z 2_b 3_b", "1_b 2_b 3_z"
	for name, c := range map[string]struct {
		commands string // "clone" goes on in a new clone
		opts     Options
		want     string
	}{
		"main merged into the branch":     {"merge main", Options{}, mainStays},
		"a merge not yet committed":       {"merge --no-commit main", Options{}, mainStays},
		"a rebase":                        {"rebase main", Options{}, mainStays},
		"before the merge":                {"", Options{}, "2_b 3_b"},
		"the branch merged into main":     {"checkout main; merge topic -m custom; commit --allow-empty -m later", Options{}, mainStays},
		"a squash":                        {"checkout main; merge --squash topic; commit -m squashed; clone", Options{}, mainStays},
		"a fast-forward over a merge":     {"merge main; checkout main; merge topic", Options{}, mainStays},
		"a clone of that":                 {"merge main; checkout main; merge topic; clone", Options{}, "does not show whether origin/main was at"},
		"a clone after a usual merge":     {"checkout main; merge topic; clone", Options{}, mainStays},
		"a pull into main":                {"update-ref refs/remotes/origin/main main; checkout -B main topic; merge origin/main", Options{}, mainStays},
		"a main branch of another name":   {"update-ref refs/remotes/origin/live main; symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/live; merge main; branch -D main", Options{}, mainStays},
		"neither is on main":              {"merge main; branch -f main main~", Options{}, topicStays},
		"no main branch":                  {"merge main; branch -m main live", Options{}, "cannot tell what has shipped, since there is no branch main"},
		"no main branch, and a revision":  {"merge main; branch -m main live", Options{Revisions: []string{"live"}}, mainStays},
		"a revision overrules main":       {"merge main", Options{Revisions: []string{"topic~"}}, topicStays},
		"a revision with the clash":       {"merge main", Options{Revisions: []string{"topic"}}, "so it cannot have shipped"},
		"an option for a revision":        {"merge main", Options{Revisions: []string{"--all"}}, "is no git revision"},
		"a tag against main":              {"tag hotfix; merge main", Options{}, "1_b.yaml is in the tag hotfix and 1_z.yaml is in main, so both may have shipped"},
		"a tag against a revision":        {"tag -a -m text hotfix; merge main", Options{Revisions: []string{"main"}}, "both have shipped as number 1"},
		"a tag that is no release":        {"tag backup; tag v1 main; merge main", Options{Tags: []string{"v*"}}, mainStays},
		"a tag with the clash":            {"merge main; tag nightly", Options{}, mainStays},
		"a shallow clone":                 {"merge main; clone --depth=1", Options{}, "git fetch --unshallow"},
		"a file with a new title":         {"merge main; mv m/1_z.yaml m/01_y.yaml", Options{}, "01_y 2_b 3_b"},
		"main has the folder elsewhere":   {"merge main; checkout main; mv m old; commit -m moved; checkout topic", Options{}, mainStays},
		"main has a number below a tag's": {"rm m/1_b.yaml; commit -m gap; tag v1; checkout main; merge topic", Options{}, "1_z.yaml is in main, and so may have shipped, but the tag v1 is at data version 2"},
		"that, and the tag is named":      {"rm m/1_b.yaml; commit -m gap; tag v1; checkout main; merge topic", Options{Revisions: []string{"v1"}}, "2_b 3_z"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := forked(t)
			for command := range strings.SplitSeq(c.commands, ";") {
				if args := strings.Fields(command); len(args) > 0 && args[0] == "clone" {
					clone := t.TempDir()
					repo.Git(append(args, "--no-local", repo.Dir, clone)...)
					repo.Dir = clone
				} else if len(args) > 0 {
					repo.Git(args...)
				}
			}
			if got := outcome(t, repo.Dir, c.opts); !says(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestALateMigrationStaysAfterARenumberedOne(t *testing.T) {
	for _, commands := range []string{"merge late", "merge --no-commit late", "cherry-pick late~ late", "checkout late; merge topic", "checkout late; rebase topic"} {
		for _, shipped := range [][]string{nil, {"2_z", "3_z"}} {
			repo := forked(t)
			repo.Git("checkout", "-b", "late")
			repo.Commit(retiring("3_a")...)
			repo.Commit(retiring("4_y")...)
			repo.Git("checkout", "main")
			repo.Commit(retiring(shipped...)...)
			repo.Git("checkout", "topic")
			repo.Git("merge", "main")
			outcome(t, repo.Dir, Options{})
			repo.Commit()
			for command := range strings.SplitSeq(commands, ";") {
				repo.Git(strings.Fields(command)...)
			}
			want := "1_z 2_b 3_b 4_a 5_y"
			if shipped != nil {
				want = "1_z 2_z 3_z 4_b 5_b 6_a 7_y"
			}
			if got := outcome(t, repo.Dir, Options{}); got != want {
				t.Errorf("%s: got %q, want %q", commands, got, want)
			}
		}
	}
}

func TestHalfARebaseIsRefused(t *testing.T) {
	repo := forked(t)
	repo.Commit(retiring("3_b")...)
	repo.Git("-c", "sequence.editor=sed -i.bak s/^pick/edit/", "rebase", "--interactive", "main")
	if got := outcome(t, repo.Dir, Options{}); !says(got, "finish it first") {
		t.Errorf("got %q", got)
	}
	repo.Git("rebase", "--continue")
	expect.Equal(t, outcome(t, repo.Dir, Options{}), "1_z 2_b 3_b 4_b")
}

func TestOneNameOnBothBranches(t *testing.T) {
	repo := forked(t)
	repo.Git("rm", "-r", "m")
	repo.Commit("m/1_z.yaml", "steps: [{retire: other}]\n")
	expect.Equal(t, outcome(t, repo.Dir, Options{}), "2_z")
	repo.Git("checkout", "--force", "-B", "topic", "main")
	repo.Git("clean", "--force")
	repo.Commit("m/1_z.yaml", "steps: [{retire: other}]\n")
	expect.Equal(t, outcome(t, repo.Dir, Options{}), "1_z") // only edited
}

// release returns one that has been through some migrations.
func release(t *testing.T, records ...itemreg.MigrationRecord) Options {
	r, err := itemreg.Open("", &itemreg.Options{InMemory: true})
	expect.OK(t, err)
	expect.OK(t, r.Update(func(tx *itemreg.Tx) error { return tx.SetMigrations(records) }))
	return Options{Releases: []Release{{"old.pack", r.Snapshot()}}}
}

// folder writes files outside any repository.
func folder(t *testing.T, files ...string) string {
	top := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(top))
	expect.OK(t, os.Mkdir(filepath.Join(top, "m"), 0o755))
	for i := 0; i < len(files); i += 2 {
		expect.OK(t, os.WriteFile(filepath.Join(top, files[i]), []byte(files[i+1]), 0o644))
	}
	return top
}

func retired(version int, name, checksum string) itemreg.MigrationRecord {
	return itemreg.MigrationRecord{Version: version, Checksum: checksum, Moves: []itemreg.Move{{Step: gate.Retire, From: "x" + name}}}
}

func TestWhatAReleaseSaysHasShipped(t *testing.T) {
	both := release(t, retired(1, "1_a", ""))
	both.Releases = append(both.Releases, release(t, retired(1, "1_b", "")).Releases...)
	for want, opts := range map[string]Options{
		"1_b 2_a":                       release(t, retired(1, "1_b", "edited since")),
		"1_a 2_b":                       release(t, retired(1, "1_a", gate.Partial)),
		"8_a 9_b":                       release(t, retired(7, "7_absent", "")),
		"does not show whether":         release(t, itemreg.MigrationRecord{Version: 1, Checksum: gate.Partial}),
		"moves other names":             release(t, retired(1, "1_c", "")),
		"both have shipped as number 1": both,
		"cannot tell what has shipped":  {},
	} {
		if got := outcome(t, folder(t, retiring("1_a", "1_b")...), opts); !says(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestContradictions(t *testing.T) {
	for _, c := range [][3]string{
		{"{rename: a, to: b}", "{rename: A, to: c}", `1_late.yaml: this renames "A" to "c", but 1_out.yaml renames "a" to "b"`},
		{"{rename: a, to: c}", "{rename: b, to: c}", `this renames "b" to "c", but 1_out.yaml renames "a" to "c"`},
		{"{retire: a}", "{merge: a, into: b}", `this lets "a" lead to "b", but 1_out.yaml retires "a"`},
		{"{rename: a, to: b}, {free: a}", "{rename: a, to: c}", `but 1_out.yaml renames "a" to "b"`},
		{"{rename: a, to: b}", "{rename: c, to: a}", `1_late.yaml:1: the name is taken: "a" is an old name of "b"`},
		{"{retire: a}", "{merge: b, into: a}", `"a" was retired at 1_out.yaml:1`},
		{"{rename: a, to: b}", "{rename: a, to: b}, {rename: c, to: d}", "1_out 2_late"},
		{"{rename: a, to: b}", "{merge: c, into: a}", "1_out 2_late"},
		{"{rename: a, to: b}, {rename: b, to: a}", "{rename: a, to: c}", "1_out 2_late"},
	} {
		out, err := migrate.Parse("1_out.yaml", []byte("steps: ["+c[0]+"]"))
		expect.OK(t, err)
		top := folder(t, "m/1_out.yaml", "steps: ["+c[0]+"]", "m/1_late.yaml", "steps: ["+c[1]+"]")
		if got := outcome(t, top, release(t, itemreg.MigrationRecord{Version: 1, Checksum: out.Checksum()})); !says(got, c[2]) {
			t.Errorf("%s and %s give %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestAFailureUndoesTheRenames(t *testing.T) {
	top := folder(t, retiring("1_a", "1_b", "2_b", "3_b")...)
	expect.OK(t, os.Mkdir(filepath.Join(top, "m", "2_c.yaml"), 0o755), os.Rename(filepath.Join(top, "m", "1_b.yaml"), filepath.Join(top, "m", "1_c.yaml")))
	plan, err := Prepare(filepath.Join(top, "m"), release(t, retired(1, "1_a", "")))
	expect.OK(t, err)
	expect.Fails(t, plan.Apply(), "2_c.yaml is in the way", "nothing was changed")
	expect.Equal(t, listing(t, filepath.Join(top, "m")), "1_a 1_c 2_b 3_b")
}

// TestAnyBranchesKeepTheirOrder also cuts the first run short, as a kill would.
func TestAnyBranchesKeepTheirOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		var branches [3][]string
		var shipped []itemreg.MigrationRecord
		for b := range branches {
			for version := 1; version <= 5; version++ {
				if name := fmt.Sprintf("%d_%c%d", version, 'a'+b, version); rng.IntN(2) == 0 {
					if branches[b] = append(branches[b], name); b == 1 {
						shipped = append(shipped, retired(version, name, ""))
					}
				}
			}
		}
		top, opts := folder(t, retiring(slices.Concat(branches[:]...)...)...), release(t, shipped...)
		plan, err := Prepare(filepath.Join(top, "m"), opts)
		expect.OK(t, err)
		plan.Moves = plan.Moves[rng.IntN(len(plan.Moves)+1):]
		expect.OK(t, plan.Apply())
		outcome(t, top, opts)
		list, err := migrate.Load(filepath.Join(top, "m"))
		expect.OK(t, err)
		var after [3][]string
		for _, m := range list {
			b, name := m.Name[0]-'a', m.Moves()[0].From[1:]
			after[b] = append(after[b], name)
			if b == 1 && !strings.HasPrefix(name, fmt.Sprint(m.Version, "_")) || b != 1 && m.Version <= opts.Releases[0].Content.DataVersion() {
				t.Fatalf("of %v, %s now has the number %d", branches, name, m.Version)
			}
		}
		expect.Equal(t, after, branches)
	}
}
