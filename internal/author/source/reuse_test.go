package source

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/itemreg/itemreg/schema"
)

func TestReusedRowsGiveWhatTheyWouldAnew(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 15))
	// Mostly the first of each, so that many rows leave no trace.
	oneOf := func(texts ...string) string {
		if rng.IntN(12) > 0 {
			return texts[0]
		}
		return texts[rng.IntN(len(texts))]
	}
	row := func() string {
		cells := []string{
			fmt.Sprint(oneOf("n", "#n", ""), rng.IntN(99)), oneOf("a", "A", "b|a", ""), oneOf("1", "2.5", "1.250", "0,75", "x", "-", "1.23457E+12", "#N/A"),
			oneOf("red", "Red", "1/2/2024", "[1]", "3-Jan", "5 kg"), oneOf("true", "maybe", ""), oneOf("1", ""), oneOf("2", ""), oneOf("", "stray"), "0",
			oneOf("2", "0,9", "1.250", "90%", ""), oneOf("x", "1|2", ""),
		}
		if rng.IntN(40) == 0 {
			cells = cells[:1+rng.IntN(3)]
		}
		return strings.Join(cells, ";")
	}
	declared, err := schema.Parse([]byte(`{"fields": {"price": "float", "colour": "string", "flag": "bool", "d": "list<int>", "last": "int"}}`))
	if err != nil {
		t.Fatal(err)
	}
	reused := 0
	for round := range 400 {
		opts := &Options{Null: []string{"-"}, Schema: []*schema.Schema{nil, declared}[round%2]}
		rows := []string{"key;tags;price;colour;flag;d[0];d[1];;last;price:multiply;e:append"}
		for range 20 {
			rows = append(rows, row())
		}
		var earlier *File
		for range 6 {
			switch i := 1 + rng.IntN(len(rows)-1); rng.IntN(7) {
			case 0:
				rows = slices.Insert(rows, i, row())
			case 1:
				rows = slices.Delete(rows, i, i+1)
			case 2:
				rows[0] = strings.Replace(rows[0], "price", "price:string", 1)
			case 3:
				rows[1], rows[i] = rows[i], rows[1]
			default:
				rows[i] = row()
			}
			content := NewContent("f.csv", []byte(strings.Join(rows, "\n")))
			got, want := Parse(opts, content, earlier), Parse(opts, content, nil)
			if a, b := outcomeOf(got), outcomeOf(want); !reflect.DeepEqual(a, b) {
				t.Fatalf("%s\ngives\n%v\nand anew\n%v", content.Data, a, b)
			}
			for _, rec := range got.records {
				if earlier != nil && slices.ContainsFunc(earlier.records, func(old Record) bool { return unsafe.StringData(old.fields) == unsafe.StringData(rec.fields) }) {
					reused++
				}
			}
			earlier = got
		}
	}
	if reused < 5000 {
		t.Errorf("only %d records were reused", reused)
	}
}

func outcomeOf(f *File) []any {
	all := []any{f.Errors, f.Warnings, f.Words}
	for _, rec := range f.records {
		at := rec.PlaceOf("d[0]")
		rec.Input = nil
		all = append(all, rec, at)
	}
	return all
}
