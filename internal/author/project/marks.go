package project

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// MarksExtension is that of the file of [phrase.Marks].
const MarksExtension = ".translated"

// MarksPath returns where the project with a project file keeps what each translation was made from. That file need not exist.
func MarksPath(project string) string {
	return filepath.Clean(strings.TrimSuffix(project, filepath.Ext(project)) + MarksExtension)
}

// Marks say which source each translation of a checkout was made from. They come from
// the lines of its file of marks, and the entries of its PO files.
type Marks struct {
	*phrase.Marks
	Data []byte // of the file as it was read, or nil if there is none

	entries *poEntries
}

// Marks reads the checkout's marks.
func (c *Checkout) Marks() (*Marks, error) {
	marks, data, err := c.Project.readMarks()
	if err != nil {
		return nil, err
	}
	m := &Marks{marks, data, &poEntries{checkout: c}}
	marks.Entries = m.entries
	return m, nil
}

// Entries returns the entries of the checkout's PO files.
func (c *Checkout) Entries() phrase.Entries { return &poEntries{checkout: c} }

// Marks is [Checkout.Marks] for a project that has not been read. It reads the tables only if some are PO files.
func (p *Project) Marks(opts ReadOptions) (*phrase.Marks, error) {
	marks, _, err := p.readMarks()
	if err == nil && len(p.poJoins()) > 0 {
		marks.Entries = &poEntries{checkout: p.Read(opts)}
	}
	return marks, err
}

func (p *Project) readMarks() (marks *phrase.Marks, data []byte, err error) {
	if fspath.Exists(MarksPath(p.Path)) {
		if data, err = parse.ReadFile(MarksPath(p.Path)); err != nil {
			return nil, nil, err
		}
	}
	marks, err = phrase.ReadMarks(MarksPath(p.Path), string(data))
	return marks, data, err
}

// PlaceOfPhrase returns where a phrase stands in a language, in the record of a layer or else in the item's own.
func (c *Checkout) PlaceOfPhrase(p *phrase.Phrase, lang, layer string) source.Place {
	rec := c.Find(p.Item)
	if rec == nil {
		return source.Place{}
	}
	rec = cmp.Or(rec.In(layer), rec)
	if _, lang = p.In(lang); p.Field == "" {
		at, _ := c.PlaceOfLabel(rec, lang)
		return at
	}
	return c.PlaceOfValue(rec, value.JoinKey(p.Field, lang))
}
