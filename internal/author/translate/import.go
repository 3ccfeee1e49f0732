package translate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// ImportOptions adjust [Import].
type ImportOptions struct {
	// Lang is the language that the documents are to be in, if they do not say so themselves.
	Lang string
	// SkipUnknown makes an entry for an item or a field that is gone a warning.
	SkipUnknown bool
	// Hint, if set, returns what to add to the message about an unknown item.
	Hint func(name string) string
}

// Imported says what became of the entries.
type Imported struct {
	Languages []string `json:"languages"`
	Added     int      `json:"added"`
	Changed   int      `json:"changed"`
	Unchanged int      `json:"unchanged"`
	Confirmed int      `json:"confirmed"` // of the unchanged, those that were stale
	// The rest were passed over.
	Empty      int            `json:"empty"`
	Unfinished int            `json:"unfinished"`
	Outdated   int            `json:"outdated"`  // their source has changed since the export
	Overtaken  int            `json:"overtaken"` // they are as exported, and the translation has changed since
	Unknown    int            `json:"unknown"`
	Warnings   parse.Problems `json:"warnings"`

	made []madeFrom
}

// madeFrom is a translation, and the source that its entry gives.
type madeFrom struct {
	phrase.Translation
	source   string
	outdated bool
	isNew    bool // the entry has another text than the translation had
}

type importer struct {
	Imported
	*Status
	opts     ImportOptions
	spelt    map[string]string
	own      string // the language that the project is translated from
	problems parse.Problems
	first    map[[2]string]*Entry // by context and language

	doc   *Document // that is being read
	moved map[*Entry]*phrase.Phrase

	records     []record
	assignments map[record][]assign.Assignment
	widened     map[phrase.ID]bool
}

type record struct{ item, layer string }

// Import makes the translations of some documents in a transaction. The checkout is nil if the registry is not built.
// If entries are wrong, the error is [parse.Problems] and has them all.
func Import(tx *itemreg.Tx, c *project.Checkout, docs []*Document, opts ImportOptions) (*Imported, error) {
	im := newImporter(tx.Base(), c, opts)
	for _, d := range docs {
		im.chooseSource(d)
		lang, err := im.languageOf(d)
		if err != nil {
			im.problems = append(im.problems, parse.Errorf(d.at, "%v", err))
			continue
		}
		if !slices.Contains(im.Languages, lang) {
			im.Languages = append(im.Languages, lang)
		}
		im.doc, im.moved = d, im.moves(d, lang)
		for i := range d.Entries {
			im.take(&d.Entries[i], lang)
		}
	}
	if im.problems != nil {
		return nil, im.problems
	}
	scopes := map[string]*assign.Scope{}
	for _, r := range im.records {
		if scopes[r.layer] == nil {
			scopes[r.layer] = assign.In(tx, r.layer)
		}
		if err := scopes[r.layer].Apply(r.item, im.assignments[r]); err != nil {
			return nil, fmt.Errorf("%s: %w", r.item, err)
		}
	}
	return &im.Imported, nil
}

func newImporter(s *itemreg.Snapshot, c *project.Checkout, opts ImportOptions) *importer {
	im := &importer{Status: newStatus(s, projectOf(c), nil), opts: opts,
		first: map[[2]string]*Entry{}, assignments: map[record][]assign.Assignment{}, widened: map[phrase.ID]bool{}}
	im.spelt, im.own, im.Languages, im.Warnings = im.languages(), im.From(), []string{}, parse.Problems{}
	return im
}

// chooseSource turns to the language that a document is translated from. A tool may make en-US of en.
func (im *importer) chooseSource(d *Document) {
	if im.finder.From = cmp.Or(im.spelt[language.Key(d.From)], im.spelt[baseOf(d.From)], im.own); !im.hasSourceIn(d) {
		im.finder.From = im.own
	}
}

// hasSourceIn reports whether any entry has its source in the chosen language. Converters name one that they only assume.
func (im *importer) hasSourceIn(d *Document) bool {
	return slices.ContainsFunc(d.Entries, func(e Entry) bool {
		id, _ := phrase.ParseID(e.Context)
		p := im.finder.Find(id)
		if p == nil {
			return false
		}
		source, _ := p.In(im.From())
		return sameText(source, e.Source)
	})
}

func baseOf(lang string) string {
	base, _, _ := strings.Cut(language.Key(lang), "-")
	return base
}

