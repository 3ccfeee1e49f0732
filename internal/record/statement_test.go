package record

import (
	"reflect"
	"testing"
)

func FuzzStatements(f *testing.F) {
	f.Add(EncodeStatements([]Statement{
		{Parents: []string{"a", "b"}, Fields: NoFields},
		{Layer: "mod", Kind: "weapon", Tags: "\x91\xa1t", Labels: "\x81\xa2en\xa1A", Fields: "\x81\xa1a\x01", Relative: "\x81\xa3add\x81\xa1a\x02", SkipUnfit: true},
	}))
	f.Add("\x91\x98\xa0\xa0\xdd\xff\xff\xff\xff")
	f.Fuzz(func(t *testing.T, data string) {
		list := Statements(data)
		parts := len(list)
		for _, s := range list {
			parts += len(s.Parents)
		}
		if parts > len(data) {
			t.Fatalf("%d bytes give %d parts", len(data), parts)
		} else if parts == 0 {
			return
		}
		stored := Parts{Flags: HasLinks, Name: "a", Fields: NoFields, Own: &Own{Fields: NoFields, Statements: EncodeStatements(list)}}
		back := stored.Encode().Parts()
		if again := Statements(back.Statements()); !reflect.DeepEqual(again, list) {
			t.Errorf("%+v reads back as %+v", list, again)
		}
	})
}
