package store

import (
	"cmp"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// A Record is an item, a template or a retired name as readers see it, with its parents
// and the schema's defaults applied. In a stripped copy every name is its hash as 0x text.
type Record struct {
	Hash              strhash.Hash
	Name, Kind        string
	Parents           []string // the earlier one wins
	Template, Retired bool
	Redirects         []string // the old names that lead here
	Tags              []string
	Labels            map[string]string
	Fields            map[string]any // a reference is its item's name
}

// Records calls fn with each record of a file's newest commit, in no particular order, and
// holds only one in memory at a time. An error from fn ends it, and is returned.
//
// Each record has passed its checksum, but a missing record is detected only at the end. Writers wait
// meanwhile, and give up after their time-out, so if fn is slow, read a [Backup] instead.
func Records(path string, fn func(Record) error) error {
	var stopped error
	var panicked any
	err := boltfile.File{Path: path}.Read(func(r *boltfile.Reader) error {
		return r.Each(func(h strhash.Hash, data string) bool {
			defer func() { panicked = recover() }() // the reader would take it for damage
			stopped = fn(decode(h, record.Record(data)))
			return stopped == nil
		})
	})
	if panicked != nil {
		panic(panicked)
	}
	return cmp.Or(stopped, err)
}

func decode(h strhash.Hash, rec record.Record) Record {
	show := func(h strhash.Hash, name string) string { return value.Ref{Hash: h, Name: name}.String() }
	p := rec.Parts()
	r := Record{
		Hash: h, Name: show(h, p.Name), Kind: p.Kind, Template: p.Flags&record.Template != 0, Retired: p.Flags&record.Retired != 0,
		Tags: record.Texts(p.Tags), Labels: record.Labels(p.Labels), Fields: record.Fields(p.Fields, value.Ref.String),
	}
	if r.Parents = record.Parents(record.Statements(p.Statements())); r.Parents == nil && p.Parent.Hash != 0 {
		r.Parents = []string{show(p.Parent.Hash, p.Parent.Text)}
	}
	for _, old := range p.Redirects {
		r.Redirects = append(r.Redirects, show(old.Hash, old.Text))
	}
	return r
}
