package record

import (
	"strconv"

	"github.com/itemreg/itemreg/internal/value"
)

// A Statement is what an item itself, or one layer, says about the item. Only an item
// with layers, relative changes or several parents is stored as statements: its own
// comes first, even if that is empty. Each is a msgpack array of these fields in order.
type Statement struct {
	Layer, Kind string
	Parents     []string
	// These are encoded, and but for Fields are empty if there is nothing in them.
	// Relative is a map from each operation to a map of fields.
	Tags, Labels, Fields, Relative string
	SkipUnfit                      bool
}

// EncodeStatements returns the stored form of a list that is not empty.
func EncodeStatements(list []Statement) string {
	var scratch [512]byte
	b := value.AppendListHead(scratch[:0], len(list))
	for _, s := range list {
		b = value.AppendText(value.AppendText(value.AppendListHead(b, 8), s.Layer), s.Kind)
		b = value.AppendListHead(b, len(s.Parents))
		for _, name := range s.Parents {
			b = value.AppendText(b, name)
		}
		for _, part := range [...]string{s.Tags, s.Labels, s.Fields, s.Relative} {
			b = value.AppendBytes(b, part)
		}
		var options uint64
		if s.SkipUnfit {
			options = 1
		}
		b = value.AppendUint(b, options)
	}
	return string(b)
}

// Statements is the reverse of [EncodeStatements]. It never panics, whatever the bytes.
func Statements(encoded string) (list []Statement) {
	in := value.NewReader(encoded)
	for in.Next(); in.Next().Type == value.List; {
		s := Statement{Layer: in.Next().S, Kind: in.Next().S}
		if parents := in.Next(); parents.Type == value.List {
			for range parents.N {
				s.Parents = append(s.Parents, in.Next().S)
			}
		}
		s.Tags, s.Labels, s.Fields, s.Relative, s.SkipUnfit = in.Next().S, in.Next().S, in.Next().S, in.Next().S, in.Next().N == 1
		list = append(list, s)
	}
	return list
}

// Statements returns the record's statements, still encoded, or "" if it is not stored as statements.
func (p *Parts) Statements() string {
	if p.Own == nil {
		return ""
	}
	return p.Own.Statements
}

// Parents returns the names of the parents that apply: those of the last statement that has any.
func Parents(statements []Statement) (names []string) {
	for _, s := range statements {
		if len(s.Parents) > 0 {
			names = s.Parents
		}
	}
	return names
}

// StatedBlob has, in decimal, the number of records that are stored as statements, unless there
// are none. The first release would drop what those say, so a file with the blob has format 2.
const StatedBlob = "stated"

// CountStated returns a [StatedBlob] with its count raised or lowered.
func CountStated(blob string, more int) string {
	n, _ := strconv.Atoi(blob)
	if n += more; n <= 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// Format returns the oldest format of a file that can hold records with these blobs, and a schema of a version.
func Format(blobs map[string]string, schemaVersion int) int {
	if blobs[StatedBlob] != "" {
		return 2
	}
	return schemaVersion
}
