package translate

import (
	"strings"
	"testing"
)

// A fault of a file, and each entry, has a place in it.
func FuzzRead(f *testing.F) {
	d := &Document{Lang: "de", From: "en", Layer: "sale", Entries: []Entry{{Context: "a b#lore[1]", Source: "Old", Text: "Alt", had: "00", place: "a.csv:2"}}}
	for _, format := range []Format{PO, XLIFF} {
		data, err := d.Bytes(format)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		docs, err := Read("de", data)
		if err != nil && !strings.HasPrefix(err.Error(), "de") {
			t.Fatalf("the error has no place: %v", err)
		}
		for _, d := range docs {
			for _, e := range d.Entries {
				if e.at.File != "de" || e.at.Line < 1 {
					t.Errorf("%+v has no place", e)
				}
			}
		}
	})
}
