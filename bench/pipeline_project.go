package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/xuri/excelize/v2"
)

const studioSettings = `
sources:
  - {files: "tables/*", kind: gear}
schema:
  kinds:
    gear:
      fields:
        id: uint32 id
        price: uint32 required 0..1000000
        sell: uint32
        weight: float32
        level: uint8
        damage: int32
        speed: float
        tradable: bool
        rarity: enum(common, uncommon, rare, epic)
        icon: string
        description: string
        sockets: list<uint8>
        upgrade: ref(gear)
`

// A studio is a project of 16 mixed columns, with an enum, a list and a reference, in files of one format.
type studio struct {
	dir         string
	rows, files int
	extension   string
}

func studioName(i int) string { return fmt.Sprintf("gear_%07d", i) }

func (s studio) path(file int) string {
	return filepath.Join(s.dir, "tables", fmt.Sprintf("gear_%02d%s", file, s.extension))
}

func (s studio) write() error {
	must(os.MkdirAll(filepath.Dir(s.path(0)), 0o700))
	for file := range s.files {
		must(os.WriteFile(s.path(file), s.table(file, 100), 0o600))
	}
	return os.WriteFile(filepath.Join(s.dir, "itemreg.yaml"), []byte(studioSettings), 0o600)
}

// table returns the bytes of a file whose first row has a given price.
func (s studio) table(file, price int) []byte {
	rng := rand.New(rand.NewPCG(1, uint64(file)))
	word := func(words ...string) string { return words[rng.IntN(len(words))] }
	rows := [][]any{{"key", "label", "tags", "id", "price", "sell", "weight", "level", "damage", "speed", "tradable", "rarity", "icon", "description", "sockets", "upgrade"}}
	for i := file * s.rows / s.files; i < (file+1)*s.rows/s.files; i, price = i+1, 100+rng.IntN(90000) {
		thing := word("Sword", "Shield", "Helmet", "Bow", "Staff", "Ring")
		rows = append(rows, []any{
			studioName(i), fmt.Sprint(word("Iron ", "Oak ", "Cursed ", "Royal "), thing, " ", i), word("melee", "magic|loot", "shop", "event|loot"),
			i + 1, price, rng.IntN(100), float64(rng.IntN(400)) / 4, 1 + rng.IntN(99), rng.IntN(2000) - 100, float64(rng.IntN(300)) / 100, rng.IntN(2) == 0,
			word("common", "uncommon", "rare", "epic"), fmt.Sprintf("icons/gear/%d.png", rng.IntN(5000)),
			fmt.Sprint("A ", thing, word(" from the north, worn by guards", " that hums in the dark of the night", " of no great worth to anyone")),
			fmt.Sprint(rng.IntN(9), "|", rng.IntN(9), "|", rng.IntN(9)), studioName(rng.IntN(s.rows)),
		})
	}
	if s.extension == ".xlsx" {
		return workbookOf(rows)
	}
	return csvOf(rows)
}

func csvOf(rows [][]any) []byte {
	var text bytes.Buffer
	w, cells := csv.NewWriter(&text), make([]string, len(rows[0]))
	for _, row := range rows {
		for i, v := range row {
			if cells[i] = ""; v != nil {
				cells[i] = fmt.Sprint(v)
			}
		}
		must(w.Write(cells))
	}
	w.Flush()
	return text.Bytes()
}

func workbookOf(rows [][]any) []byte {
	book := excelize.NewFile()
	for i, row := range rows {
		must(book.SetSheetRow("Sheet1", "A"+strconv.Itoa(i+1), &row))
	}
	data, err := book.WriteToBuffer()
	must(err)
	return data.Bytes()
}