// languageOf goes by the language that was asked for or exported where a tool has only added a region to it.
func (im *importer) languageOf(d *Document) (string, error) {
	lang := cmp.Or(im.opts.Lang, d.exported, d.Lang)
	said, isOwn := cmp.Or(d.Lang, d.exported), im.spelt[language.Key(d.Lang)] != ""
	differs := said != "" && (baseOf(said) != baseOf(lang) || isOwn && language.Key(said) != language.Key(lang) && baseOf(said) != language.Key(said))
	switch {
	case lang == "":
		return "", errors.New("does not say which language it is in: name that with --lang")
	case differs && im.opts.Lang != "":
		return "", fmt.Errorf("is in %.40s, not in %.40s: import another file, or mend the language that this one names", said, lang)
	case differs:
		return "", fmt.Errorf("was exported for %.40s, and now says that it is in %.40s: if that is right, add --lang %.40[2]s", lang, said)
	case language.Key(lang) == language.Key(im.From()):
		return "", fmt.Errorf("is in %s, the language that is translated from: mend the language that it names, or change those texts in their tables", lang)
	case im.opts.Lang+d.exported == "" && !isOwn && im.spelt[baseOf(lang)] != "":
		return "", fmt.Errorf("is in %.40s, and the registry has %s: add --lang %[2]s for that, or --lang %.40[1]s for a new language", language.Hyphenated(lang), im.spelt[baseOf(lang)])
	}
	return spelling(lang, im.spelt)
}

// sameText overlooks what tools change on the way: the kind of line ends and of spaces, space at the ends, and how accents are composed.
func sameText(a, b string) bool { return a == b || plain(a) == plain(b) }

func plain(text string) string { return norm.NFC.String(strings.TrimSpace(plainSpace.Replace(text))) }

// isFor reports whether the entry takes the place of no translation that its translator has not seen.
func (e *Entry) isFor(text string) bool { return text == "" || checksum(text) == e.had }

var plainSpace = strings.NewReplacer("\r\n", "\n", "\u00A0", " ", "\u202F", " ")

func (im *importer) take(e *Entry, lang string) {
	switch {
	case strings.TrimSpace(e.Text) == "" && e.fault == "" && (e.Text == "" || strings.TrimSpace(e.Source) != ""):
		im.Empty++
		return
	case e.Unfinished:
		im.Unfinished++
		return
	}
	t, ok := im.find(e, lang)
	if !ok {
		return
	}
	fail := func(at parse.Place, format string, args ...any) {
		im.problems = append(im.problems, problemOf(at, t.ID, format, args...))
	}
	isSame := e.Text == t.Text || e.Text == withEndsOf(e.Source, t.Text) || e.Text == strings.ReplaceAll(t.Text, "\r\n", "\n")
	key := [2]string{t.String(), lang}
	switch first, lost := im.first[key], phrase.Check(t.Source, e.Text); {
	case e.fault != "":
		fail(e.textAt, "%s", e.fault)
	case !sameText(e.Source, t.Source):
		im.Outdated++
		advice := "export it again"
		if im.doc.Layer != "" && im.doc.Layer != t.Layer {
			advice = "import this file alone, with --layer " + im.doc.Layer
		}
		im.Warnings = append(im.Warnings, problemOf(e.at, t.ID, "passed over, since the source has changed from %s to %s: %s", parse.Quote(e.Source), parse.Quote(t.Source), advice))
		if isSame {
			im.made = append(im.made, madeFrom{t, e.Source, true, false})
		}
	case !e.isFor(t.Text) && checksum(e.Text) == e.had:
		im.Overtaken++
		im.Warnings = append(im.Warnings, problemOf(e.at, t.ID, "passed over, since it is as it was exported, and the translation has become %s", parse.Quote(t.Text)))
	case first != nil && first.Text != e.Text:
		fail(e.textAt, "is %s here and %s at %s: remove one", parse.Quote(e.Text), parse.Quote(first.Text), first.textAt)
	case first != nil:
	case lost != nil:
		fail(e.textAt, "%v", lost)
	default:
		im.first[key], im.made = e, append(im.made, madeFrom{t, t.Source, false, !isSame})
		switch {
		case isSame:
			im.Unchanged++
			return
		case t.Text == "":
			im.Added++
		default:
			im.Changed++
		}
		if !e.isFor(t.Text) && im.doc.exported+e.had != "" {
			im.Warnings = append(im.Warnings, problemOf(e.at, t.ID, "replaces %s, which the export did not have", parse.Quote(t.Text)))
		}
		im.set(t, e.Text)
	}
}

