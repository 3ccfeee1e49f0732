package record

import (
	"reflect"
	"testing"
)

func FuzzRecord(f *testing.F) {
	full := Parts{
		Flags: HasLinks | HasID, Name: "Axe", Kind: "weapon", Fields: "\x81\xa1a\x01", Tags: "\x91\xa1t", Labels: "\x81\xa2en\xa1A",
		Parent: Name{Hash: 7, Text: "base"}, Fingerprint: 9, ID: -3, Redirects: []Name{{5, 6, "old"}}, Own: &Own{Fields: NoFields},
	}
	f.Add(string(full.Encode()))
	f.Add(string((&Parts{Fields: NoFields}).Encode()))
	f.Fuzz(func(t *testing.T, data string) {
		r := Record(data)
		p := r.Parts()
		quick := []any{r.Name(), r.Kind(), r.Fields(), r.Tags(), r.Labels(), r.Parent()}
		r.FieldsAndRest()
		r.FingerprintOf(5)
		Texts(p.Tags)
		Texts(p.Labels)
		DecodeSymbols(data)
		if r.Verify() != nil {
			return
		}
		if whole := []any{p.Name, p.Kind, p.Fields, p.Tags, p.Labels, p.Parent}; !reflect.DeepEqual(quick, whole) {
			t.Fatalf("the parts are %q one at a time, and %q together", quick, whole)
		}
	})
}
