package main

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/codegen"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/search"
)

func init() { register(55, "clientsearch", benchClientSearch) }

// clientPrograms time a generated reader's search, and the scan of [levenshteinSearcher] in the same language.
// Each reads items.pack, labels.txt and keys.txt. It prints the nanoseconds to build the index, and for each key
// the nanoseconds of both, the bytes that search allocated, and the hits of both.
//
//go:embed clients
var clientPrograms embed.FS

// A searchClient is a language, with the commands that build and run its program.
type searchClient struct {
	name, lang, file string
	build, run       []string
}

var searchClients = []searchClient{
	{"C# on Mono", "csharp", "Items.cs", strings.Fields("mcs -optimize -out:search.exe Items.cs search.cs"), []string{"mono", "search.exe"}},
	{"TypeScript on Node", "ts", "items.ts", strings.Fields("tsc --strict --target es2020 --lib es2020 --module commonjs search.ts"), []string{"node", "search.js"}},
}

// warmLabels is how many labels are typed before the timing starts, so that both searchers have been compiled.
const warmLabels = 6

// A keystroke is the text so far, and what both searchers must find for it.
type keystroke struct {
	text, hits, nearest string
	warming, first      bool
	tagged              bool // the baseline knows no tags, so these are timed apart
}

func benchClientSearch(r *run) error {
	n := pick(r, 1000, 20000)
	if r.real != nil || flag.Lookup("sizes").Value.String() != "" {
		n = r.sizes[0]
	}
	keys, err := r.writeClientInput(r.catalogue(n))
	if err != nil {
		return err
	}
	rows := [][]string{{"Reader", "Build", "Median", "99th percentile", "First key", "With a #tag", "Levenshtein: median", "99th percentile", "First key", "Bytes per key", "With a #tag"}}
	for _, c := range searchClients {
		output, err := r.runClient(c)
		if errors.Is(err, exec.ErrNotFound) {
			fmt.Printf("\nSearch in %s is skipped: %v\n", c.name, err)
			continue
		} else if err != nil {
			return err
		}
		row, err := r.clientFigures(c, n, keys, output)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		rows = append(rows, row)
	}
	printTable(fmt.Sprintf("Search in the generated readers, among the names and labels of %s items: %s keystrokes", grouped(n), grouped(len(keys))), rows)
	return nil
}

func (r *run) writeClientInput(c catalogue) ([]keystroke, error) {
	defs := make([]itemreg.Definition, len(c.names))
	for i, name := range c.names {
		if c.labels[i] == "" {
			c.labels[i] = name
		}
		defs[i] = itemreg.Definition{Name: name, Tags: []string{c.items[i].Rarity}, Labels: map[string]string{"en": c.labels[i]}}
	}
	reg, err := itemreg.New(defs...)
	if err != nil {
		return nil, err
	}
	ix, nearest := search.New(reg.Snapshot()), levenshteinSearcher(c.labels)
	var keys []keystroke
	var lines []string
	for n, t := range typedLabels(c.labels, warmLabels+pick(r, 5, 20)) {
		text, tag := []rune([]string{t.label, t.mistyped}[n%2]), []string{"#rare ", "", "", "", ""}[n%5]
		for i := range text {
			k := keystroke{text: tag + string(text[:i+1]), warming: n < warmLabels, first: i == 0, tagged: tag != ""}
			for _, hit := range ix.Search(search.Query{Text: k.text, Limit: searchLimit}) {
				k.hits += hit.Item.Name() + "|"
			}
			k.nearest = strings.Join(nearest(k.text), "|")
			keys, lines = append(keys, k), append(lines, k.text)
		}
	}
	programs, _ := fs.Sub(clientPrograms, "clients") // it is embedded
	return keys, errors.Join(os.CopyFS(r.dir, programs), pack.WriteFile(r.path("items.pack"), reg.Snapshot(), &pack.Options{KeepNames: true}),
		os.WriteFile(r.path("labels.txt"), []byte(strings.Join(c.labels, "\n")), 0o600), os.WriteFile(r.path("keys.txt"), []byte(strings.Join(lines, "\n")), 0o600))
}

func (r *run) runClient(c searchClient) (string, error) {
	source, err := codegen.Generate(c.lang, codegen.Input{Reader: true, Search: true})
	if err == nil {
		err = source.Save(r.path(c.file))
	}
	var output []byte
	for _, command := range [][]string{c.build, c.run} {
		if err == nil {
			cmd := exec.Command(command[0], command[1:]...)
			cmd.Dir = r.dir
			output, err = cmd.CombinedOutput()
		}
	}
	if err != nil {
		return "", fmt.Errorf("%w%s", err, strings.TrimRight("\n"+string(output), "\n"))
	}
	return string(output), nil
}

// clientFigures checks a program's answers, and returns its row.
func (r *run) clientFigures(c searchClient, items int, keys []keystroke, output string) ([]string, error) {
	lines := strings.Split(strings.TrimSuffix(output, "\n"), "\n")
	if len(lines) != 1+len(keys) {
		return nil, fmt.Errorf("%d lines for %d keys", len(lines), len(keys))
	}
	number := func(text string) float64 {
		n, err := strconv.ParseFloat(text, 64)
		must(err)
		return n
	}
	var own, scan, ownFirst, scanFirst, tagged []float64
	var bytes, taggedBytes float64
	for i, k := range keys {
		f := strings.Split(lines[1+i], "\t")
		switch {
		case len(f) != 5 || f[3] != k.hits || f[4] != k.nearest:
			return nil, fmt.Errorf("%q gives %q, and in Go %q and %q", k.text, f, k.hits, k.nearest)
		case k.warming:
		case k.tagged:
			tagged, taggedBytes = append(tagged, number(f[0])), taggedBytes+number(f[2])
		default:
			own, scan, bytes = append(own, number(f[0])), append(scan, number(f[1])), bytes+number(f[2])
			if k.first {
				ownFirst, scanFirst = append(ownFirst, number(f[0])), append(scanFirst, number(f[1]))
			}
		}
	}
	r.atLeast(fmt.Sprintf("Search in %s, median keystroke, %s items, against Levenshtein", c.name, grouped(items)), percentile(scan, 50)/percentile(own, 50), 10, 0)
	at := func(samples []float64, p float64) string { return duration(percentile(samples, p)) }
	row := []string{c.name, duration(number(lines[0])), at(own, 50), at(own, 99), at(ownFirst, 50), at(tagged, 50), at(scan, 50), at(scan, 99), at(scanFirst, 50), "", ""}
	if c.lang == "csharp" {
		row[9], row[10] = figure(bytes/float64(len(own))), figure(taggedBytes/float64(len(tagged)))
	}
	return row, nil
}
