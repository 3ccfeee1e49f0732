package search_test

import (
	"fmt"
	"log"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/search"
)

func Example() {
	r, err := itemreg.New(
		itemreg.Definition{Name: "heal_1", Tags: []string{"potion"}, Labels: map[string]string{"en": "Potion of Healing"}},
		itemreg.Definition{Name: "heal_staff", Tags: []string{"weapon"}, Labels: map[string]string{"en": "Healing Staff"}},
	)
	if err != nil {
		log.Fatal(err)
	}
	ix := search.Follow(r)

	q := search.Query{Text: "haeling pot", Limit: 10}
	for _, hit := range ix.Search(q) {
		fmt.Println(hit.Item.Name(), hit.Text, q.Highlight(hit.Text))
	}
	page := ix.Page(search.Query{Text: "heal -#potion"})
	fmt.Println(page.Total, page.Tags)
	// Output:
	// heal_1 Potion of Healing [{0 3} {10 17}]
	// 1 [{weapon 1}]
}
