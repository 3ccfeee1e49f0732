package editor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/itemreg/itemreg/internal/author/project"
)

func TestAddressHoldsTheWholeView(t *testing.T) {
	s, p := inDemo(t, "items")
	p.choose(labelled("Language"), "de")
	p.click(".bar button", "Columns")
	p.click("dialog label", "tags")
	p.keys(kb.Escape)
	p.until("location.hash = '#/items?sort=-price'")
	p.sees(cellOf("wyrm_scale", "tags"), "hide")
	p.sees(cellOf("wyrm_scale", "label.de"), "")

	p.click(".facets button", "ingredient")
	p.fill("[type=search]", "ore")
	p.sees("[data-name]:first-child", "silver_ore")
	p.sees("[aria-sort=descending]", "price")
	p.until("!localStorage.clear()") // whoever is sent the address remembers nothing
	other := s.visit(p.text("location.hash.slice(2)"))
	other.sees(cellOf("silver_ore", "label.de"), "Silbererz")
	other.sees(cellOf("silver_ore", "tags"), "ore")
}

func TestBackTakesBackTheWhereText(t *testing.T) {
	_, p := inDemo(t, "items?tag=ore")
	p.fill(".facets input", "price > 10"+kb.Enter)
	p.sees(".bar strong", "1 item")
	p.until("!history.back()")
	p.sees(".bar strong", "4 items")
	p.until("document.querySelector('.facets input').value === ''")
}

func TestBarLeadsToAllItsItems(t *testing.T) {
	var table strings.Builder
	for i := range 200 {
		fmt.Fprintf(&table, "item%d,%d\n", i, i%2)
	}
	s := newStudio(t, projectDir(t, project.FileName, "sources: [a.csv]", "a.csv", "key,n\nfar,1000\n"+table.String()))
	p := s.visit("chart?x=n")
	p.sees(".summary", "201 of 201")
	at, err := chromedp.Run(p.ctx, chromedp.Evaluate[[]float64]("(b => [b.left + 85, b.top + 200])(document.querySelector('canvas').getBoundingClientRect())"))
	ok(t, err)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
	p.click(".summary button", "Show more of the 200")
	p.counts(".summary .chip", 200)
	p.click(".summary a", "table")
	p.sees(".table .bar strong", "200 items")
}

func TestEachKindHasItsColumns(t *testing.T) {
	_, p := inDemo(t, "items?kind=sale&column=tags&column=from")
	columns := func(want string) {
		t.Helper()
		p.until("new URLSearchParams(location.hash).getAll('column').join(' ') === '" + want + "'")
	}
	p.click(".facets button", "supply")
	p.sees(cellOf("torch", "price"), "")
	p.sees(cellOf("torch", "tags"), "")
	p.lacks(cellOf("torch", "from"))

	p.until("location.hash = '#/items?kind=honing&column=cost'")
	p.sees(cellOf("honing/war_axe/1", "cost"), "")
	p.click(".bar button", "Columns")
	p.click("dialog label", "bonus")
	p.keys(kb.Escape)
	p.until("location.hash = '#/items?kind=supply&column=price&column=cost'")
	p.sees(cellOf("torch", "price"), "")
	p.click(".facets button", "ingredient")
	columns("price")
	p.click(".facets button", "honing")
	columns("cost bonus")
}
