package promise_test

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/testkit/expect"
)

func TestFilesOfTheSecondReleaseOpen(t *testing.T) {
	workIn(t, "v2")
	today.do(t, "build project --layer sale --db project.db", "pack again.pack --target client --db project.db")
	holdsAll(t, "project.db")
	holdsAll(t, "named.pack")
	importsWhole(t)
	for _, db := range []string{"little.pack", "big.pack", "base.pack --patch update.patch"} {
		holdsItems(t, db, "release.json") // which names only an item's first parent
	}
	prints(t, "list --json --db client.pack", "client.json")
	prints(t, "list --json --db again.pack", "client.json")
	if littleEndian {
		holdsAll(t, "built.itemreg")
		holdsAll(t, "compact.itemreg")
		holdsItems(t, "release.itemreg", "release.json")
	}
}

// inBuilt works on the registry that was built, built again with layers, and changed twice.
func inBuilt(t *testing.T) {
	if !littleEndian {
		t.Skip("the registry was written on a little-endian machine")
	}
	workIn(t, "v2")
	t.Setenv("ITEMREG_DB", "built.itemreg")
}

func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	expect.Fails(t, errors.New(text), parts...)
}

func TestNotesOfTheSecondReleaseServe(t *testing.T) {
	inBuilt(t)
	prints(t, "log --json", "log.json")
	r, err := itemreg.Open("built.itemreg", &itemreg.Options{ReadOnly: true})
	ok(t, err)
	s := r.Snapshot()

	rules, err := gate.RulesOf(s)
	ok(t, err)
	expect.Equal(t, fmt.Sprint(rules, rules[0].Name, rules[0].Kinds), "[new.price >= old.price * 0.25 max_added: 50]cuts[weapon]")
	switched, _ := project.NextSwitch(s, 1)
	expect.Equal(t, switched, project.Switch{Revision: 2})
	expect.Equal(t, len(record.DecodeKeyless(s.Note(record.KeylessNote))), 3)
	shipped, isGuess, err := project.Shipped(s, s, "built.itemreg", "client")
	ok(t, err)
	expect.Equal(t, []any{isGuess, shipped.Len()}, []any{false, 5})

	// Only the note of a change knows that the cell said 0.0.
	today.do(t, "revert 4")
	says(t, read(t, "project/goods.csv"), "wand,Wand,live,dev,0.0,")
	says(t, today.do(t, "build project --layer sale", "check"), "revision 5")
}

func TestTranslationsOfTheSecondReleaseServe(t *testing.T) {
	inBuilt(t)
	says(t, today.do(t, "translate export - --lang de"), "#| msgid \"Tin\"\nmsgctxt \"tin_ingot#label\"")
	if stats := today.do(t, "stats"); strings.Contains(stats, "untracked") {
		t.Errorf("itemreg.translated has lost a line:\n%s", stats)
	}
	says(t, today.do(t, "translate import de.po", "translate import fr.xlf", "list --json"),
		`"de":"Zinnbarren"`, `"de":"Stab"`, `"de":"Macht {0} Schaden"`, `"fr":"Épée"`)

	const marks = "project/itemreg.translated"
	newer := strings.Replace(read(t, marks), "version 1", "version 2", 1)
	ok(t, os.WriteFile(marks, []byte(newer), 0o600))
	for _, command := range []string{"translate track", "set sword label.en=Blade"} {
		if out, worked := today(strings.Fields(command)...); worked || !strings.Contains(out, "newer itemreg") || read(t, marks) != newer {
			t.Errorf("with a newer record of translations, itemreg %s: %s", command, out)
		}
	}
}

// In a long history, a commit that adds a migration keeps only the earlier length of their record.
func TestALongHistoryOfTheSecondReleaseOpens(t *testing.T) {
	inBuilt(t)
	zipped, err := gzip.NewReader(strings.NewReader(read(t, "long.itemreg.gz")))
	ok(t, err)
	data, err := io.ReadAll(zipped)
	ok(t, err, os.WriteFile("long.db", data, 0o600))
	says(t, today.do(t, "check --db long.db", "stats --db long.db"), "sound: 1 item at revision 4", "data version 2")
	prints(t, "log axe --json --db long.db", "long.json")
}

// The change was cut off after the first of its two files.
func TestAJournalOfTheSecondReleaseIsFinished(t *testing.T) {
	workIn(t, "v2/unfinished")
	journal := read(t, "itemreg-unfinished.tmp")
	ok(t, os.WriteFile("itemreg-unfinished.tmp", []byte(strings.Replace(journal, `"version": 1`, `"version": 2`, 1)), 0o600))
	if out, worked := today("build"); worked || !strings.Contains(out, "version 2") {
		t.Errorf("with a newer journal: %s", out)
	}
	ok(t, os.WriteFile("itemreg-unfinished.tmp", []byte(journal), 0o600))
	today.do(t, "build")
	expect.Equal(t, read(t, "b.csv"), "key,part\nbow,oak_plank\n")
}
