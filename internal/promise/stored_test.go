//go:build !race

package promise_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/itemreg/itemreg/fleet"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/natstest"
)

// agree fails unless both releases print the same.
func agree(t *testing.T, writer, reader release, commands ...string) {
	t.Helper()
	for _, command := range commands {
		if want, got := writer.do(t, command), reader.do(t, command); got != want {
			t.Errorf("itemreg %s prints\n%.2000s\nand in the release that wrote the file\n%.2000s", command, got, want)
		}
	}
}

// testStoredFiles has one release work on a project that uses nothing new, and the other open all that this leaves and go on with it.
func testStoredFiles(t *testing.T, writer, reader release) {
	workIn(t, "game")
	writer.do(t, "build", "rename oak oak_plank", "rm cursed_ring")
	table := read(t, "weapons.csv")
	writer.do(t, "set iron_sword price=150", "backup backup.db",
		"strip stripped.db", "pack little.pack", "pack big.pack --endian big", "pack named.pack --keep-names", "pack part.pack --fields price,recipe --langs de")
	for _, format := range exportFormats {
		writer.do(t, "export out."+format)
		reader.do(t, "import out."+format+" --hash fnv1a --db "+format+".db")
		writer.do(t, "import out."+format+" --hash fnv1a --db own-"+format+".db")
		expect.Equal(t, reader.do(t, "export - --format json --db "+format+".db"), writer.do(t, "export - --format json --db own-"+format+".db"))
	}
	expect.Equal(t, reader.do(t, "export - --format json --db yaml.db"), read(t, "out.json"))

	// A registry that is its own master copy.
	ok(t, os.Mkdir("later", 0o700), os.WriteFile("later/0009_prices.yaml", []byte("steps: [{convert: price, expr: price * 2}, {add_tag: dear, where: price > 200}]"), 0o600))
	writer.do(t, "import out.json --db master.db", "migrate up --dir later --backup master.bak --db master.db")
	migrated := writer.do(t, "export - --format json --db master.db")
	writer.do(t, "set oak price=5 --db master.db")

	for _, db := range []string{"items.db", "backup.db", "master.db", "master.bak"} {
		agree(t, writer, reader, "log --json --db "+db)
	}
	for _, db := range []string{"items.db", "backup.db", "master.db", "master.bak", "stripped.db", "little.pack", "big.pack", "named.pack", "part.pack"} {
		reader.do(t, "check --db "+db)
		agree(t, writer, reader, "list --json --db "+db, "export - --format json --db "+db, "get TIN_BAR --json --db "+db)
	}
	reader.do(t, "pack again.pack", "strip again.db")
	for theirs, ours := range map[string]string{"little.pack.names": "again.pack.names", "stripped.db.names": "again.db.names"} {
		if read(t, theirs) != read(t, ours) {
			t.Errorf("the releases write %s with other bytes", theirs)
		}
	}
	ok(t, os.Remove("stripped.db.names"), os.Remove("little.pack.names"))
	agree(t, writer, reader, "list --json --db stripped.db", "list --json --db little.pack")

	// The sources as they were changed give the same items, and the history still leads back.
	reader.do(t, "build --db rebuilt.db", "build", "revert 4", "revert 3 --db master.db")
	expect.Equal(t, reader.do(t, "export - --format json --db rebuilt.db"), read(t, "out.json"))
	expect.Equal(t, read(t, "weapons.csv"), table)
	expect.Equal(t, writer.do(t, "export - --format json --db master.db"), migrated)
	writer.do(t, "check", "build")
}

// testAwkwardExports exports names and values that mean something in the other release's tables.
func testAwkwardExports(t *testing.T, writer, reader release) {
	t.Chdir(t.TempDir())
	ok(t, os.WriteFile("in.yaml", []byte(`
- name: a,b|c
  tags: ["x:add"]
  fields: {"price:add": 1, "on:remove": boom, $add: 2, "c#sep=;": a;b, "R{n}": 3, "*list": 4, "#IGNORE": true, "[pos": 5, "a:date": 6,
    day: 1/2/2024, wait: "1:30:00", sum: =1+1, share: 50%, error: "#N/A", markup: <b>, change: {$multiply: {a: 2}}, numbered: {"1": 2.0}}
- {name: child, parent: "a,b|c", fields: {nothing: null, empty: [], code: "0x1F"}}
`), 0o600))
	writer.do(t, "import in.yaml")
	for _, format := range exportFormats {
		writer.do(t, "export out."+format)
		reader.do(t, "import out."+format+" --db "+format+".db")
		expect.Equal(t, reader.do(t, "export - --format json --db "+format+".db"), writer.do(t, "export - --format json"))
	}
}

// testFleet has one release make a fleet, and both publish to it and follow it in turn.
func testFleet(t *testing.T, writer, reader release) {
	workIn(t, "game")
	cluster, err := natstest.Start(t.TempDir(), 1, nil)
	ok(t, err)
	t.Cleanup(cluster.Close)
	t.Setenv("NATS_URL", cluster.URL())
	t.Setenv("ITEMREG_FLEET", "game")
	serves := func(r release, channel, want string) {
		t.Helper()
		r.do(t, "fleet follow "+channel+" --once --db "+channel+".db") // over the copy that the other release left
		expect.Equal(t, r.do(t, "list --json --db "+channel+".db"), want)
	}
	publish := func(r release, price string) (items string) {
		t.Helper()
		r.do(t, "set iron_sword price="+price, "fleet publish live --keep 3 -m price_"+price)
		return r.do(t, "list --json")
	}
	writer.do(t, "build")
	publish(writer, "101")
	second := publish(writer, "102")
	serves(reader, "live", second)
	third := publish(reader, "103")
	serves(writer, "live", third)
	writer.do(t, "fleet rollback live")
	serves(reader, "live", second)

	type channel struct {
		Current  int
		Releases []fleet.Release
	}
	var seen [2]channel
	for i, r := range []release{writer, reader} {
		ok(t, json.Unmarshal([]byte(r.do(t, "fleet status live --json")), &seen[i]))
	}
	expect.Equal(t, seen[1], seen[0])
	expect.Equal(t, []any{seen[0].Current, len(seen[0].Releases), seen[0].Releases[0].Message}, []any{2, 3, "price_103"})

	// Only today's can promote, which gives the object another sort of name.
	today.do(t, "fleet promote live copy")
	serves(writer, "copy", second)
	serves(reader, "copy", second)
	reader.do(t, "fleet publish copy", "fleet rollback copy")
	serves(writer, "copy", second)
}
