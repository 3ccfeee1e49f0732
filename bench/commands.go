package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/itemreg/itemreg/internal/testkit/natstest"
)

func init() { register(48, "commands", benchCommands) }

// sourceSteps read or write a [scaledProject]'s files, and so run for each format. They leave
// first.db as it was before their changes.
func sourceSteps(extension string) []step {
	first, ours, theirs := "items/0000"+extension, "ours"+extension, "theirs"+extension
	steps := []step{
		{line: "init items names sets.csv --out proposed.yaml"},
		{line: "build", want: " added"},
		{line: "diff " + first + " " + theirs, want: "new_9", prepare: after("backup first.db")},
	}
	if extension != ".yaml" { // git merges that by lines
		steps = append(steps, step{line: fmt.Sprint("merge ", first, " ", ours, " ", theirs, " --path ", first, " -o merged", extension)})
	}
	return append(steps, []step{
		{line: "build", note: "after a file changed", want: " changed", prepare: func(s site) error { return writeFiles(s.dir, map[string]string{first: s.read(ours)}) }},
		{line: "set gear_0000010 price=2000", want: "Saved"},
		{line: "rm $LEAVES", want: "Saved"},
		{line: "revert 4", want: "Saved"},
		{line: "rename gear_0000001 renamed", want: "Saved"},
		{line: "translate export fr.po --lang fr", want: " missing"},
		{line: "translate import fr.po", want: " added", prepare: rewritten("fr.po", "fr.po", `msgid "Gear (\d+)"\nmsgstr ""`, "msgid \"Gear $1\"\nmsgstr \"Objet $1\"")},
		{line: "export all" + extension},
		{line: "import all" + extension + " --db imported.db", want: " added"},
	}...)
}

// projectSteps follow those. They read the sources just as a build does, and so run for one format only.
var projectSteps = []step{
	{line: "build --layer sale", want: " changed"},
	{line: "check --layers"},
	{line: "diff --git HEAD", want: "price", prepare: commitAndEdit},
	{line: "translate track"},
	{line: "translate accept gear_0000003", prepare: after("set gear_0000003 label.en=Axe")},
	{line: "edit --addr 127.0.0.1:0 --json"},
}

// registrySteps come last, and read no source.
var registrySteps = []step{
	{line: "get gear_0000007"},
	{line: "list --json"},
	{line: "list --where price>500", want: "gear_"},
	{line: "search gaer", want: "gear_"},
	{line: "refs renamed", want: "gear_"},
	{line: "log --values"},
	{line: "stats"},
	{line: "export all.json"},
	{line: "export all.lua --target client"},
	{line: "import all.json --db copy.db", want: " added"},
	{line: "strip old.db --db first.db"},
	{line: "diff first.db copy.db", want: "Objet"},
	{line: "check --against old.db"},
	{line: "migrate suggest copy.db next.db", want: "tool_", prepare: importNextRelease},
	{line: "migrate up --dir moves --db copy.db", want: "Applied 1"},
	{line: "migrate saves saves --at bag[*].item --version-at version --out migrated --db copy.db"},
	{line: "gen go -o items.go"},
	{line: "gen csharp -o Items.cs"},
	{line: "gen cpp -o items.hpp"},
	{line: "gen ts --reader -o items.ts"},
	{line: "gen jsonschema -o items.schema.json"},
	{line: "pack new.pack"},
	{line: "patch old.pack new.pack -o new.patch", prepare: after("pack old.pack --db first.db")},
	{line: "get renamed --patch new.patch --db old.pack"},
	{line: "backup backup.db"},
	{line: "compact"},
	{line: "hashlab old.db.names"},
	{line: "symbolize old.db.names"},
	{line: "fleet publish live"},
	{line: "fleet follow live --once --db followed.db"},
}

// rewritten returns a preparation that copies a file, and replaces what matches a pattern.
func rewritten(from, to, pattern, replacement string) func(site) error {
	return func(s site) error {
		return writeFiles(s.dir, map[string]string{to: regexp.MustCompile(pattern).ReplaceAllString(s.read(from), replacement)})
	}
}

// importNextRelease makes next.db from the export. One item in a hundred has a
// new name and nothing leads to it from the old one, so suggest has work to do.
func importNextRelease(s site) error {
	if err := rewritten("all.json", "next.json", `gear_(\d{5}00)`, "tool_$1")(s); err != nil {
		return err
	}
	return after("import next.json --db next.db")(s)
}

// commitAndEdit puts the project into git, and then changes a price.
func commitAndEdit(s site) error {
	for _, line := range []string{
		"init", "add itemreg.yaml sets.csv sale.csv items names migrations",
		"-c user.name=bench -c user.email=bench@example.com -c commit.gpgsign=false -c maintenance.auto=false commit -m Items",
	} {
		if out, err := s.command("git", strings.Fields(line)...).CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w\n%s", line, err, out)
		}
	}
	return after("set gear_0000010 price=2001")(s)
}

// scaledProjects returns a project in each format for each way in which it can grow.
func scaledProjects() (inputs []scaledInput) {
	for _, format := range []struct{ name, extension string }{{"CSV", ".csv"}, {"YAML", ".yaml"}, {"XLSX", ".xlsx"}} {
		steps := sourceSteps(format.extension)
		if format.extension == ".csv" {
			steps = slices.Concat(steps, projectSteps, registrySteps)
		}
		add := func(axis string, n int, project func(n int) scaledProject) {
			inputs = append(inputs, scaledInput{axis + " of " + format.name, n, func(n int) map[string]string { return project(n).withInputs() }, steps})
		}
		add("rows", 30000, func(n int) scaledProject { return scaledProject{n, 1, 0, format.extension} })
		add("files", 500, func(n int) scaledProject { return scaledProject{20 * n, n, 0, format.extension} })
		add("columns", 1000, func(n int) scaledProject { return scaledProject{300, 1, max(n-10, 0), format.extension} })
	}
	return inputs
}

func benchCommands(r *run) error {
	nats, err := natstest.Start(r.path("nats"), 1, func(*server.Options) {})
	if err != nil {
		return err
	}
	defer nats.Close()
	inputs := scaledProjects()
	if r.quick { // each format and each axis once
		inputs = []scaledInput{inputs[0], inputs[4], inputs[8]}
	}
	all, err := r.measureGrowth(inputs, 2, "NATS_URL="+nats.URL())
	r.printGrowth("Growth of each command", all, growth.command)
	return err
}
