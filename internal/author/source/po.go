package source

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/po"
	"github.com/itemreg/itemreg/internal/value"
)

// PO is the format of gettext, which only translations have. Each entry gives a record that is named
// after the item of its context, and whose [Record.Index] is its place among the [po.File.Entries].
const PO Format = "po"

// The fields of such a record.
const (
	POField    = "field" // as the context spells it
	POSource   = "msgid"
	POText     = "msgstr"
	POFuzzy    = "fuzzy"
	POPrevious = "previous" // the msgid that a fuzzy entry was made from
)

// IsPO reports whether the options read a file as [PO].
func (o *Options) IsPO(path string) bool {
	return o.Translations && o.Format == "" && strings.EqualFold(filepath.Ext(path), ".po")
}

func (r *reader) po(path string, data []byte) error {
	file, err := po.Read(path, data)
	if err != nil {
		return err
	} else if len(file.Entries) == 0 && file.HeaderPlace().Line == 0 && !bytes.Contains(data, []byte("#~")) {
		return parse.Errorf(Place{File: path}, "the file is empty")
	}
	in := &Input{
		File: path, Layer: r.opts.Layer, Format: PO, Key: "msgctxt", Lang: file.Header("Language"),
		Fields: []string{POField, POSource, POText, POFuzzy, POPrevious}, roles: &roles{Key: "msgctxt"},
		locator: func() locator { return entryLocator{} },
	}
	r.out.Inputs = append(r.out.Inputs, in)
	for i, e := range file.Entries {
		at := Place{File: path, Line: e.Line}
		id, err := phrase.ParseID(e.Context)
		switch {
		case e.Text == "" && (err != nil || e.Plural):
		case e.Context == "":
			r.errorf(at, `the entry for %s has no msgctxt to name its item and field: add one such as msgctxt "iron_sword#label"`, parse.Quote(e.Source))
		case err != nil:
			r.errorf(at, "%v", err)
		case e.Plural:
			r.errorf(at, "the entry has plural forms, and an item's text has one: remove msgid_plural, and keep one msgstr")
		default:
			rec := &Record{Name: id.Item, Input: in, index: int32(i), line: int32(e.Line), endLine: int32(e.TextLine)}
			said := map[string]any{POField: FieldWord(id.Field), POSource: e.Source, POText: e.Text, POFuzzy: e.Fuzzy(), POPrevious: e.PreviousSource}
			if rec.fields, err = value.Encode(said); err != nil {
				r.errorf(at, "%v", err)
				continue
			}
			rec.seal()
			r.add(rec)
		}
	}
	return nil
}

// FieldWord returns what names a field, or for "" the label, in a file of translations.
func FieldWord(field string) string { return strings.TrimPrefix(phrase.ID{Field: field}.String(), "#") }

// An entryLocator finds the lines of a PO file's entries, whose records end at their msgstr.
type entryLocator struct{}

func (entryLocator) field(r *Record, path value.Path) (Place, bool) {
	return Place{File: r.Input.File, Line: r.EndLine()}, path[0].Key == POText
}

func (entryLocator) operand(*Record, string, value.Path) (Place, bool) { return Place{}, false }
