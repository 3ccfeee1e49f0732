package propose

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/expect"
)

func TestTenTimesTheInputTakesTenTimesTheAllocations(t *testing.T) {
	letters := func(i int) string { return string([]rune{'a' + rune(i/26%26), 'a' + rune(i%26), 'q'}) }
	for name, input := range map[string]func(n int, write func(path, text string)){
		"files of one item": func(n int, write func(path, text string)) {
			for i := range n {
				write(fmt.Sprintf("item_%d.json", i), fmt.Sprintf(`{"key": "item_%d", "price": %[1]d, "weight": 1}`, i))
			}
		},
		"columns": func(n int, write func(path, text string)) {
			header := "key"
			for i := range n {
				header += fmt.Sprint(",c", i)
			}
			write("items.csv", header+"\naxe"+strings.Repeat(",1", n)+"\nbow"+strings.Repeat(",2", n))
		},
		"tables that refer to each other": func(n int, write func(path, text string)) {
			for i := range n {
				write(letters(i)+".csv", fmt.Sprintf("id,key,upgrade,%s_id\n1,a%d,a%d,1\n2,b%[2]d,b%[3]d,2", letters((i+1)%n), i, (i+1)%n))
			}
		},
	} {
		allocations := func(n int) uint64 {
			dir := t.TempDir()
			input(n, func(path, text string) {
				if err := os.WriteFile(filepath.Join(dir, path), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			})
			return expect.CostOf(func() {
				if proposal, err := Project(filepath.Join(dir, "itemreg.yaml"), []string{dir}, source.Options{}); err != nil || len(proposal.Notes) > 0 {
					t.Fatalf("%s: %v, %v", name, err, proposal)
				}
			}).Allocations
		}
		expect.InStep(t, "allocations for "+name, allocations(20), allocations(200))
	}
}
