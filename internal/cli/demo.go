package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/cli/demo"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/search"
)

func init() { register(groupData, demoCommand) }

func demoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Write a sample project, build it and look items up",
		Long: `Write a sample project into DIR (by default itemreg-demo), build it, and look some items up.
The sample has a workbook, CSV, JSON and YAML tables, a schema with rules, templates, references,
translations, a migration, an event and a target for clients. No existing file is replaced.`,
		Example: "  itemreg demo\n  itemreg demo smithy",
		Args:    argCount(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := cmp.Or(strings.Join(args, ""), "itemreg-demo")
			if err := demo.Write(dir); err != nil {
				return err
			}
			db := cmp.Or(a.dbFlag, filepath.Join(dir, "items.db"))
			checkout, result, err := a.build(dir, db, project.BuildOptions{})
			if err != nil {
				return err
			}
			lookups := demoLookups(result.Snapshot)
			if a.json {
				return a.printJSON(map[string]any{"dir": dir, "db": db, "items": result.Snapshot.Len(), "lookups": lookups})
			}
			a.printDemo(checkout, result.Snapshot, db, lookups)
			return nil
		},
	}
}

type demoLookup struct {
	By   string        `json:"by"`
	Text string        `json:"text"`
	Item *itemreg.Item `json:"item"`
}

func demoLookups(s *itemreg.Snapshot) []demoLookup {
	hash := s.Hasher().Sum("iron_sword")
	byName, _ := s.Lookup("IRON_SWORD")
	byHash, _ := s.Get(hash)
	byID, _ := s.ByID(101)
	byOldName, _ := s.Lookup("tin_bar")
	lookups := []demoLookup{{"name", "IRON_SWORD", byName}, {"hash", hash.Hex(), byHash}, {"id", "101", byID}, {"old name", "tin_bar", byOldName}}
	for _, text := range []string{"embr blade", "eichenschild"} {
		for _, hit := range search.Scan(s, search.Query{Text: text, Limit: 1}).Hits {
			lookups = append(lookups, demoLookup{"search", text, hit.Item})
		}
	}
	return slices.DeleteFunc(lookups, func(l demoLookup) bool { return l.Item == nil })
}

func (a *app) printDemo(c *project.Checkout, s *itemreg.Snapshot, db string, lookups []demoLookup) {
	dir := c.Project.Dir()
	a.printf("Wrote a sample project to %s, and built %s into %s.\n\n", dir, numeral.Count(s.Len(), "item"), db)
	var rows [][]string
	for _, in := range c.Inputs {
		at := in.Place()
		at.File = project.Relative(dir, at.File)
		rows = append(rows, []string{"  " + at.String(), numeral.Count(in.Records, "record")})
	}
	a.table(rows)
	a.printf("\nLooking items up:\n\n")
	rows = nil
	for _, l := range lookups {
		price, _ := l.Item.Int("price")
		rows = append(rows, []string{"  by " + l.By, l.Text, "→ " + l.Item.Name(), fmt.Sprintf("%s, price %d", l.Item.Label("en"), price)})
	}
	a.table(rows)
	if strings.ContainsAny(dir, " '&();") {
		dir = strconv.Quote(dir)
	}
	a.printf("\nTry next:\n\n  cd %s\n", dir)
	if a.dbFlag != "" {
		a.printf("  itemreg build\n")
	}
	a.table([][]string{
		{"  itemreg get iron_sword", "# a row of " + demo.Workbook + ", with what it inherits"},
		{"  itemreg search potoin", "# forgives typing errors, in any language"},
		{"  itemreg refs iron_bar", "# where an item is used"},
		{`  itemreg list --where "price > 1000"`, "# filters by any field"},
		{"  itemreg gen go", "# constants and types; also csharp, cpp and ts"},
		{"  itemreg diff --layer weekend", "# what the event in events/weekend.csv would change"},
		{"  itemreg pack client.pack --target client", "# only what players may see"},
		{"  itemreg edit", "# the editor, in your browser"},
		{"  itemreg build --watch", "# now save a table with a mistake in it"},
	})
}
