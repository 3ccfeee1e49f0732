package translate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	bcp47 "golang.org/x/text/language"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/value"
)

// ExportOptions choose the texts of an export.
type ExportOptions struct {
	Lang string
	From string // the language to translate from, if not the project's
	All  bool   // also the translations that need no work

	Kinds  []string
	Layer  string            // only what this layer adds or changes
	Target *itemreg.Snapshot // only what this part of the registry has
}

// Exported counts the texts of an export.
type Exported struct {
	Missing int `json:"missing"`
	Stale   int `json:"stale"`
	// Faulty are those that lack a placeholder, and are not known to be stale.
	Faulty int `json:"faulty"`
}

// Export returns the texts of a snapshot that need work in a language, sorted. The checkout and its marks are nil if it is not built.
func Export(s *itemreg.Snapshot, c *project.Checkout, marks *phrase.Marks, opts ExportOptions) (d *Document, n Exported, err error) {
	st := newStatus(s, projectOf(c), marks)
	spelt := st.languages()
	st.finder.From = cmp.Or(opts.From, st.From())
	d = &Document{From: spelt[language.Key(st.From())], Layer: opts.Layer}
	if d.Lang, err = spelling(opts.Lang, spelt); err != nil {
		return nil, n, err
	} else if len(spelt) == 0 {
		return nil, n, errors.New("there is nothing to translate: no item has a label, or a field of the type text")
	} else if d.From == "" {
		return nil, n, fmt.Errorf("no text is in %s: choose the language to translate from with --from, among %s", st.From(), strings.Join(slices.Sorted(maps.Values(spelt)), ", "))
	} else if d.Lang == d.From {
		return nil, n, fmt.Errorf("%s is the language that is translated from: choose another with --lang, or another source with --from", d.Lang)
	}
	if st.finder.Only, err = opts.chooser(s); err != nil {
		return nil, n, err
	}
	var list []phrase.Translation
	st.finder.Each(s.All(), []string{d.Lang}, func(t phrase.Translation) {
		if opts.Layer == "" || t.Layer == opts.Layer {
			list = append(list, t)
		}
	})
	slices.SortFunc(list, func(a, b phrase.Translation) int { return compareIDs(a.ID, b.ID) })
	drafts := leftBehind(list, marks)
	for _, t := range list {
		state, was := marks.State(t)
		e := Entry{Context: t.String(), Source: t.Source, Text: t.Text, was: was, notes: notesOn(t)}
		switch lost := phrase.Check(t.Source, t.Text); {
		case state == phrase.Missing:
			n.Missing++
		case state == phrase.Stale:
			n.Stale++
			e.Text, e.Unfinished = marks.Draft(t), true
		case lost != nil:
			n.Faulty++
			e.Unfinished, e.notes = true, append(e.notes, lost.Error())
		case !opts.All:
			continue
		}
		if draft := drafts[entryOf(t.ID, t.Source)]; draft != "" && (state == phrase.Missing || state == phrase.Stale) {
			e.Text, e.Unfinished, e.was = draft, true, ""
		}
		if t.Text != "" {
			e.had = checksum(t.Text)
		}
		if c != nil {
			at := c.PlaceOfPhrase(t.Phrase, t.From, t.Layer)
			at.File = project.Relative(c.Project.Dir(), at.File)
			e.place = at.String()
		}
		d.Entries = append(d.Entries, e)
	}
	return d, n, nil
}

// Unimported counts the translations in some documents that the snapshot does not have yet.
func Unimported(s *itemreg.Snapshot, c *project.Checkout, docs []*Document) (n int) {
	im := newImporter(s, c, ImportOptions{})
	for _, d := range docs {
		im.chooseSource(d)
		for _, e := range d.Entries {
			id, _ := phrase.ParseID(e.Context)
			p := im.finder.Find(id)
			if p == nil || e.Unfinished || plain(e.Text) == "" || checksum(e.Text) == e.had {
				continue
			}
			t, ok := im.finder.Translation(p, cmp.Or(d.exported, d.Lang))
			if ok && sameText(t.Source, e.Source) && e.isFor(t.Text) {
				n++
			}
		}
	}
	return n
}

func projectOf(c *project.Checkout) *project.Project {
	if c == nil {
		return nil
	}
	return c.Project
}

// spelling returns a language as the registry spells it or, if it is a new one, with hyphens and a start in lower case.
func spelling(lang string, spelt map[string]string) (string, error) {
	if known := spelt[language.Key(lang)]; known != "" {
		return known, nil
	}
	if tag, err := bcp47.Parse(lang); err != nil || tag == bcp47.Und {
		return "", fmt.Errorf("%.40q is not a language tag such as de, ja or pt-BR", lang)
	}
	return baseOf(lang) + language.Hyphenated(lang)[len(baseOf(lang)):], nil
}

// chooser returns a [phrase.Finder.Only] for the kinds and the target.
func (o ExportOptions) chooser(s *itemreg.Snapshot) (func(*phrase.Phrase) bool, error) {
	used, wanted := map[string]bool{}, map[string]bool{}
	for it := range s.All() {
		used[it.Kind()] = true
	}
	for _, k := range s.Schema().Kinds() {
		used[k.Name] = true
	}
	for _, kind := range o.Kinds {
		if !used[kind] {
			return nil, fmt.Errorf("there is no kind %q%s", kind, suggest.Hint(suggest.Nearest(kind, slices.Sorted(maps.Keys(used)))))
		}
		for _, name := range append(s.Schema().Heirs(kind), kind) {
			wanted[name] = true
		}
	}
	return func(p *phrase.Phrase) bool {
		if len(wanted) > 0 && !wanted[p.Owner.Kind()] {
			return false
		} else if o.Target == nil {
			return true
		}
		it, kept := o.Target.Get(p.Owner.Hash())
		if kept && p.Field != "" {
			_, kept = it.Field(p.Field)
		}
		return kept
	}, nil
}

// compareIDs puts an item's label first, and the entries of a list in their order.
func compareIDs(a, b phrase.ID) int {
	if a.Item != b.Item {
		return strings.Compare(a.Item, b.Item)
	}
	p, _ := value.ParsePath(a.Field)
	q, _ := value.ParsePath(b.Field)
	return slices.CompareFunc(p, q, func(x, y value.Step) int { return cmp.Or(strings.Compare(x.Key, y.Key), x.Index-y.Index) })
}

// notesOn tells a translator what a text is.
func notesOn(t phrase.Translation) []string {
	note := cmp.Or(t.Field, "label")
	if t.Description != "" {
		note += ": " + t.Description
	}
	var about []string
	if t.Owner.Kind() != "" {
		about = append(about, "kind: "+t.Owner.Kind())
	}
	if t.Owner.IsTemplate() {
		about = append(about, "a template, whose text other items inherit")
	} else if name := t.Owner.Label(t.From); t.Field != "" && name != "" {
		about = append(about, "item: "+name)
	}
	if t.Layer != "" {
		about = append(about, "layer: "+t.Layer)
	}
	return append(about, note)
}
