package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const scaledSettings = `
sources:
  - {files: sets.csv, kind: set, prefix: set/}
  - {files: "items/*", kind: gear}
translations: ["names/*"]
layers:
  sale: {sources: [sale.csv], mode: patch}
targets:
  client: {kinds: [gear, set], langs: [en]}
schema:
  kinds:
    set: {}
    gear:
      rules: [sell <= price]
      fields:
        id: uint32 id
        price: uint32 required 0..100000
        sell: uint32
        weight: float32 = 1
        rarity: enum(common, rare, epic) = common
        set: ref(set)
        upgrade: ref(gear)
        parts: list<ref(gear)>
`

// A scaledProject has a schema, a rule, a layer, a target, and two translations of each item. Nine
// items in ten have a parent. Each has four references, and one in ten refers to gear_0000001.
// Nothing inherits from or refers to those whose numbers end in 9.
type scaledProject struct {
	rows, files int // the rows are those of all files together
	extra       int // columns, beside the ten that every project has
	extension   string
}

// A table is a row of names and the rows below it, in which nil is a blank cell.
type table [][]any

const priceColumn, sellColumn = 4, 5

// tables returns the items of one file, and their translations.
func (p scaledProject) tables(file int) (items, names table) {
	rng := rand.New(rand.NewPCG(1, uint64(file)))
	other := func() string { return studioName(rng.IntN(p.rows/10)*10 + rng.IntN(9)) }
	items, names = table{{"key", "id", "label", "parent", "price", "sell", "rarity", "set", "upgrade", "parts"}}, table{{"key", "de", "ja"}}
	for c := range p.extra {
		items[0] = append(items[0], fmt.Sprintf("stat_%04d", c))
	}
	for i := file * p.rows / p.files; i < (file+1)*p.rows/p.files; i++ {
		var parent, price any = nil, 100 + rng.IntN(900)
		upgrade := studioName(1)
		if i%10 > 0 {
			parent, price, upgrade = studioName(i-1-rng.IntN(i%10)), nil, other()
		}
		row := []any{
			studioName(i), i + 1, fmt.Sprintf("Gear %07d", i), parent, price, rng.IntN(100), []any{nil, "Rare", "epic"}[i%3],
			fmt.Sprintf("s%05d", i/100), upgrade, []string{other(), other()},
		}
		for c := range p.extra {
			row = append(row, []any{rng.IntN(1000), fmt.Sprint("word", rng.IntN(1000))}[c%2])
		}
		items, names = append(items, row), append(names, []any{studioName(i), fmt.Sprintf("Zeug %07d", i), fmt.Sprintf("道具%07d", i)})
	}
	return items, names
}

// encode returns a table as a file of the project's format.
func (p scaledProject) encode(t table) string {
	var text []byte
	if p.extension == ".yaml" {
		for _, row := range t[1:] {
			lead := "-"
			for c, cell := range row {
				if list, ok := cell.([]string); ok {
					cell = "[" + strings.Join(list, ", ") + "]"
				}
				if cell != nil {
					text, lead = fmt.Appendf(text, "%s %s: %v\n", lead, t[0][c], cell), " "
				}
			}
		}
		return string(text)
	}
	t = t.changed(func(_ int, row []any) {
		for c, cell := range row {
			if list, ok := cell.([]string); ok {
				row[c] = strings.Join(list, "|")
			}
		}
	})
	if p.extension == ".xlsx" {
		return string(workbookOf(t))
	}
	return string(csvOf(t))
}

// changed returns a copy of a table in which change has seen each row below the names.
func (t table) changed(change func(i int, row []any)) table {
	t = slices.Clone(t)
	for i := 1; i < len(t); i++ {
		t[i] = slices.Clone(t[i])
		change(i-1, t[i])
	}
	return t
}

// sources returns the project's own files, by path.
func (p scaledProject) sources() map[string]string {
	var fields, sale strings.Builder
	for c := range p.extra {
		fmt.Fprintf(&fields, "        stat_%04d: %s\n", c, []string{"uint16", "string"}[c%2])
	}
	for i := 0; i < p.rows; i += 10 {
		sale.WriteString(studioName(i) + ",2\n")
	}
	files := map[string]string{
		"itemreg.yaml": scaledSettings + fields.String(),
		"sets.csv":     "key\n" + numberedLines("s%05[1]d\n", (p.rows+99)/100),
		"sale.csv":     "key,price:multiply\n" + sale.String(),
	}
	for file := range p.files {
		items, names := p.tables(file)
		name := fmt.Sprintf("%04d%s", file, p.extension)
		files["items/"+name], files["names/"+name] = p.encode(items), p.encode(names)
	}
	return files
}

// withInputs returns the sources, and beside them what the commands take: two other versions of the
// first file, the names of one item in a hundred to remove, a migration that renames as many and
// changes every weight, and half as many saves as there are items, in as many files as those.
func (p scaledProject) withInputs() map[string]string {
	files := p.sources()
	first, _ := p.tables(0)
	ours := first.changed(func(i int, row []any) {
		if i%100 == 0 {
			row[priceColumn] = 5000
		}
	})
	// Theirs changes other cells, and has removed some rows and added as many.
	theirs := first.changed(func(i int, row []any) {
		switch i % 100 {
		case 2:
			row[sellColumn] = 100
			for c := len(row) - p.extra; c < len(row); c += 2 {
				row[c] = 1000
			}
		case 9:
			row[0], row[1] = fmt.Sprint("new_", i), p.rows+1+i
		}
	})
	files["ours"+p.extension], files["theirs"+p.extension] = p.encode(ours), p.encode(theirs)

	var leaves, renames strings.Builder
	for i := 0; i < p.rows; i += 100 {
		leaves.WriteString(studioName(i+9) + "\n")
		fmt.Fprintf(&renames, "  - {rename: gear_%07d, to: tool_%07[1]d}\n", i)
	}
	files[".LEAVES"] = leaves.String()
	files["moves/0002_tools.yaml"] = "steps:\n" + renames.String() + "  - {set: weight, expr: id * 2}\n"

	rng := rand.New(rand.NewPCG(3, 4))
	for file := range p.files {
		var saves []byte
		for player := range p.rows / p.files / 2 {
			saves = fmt.Appendf(saves, `{"player": %d, "version": 0, "bag": [`, player)
			for range 10 {
				saves = fmt.Appendf(saves, `{"item": %q, "count": %d},`, studioName(rng.IntN(p.rows)), 1+rng.IntN(99))
			}
			saves = append(saves[:len(saves)-1], "]}\n"...)
		}
		files[fmt.Sprintf("saves/%04d.jsonl", file)] = string(saves)
	}
	return files
}
