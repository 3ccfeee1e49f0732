package codegen

import (
	"slices"
	"strings"
)

// Search in the readers follows package search, and is written only if [Input.Search] asks, since it is as large as the rest.

// csharpSearch writes the parts of one class. That gives up its name to a type of the schema.
func (w *writer) csharpSearch() {
	const class = "PackSearch"
	rename := []string{class, w.helper(class)}
	for _, name := range []string{"Search.cs", "SearchFilter.cs", "SearchIndex.cs", "SearchMatch.cs", "SearchWords.cs"} {
		w.include(name, nil, rename...)
	}
	w.include("SearchTables.cs", func() {
		for _, t := range searchTables() {
			w.linef("        public static readonly %s %s = new %[1]s(%[3]s);", t.sort, t.name, t.literal(w.indent+"            "))
		}
	}, rename...)
}

func (w *writer) tsSearch() {
	w.include("search_tables.ts", func() {
		for _, t := range searchTables() {
			w.linef("  %s: /* @__PURE__ */ table%s(%s),", t.name, t.sort, t.literal("    "))
		}
	})
	for _, name := range []string{"search_words.ts", "search_match.ts", "search_index.ts", "search.ts"} {
		w.include(name, nil)
	}
}

// literal returns the table's text as a sum of strings, which C# and TypeScript read alike.
func (t searchTable) literal(indent string) string {
	var lines []string
	for line := range slices.Chunk([]rune(t.text), 1000) {
		lines = append(lines, strings.NewReplacer(`\u003f`, "?", `\u005c`, `\\`).Replace(csharpText(string(line))))
	}
	return strings.Join(lines, " +\n"+indent)
}
