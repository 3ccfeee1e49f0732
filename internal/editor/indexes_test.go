package editor

import (
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/schema"
)

// A copy of an item leaves out the fields that are marked so.
func TestAFieldWithAUniqueIndexOfItsOwnIsUnique(t *testing.T) {
	s, err := schema.Parse([]byte(`{"kinds": {"hat": {"extends": "goods"}, "goods": {
		"fields": {"code": "int", "x": "int", "y": "int"}, "indexes": {"code": "unique", "x": "group", "at": "unique(x, y)"}}}}`))
	expect.OK(t, err)
	kinds, _ := describeSchema(s)
	if f := kinds["hat"].Fields; !f[0].Unique || f[1].Unique || f[2].Unique {
		t.Errorf("got %+v", f)
	}
}
