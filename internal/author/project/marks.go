package project

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// MarksExtension is that of the file of [phrase.Marks].
const MarksExtension = ".translated"

// MarksPath returns where the project with a project file keeps what each translation was made from. That file need not exist.
func MarksPath(project string) string {
	return filepath.Clean(strings.TrimSuffix(project, filepath.Ext(project)) + MarksExtension)
}

// Marks are those of a checkout: the lines of its file, and the entries of its PO files.
type Marks struct {
	*phrase.Marks
	Data []byte // of the file as it was read, or nil if there is none

	entries *poEntries
}

// Marks reads those of the checkout.
func (c *Checkout) Marks() (*Marks, error) {
	marks, data, err := c.Project.readMarks()
	if err != nil {
		return nil, err
	}
	m := &Marks{marks, data, &poEntries{checkout: c}}
	marks.Entries = m.entries
	return m, nil
}

// Entries returns those of the checkout's PO files.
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
	if exists(MarksPath(p.Path)) {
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

// checkPlaceholders finds the translations that lack a placeholder of their source. A stale one is only a
// warning, since its source may have gained that. So is a label outside a PO file, unless strict, since projects have built with such.
func (c *Checkout) checkPlaceholders(built *itemreg.Snapshot, strict bool) (warnings source.Problems, _ error) {
	type fault struct {
		phrase.Translation
		error
	}
	var faults []fault
	finder := &phrase.Finder{Snapshot: built, From: c.Project.Language()}
	finder.Each(maps.Keys(c.withPlaceholders(built)), nil, func(t phrase.Translation) {
		if err := phrase.Check(t.Source, t.Text); err != nil {
			faults = append(faults, fault{t, err})
		}
	})
	if faults == nil {
		return nil, nil
	}
	marks, err := c.Marks()
	if err != nil {
		return nil, err
	}
	marks.Follow(built)
	slices.SortFunc(faults, func(a, b fault) int {
		return cmp.Or(strings.Compare(a.Item, b.Item), strings.Compare(a.Path(), b.Path()))
	})
	var errs source.Problems
	for _, f := range faults {
		p := source.Problem{Place: c.PlaceOfPhrase(f.Phrase, f.Lang, f.Layer), Item: f.Item, Path: f.Path(), Message: f.Error()}
		state, _ := marks.State(f.Translation)
		switch state {
		case phrase.Stale:
			p.Message = "stale, and " + p.Message
		case phrase.Untracked:
			p.Message += ", or if the source has just gained it, run 'itemreg translate track'"
		}
		if state == phrase.Stale || f.Field == "" && !strict && marks.entries.Entry(f.Translation) == nil {
			warnings = append(warnings, p)
		} else {
			errs = append(errs, p)
		}
	}
	return source.Sort(warnings), source.Sort(errs).Err()
}

// withPlaceholders returns the items that may have a translated text with one. Every build asks, so it decodes little.
func (c *Checkout) withPlaceholders(built *itemreg.Snapshot) map[*itemreg.Item]bool {
	found := map[*itemreg.Item]bool{}
	var may func(v any) bool
	may = func(v any) bool {
		switch v := v.(type) {
		case string:
			return phrase.MayHavePlaceholders(v)
		case []any:
			return slices.ContainsFunc(v, may)
		case map[string]any:
			for _, inner := range v {
				if may(inner) {
					return true
				}
			}
		}
		return false
	}
	from := c.Project.Language()
	for it := range built.All() {
		if phrase.MayHavePlaceholders(it.Label(from)) {
			found[it] = true
		} else if k := built.Schema().Kind(it.Kind()); k.Type().HasTexts() {
			for _, f := range k.Fields {
				if !f.Type.HasTexts() {
					continue
				} else if v, _ := it.Field(value.JoinKey("", f.Name)); may(v) {
					found[it] = true
				}
			}
		}
	}
	return found
}
