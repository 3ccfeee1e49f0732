package writeback

import (
	"fmt"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

func TestAChangeThatAnotherWorkbookLinksToIsRefused(t *testing.T) {
	shop := xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Shop", Rows: `key|cost` + "\n" + `offer| ><f>VLOOKUP("axe",[1]Gear!A:B,2,FALSE)</f><v>20</v>`})
	shop = xlsxtest.Replace(shop, "</sheets>", `</sheets><externalReferences><externalReference r:id="e"/></externalReferences>`)
	shop = xlsxtest.Replace(shop, "</Relationships>", `<Relationship Id="e" Type="x/externalLink" Target="externalLink1.xml"/></Relationships>`)
	shop = xlsxtest.With(shop, "xl/externalLink1.xml", "<externalLink/>",
		"xl/_rels/externalLink1.xml.rels", `<Relationships><Relationship Target="gear.xlsx" TargetMode="External"/></Relationships>`)
	s := newSite(t, map[string]string{
		"itemreg.yaml": "sources: [gear.xlsx, shop.xlsx]",
		"gear.xlsx":    string(xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Gear", Rows: "key|price\nsword|10\naxe|20"})),
		"shop.xlsx":    string(shop),
	})
	expect.Fails(t, s.do("set axe | price=22"), "shop.xlsx:Shop!B2", `=VLOOKUP("axe",[1]Gear!A:B,2,FALSE)`, "with both open")
	ok(t, s.do("set sword | price=12"))
	ok(t, s.do("rm sword")) // the rows move, and the lookup finds what it did
}

func TestAFormulaInAColumnThatIsNotReadNeedsNoResult(t *testing.T) {
	const odd = ` ><f>B2*RAND()</f><v>3</v>`
	for header, refused := range map[string]bool{"key|price|luck": true, "key|price|#luck": false} {
		s := newSite(t, map[string]string{
			"itemreg.yaml": "sources: [gear.xlsx]",
			"gear.xlsx":    string(xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Gear", Rows: header + "\nsword|10|" + odd})),
		})
		if err := s.do("set sword | price=12"); refused {
			expect.Fails(t, err, "gear.xlsx:Gear!C2", "=B2*RAND()")
		} else {
			ok(t, err)
		}
	}
}

func TestAChangeToManyWorkbooksCostsInStep(t *testing.T) {
	measure := func(n int) expect.Cost {
		files := map[string]string{"itemreg.yaml": "sources: [ore.csv, '*.xlsx']\nschema: {fields: {from: ref}}", "ore.csv": "key\nore\n"}
		for i := range n {
			files[fmt.Sprintf("gear%d.xlsx", i)] = string(xlsxtest.Book(nil, xlsxtest.Sheet{Name: fmt.Sprint("Gear", i), Rows: fmt.Sprintf("key|from\ngear_%d|ore", i)}))
		}
		s := newSite(t, files)
		return expect.CostOf(func() { ok(t, s.do("rename ore | stone")) })
	}
	expect.InStep(t, "allocations", measure(10).Allocations, measure(100).Allocations)
}
