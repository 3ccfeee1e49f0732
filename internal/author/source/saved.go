package source

import (
	"io"
	"sync"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// A saved file is msgpack: its findings as binary, and then thirteen values for each record,
// as [File.Save] lists them. Only the program that wrote it reads it, and only
// after checking it whole, so the form has no version and no checks of its own.

// savedFindings has what msgpack cannot see of the inputs.
type savedFindings struct {
	Findings   findings
	Roles      []*roles
	KeyColumns []string
}

const (
	savedTemplate = 1 << iota
	savedKeyless
)

// CanSave reports whether the file has a saved form. One with errors or an export's header has none.
func (f *File) CanSave() bool { return len(f.Errors)+len(f.headers) == 0 }

// Save writes a form of the file that is quicker to read than the file is.
func (f *File) Save(w io.Writer) error {
	saved := savedFindings{Findings: f.findings}
	for _, in := range f.Inputs {
		saved.Roles, saved.KeyColumns = append(saved.Roles, in.roles), append(saved.KeyColumns, in.keyColumn)
	}
	head, err := msgpack.Marshal(saved)
	if err != nil {
		return err
	}
	const piece = 128 << 10
	b := value.AppendBytes(make([]byte, 0, 2*piece), head)
	for i := range f.records {
		r := &f.records[i]
		for _, text := range [...]string{r.Name, r.Kind, r.Parent, r.tags, r.labels, r.fields, r.stated} {
			b = value.AppendText(b, text)
		}
		var flags uint64
		if r.Template {
			flags |= savedTemplate
		}
		if r.keyless {
			flags |= savedKeyless
		}
		for _, n := range [...]uint64{flags, r.sum, r.stamp, uint64(r.hash), uint64(r.index), uint64(r.line)<<32 | uint64(r.endLine)} {
			b = value.AppendUint(b, n)
		}
		if len(b) >= piece {
			if _, err := w.Write(b); err != nil {
				return err
			}
			b = b[:0]
		}
	}
	_, err = w.Write(b)
	return err
}

// Restore returns what [Parse] would, from what [File.Save] made of its result.
// The file's bytes are parsed only if the place of a value is asked for.
func Restore(opts *Options, content *Content, saved string) (*File, bool) {
	in := value.NewReader(saved)
	var head savedFindings
	if msgpack.Unmarshal([]byte(in.Next().S), &head) != nil {
		return nil, false
	}
	f, count := &File{Content: content, findings: head.Findings}, 0
	parsed := sync.OnceValue(func() *File {
		quiet := *opts
		quiet.Step = nil
		return Parse(&quiet, content, nil)
	})
	for i, input := range f.Inputs {
		input.roles, input.keyColumn, count = head.Roles[i], head.KeyColumns[i], count+input.Records
		input.locator = func() locator { return parsed().Inputs[i].locator() }
	}
	f.records = make([]Record, 0, count)
	for _, input := range f.Inputs {
		for range input.Records {
			r := Record{Input: input, Name: in.Next().S, Kind: in.Next().S, Parent: in.Next().S, tags: in.Next().S, labels: in.Next().S, fields: in.Next().S, stated: in.Next().S}
			flags := in.Next().N
			r.Template, r.keyless = flags&savedTemplate != 0, flags&savedKeyless != 0
			r.sum, r.stamp, r.hash, r.index = in.Next().N, in.Next().N, strhash.Hash(in.Next().N), int32(in.Next().N)
			lines := in.Next().N
			r.line, r.endLine = int32(lines>>32), int32(lines)
			f.records = append(f.records, r)
		}
	}
	return f, true
}