func problemOf(at parse.Place, id phrase.ID, format string, args ...any) parse.Problem {
	p := parse.Errorf(at, format, args...)
	p.Item = id.String()
	return p
}

// find returns the translation that an entry is for, or else reports the entry.
func (im *importer) find(e *Entry, lang string) (t phrase.Translation, ok bool) {
	id, err := phrase.ParseID(e.Context)
	if e.Context == "" {
		err = fmt.Errorf("the entry for %s has no context to name its item: translate a file that 'itemreg translate export' wrote, and keep its msgctxt or id", parse.Quote(e.Source))
	}
	if err != nil {
		im.problems = append(im.problems, parse.Errorf(e.at, "%v", err))
		return t, false
	}
	if p := cmp.Or(im.moved[e], im.finder.Find(id)); p == nil {
		err = im.whyUnknown(id)
	} else if t, ok = im.finder.Translation(p, lang); ok {
		return t, true
	} else {
		err = fmt.Errorf("%s has no text of its own in %s to translate", id, im.From())
	}
	hint := ""
	const mostHints = 50 // since each compares all names
	if im.Unknown++; im.opts.Hint != nil && im.Unknown <= mostHints && lookup.Any(im.finder.Snapshot, id.Item) == nil {
		hint = im.opts.Hint(id.Item)
	}
	if im.opts.SkipUnknown {
		im.Warnings = append(im.Warnings, parse.Errorf(e.at, "passed over: %v%s", err, hint))
	} else {
		im.problems = append(im.problems, parse.Errorf(e.at, "%v (remove the entry, or add --on-unknown skip)%s", err, hint))
	}
	return t, false
}

func (st *Status) whyUnknown(id phrase.ID) error {
	if lookup.Any(st.finder.Snapshot, id.Item) == nil {
		return fmt.Errorf("there is no item %s", parse.Quote(id.Item))
	} else if id.Field == "" {
		return fmt.Errorf("%s has no label", parse.Quote(id.Item))
	}
	return fmt.Errorf("%s has no text %s", parse.Quote(id.Item), parse.Quote(id.Field))
}

// set notes an assignment. Those to one record are made together.
func (im *importer) set(t phrase.Translation, text string) {
	r := record{t.Item, t.Layer}
	if im.assignments[r] == nil {
		im.records = append(im.records, r)
	}
	path := value.Path{{Key: "label", Index: -1}}
	if t.Field != "" {
		field, _ := value.ParsePath(t.Field) // it was made from one
		path = append(value.Path{{Key: "fields", Index: -1}}, field...)
	}
	if t.Plain && !im.widened[t.ID] {
		plain, _ := t.In(language.Default)
		im.widened[t.ID] = true
		im.assignments[r] = append(im.assignments[r], assign.Assignment{Path: path, Text: value.JSON(map[string]any{language.Default: plain})})
	}
	path = path.WithKey(t.Lang)
	im.assignments[r] = append(im.assignments[r], assign.Assignment{Path: path, Text: value.JSON(text)})
}

// Mark records in a project's marks, which follow the result of the import, what its translations were made from.
func (im *Imported) Mark(result *itemreg.Snapshot, p *project.Project, marks *phrase.Marks) {
	st := newStatus(result, p, marks)
	im.Added, im.Changed, im.Confirmed = 0, 0, 0 // a change may take several tries
	for _, made := range im.made {
		found := st.finder.Find(made.ID)
		if st.finder.From = made.From; found == nil {
			continue
		}
		t, ok := st.finder.Translation(found, made.Lang)
		switch {
		case !made.isNew:
		case t.Text == made.Text:
			continue // it could not be written and was skipped, so it is as stale as it was
		case made.Text == "":
			im.Added++
		default:
			im.Changed++
		}
		state, _ := marks.State(t)
		if !ok || made.outdated && state != phrase.Untracked || state == phrase.Fresh && t.Text == made.Text {
			continue
		} else if state == phrase.Stale && t.Text == made.Text {
			im.Confirmed++
		}
		marks.Record(t, made.source)
	}
	Track(result, p, marks, false)
}
