package project_test

import (
	"testing"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/schema"
)

func TestTargetIsCheckedAgainstAnySchema(t *testing.T) {
	p, err := project.Parse("itemreg.yaml", []byte(`sources: [items.csv]
targets:
  client:
    kinds: [spell]
    where: mana > 0
    fields: [mana, cost.gold]
`))
	expect.OK(t, err)
	for text, want := range map[string][]string{
		`{"kinds": {"spell": {"fields": {"mana": "int", "cost": "map<int>"}}}}`: nil,
		`{"open": true}`: nil,
		`{"kinds": {"spell": {"fields": {"mana": "int", "cost": {"gild": "int"}}}}}`: {`itemreg.yaml:6: `, `"cost.gild"?`},
		`{"kinds": {"item": {"fields": {"cost": "any"}}}}`:                           {`itemreg.yaml:4: the schema has no kind "spell"`, "itemreg.yaml:5: where: ", `itemreg.yaml:6: `},
	} {
		sch, err := schema.Parse([]byte(text))
		expect.OK(t, err)
		if err := p.Targets()[0].Check(sch, nil).Err(); want == nil {
			expect.OK(t, err)
		} else {
			expect.Fails(t, err, want...)
		}
	}
}
