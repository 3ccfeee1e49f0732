package translate

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/po"
	"github.com/itemreg/itemreg/internal/syntax/xliff"
)

// A Format is that of a file for translators.
type Format string

// The formats.
const (
	PO    Format = "po"
	XLIFF Format = "xliff"
)

// FormatOf returns the format that a name or an extension stands for, or "".
func FormatOf(name string) Format {
	return map[string]Format{"po": PO, "pot": PO, "xliff": XLIFF, "xlf": XLIFF, "sdlxliff": XLIFF, "mqxliff": XLIFF, "mxliff": XLIFF}[strings.ToLower(strings.TrimPrefix(name, "."))]
}

// A Document is what goes to a translator and comes back, in either format.
type Document struct {
	Lang, From string // "" if the file does not say
	Layer      string // that it was exported for, or ""
	Entries    []Entry

	exported string      // the language that it was written for, which a translator's tool leaves alone
	at       parse.Place // of the languages
}

// An Entry is one text of a [Document].
type Entry struct {
	Context      string // a [phrase.ID]
	Source, Text string
	Unfinished   bool // fuzzy, or in need of review

	was   string // the source that an unfinished text was made from
	had   string // the [checksum] of the translation that there was at the export, if any
	notes []string
	place string // of the source in the project

	at, textAt parse.Place // in the file that was read
	fault      string      // why its text cannot be taken
}

const (
	fromHeader     = "X-Source-Language" // as Poedit has it
	exportedHeader = "X-Itemreg-Language"
	layerHeader    = "X-Itemreg-Layer"
	originalPrefix = "itemreg/" // then the language, and for a layer a slash and its name
	// hadNote starts the note with [Entry.had]. Tools keep notes, and drop flags and attributes that they do not know.
	hadNote = "itemreg checksum: "
)

// checksum is the same for texts that are the same to [sameText].
func checksum(text string) string { return fmt.Sprintf("%08x", uint32(xxh3.HashString(plain(text)))) }

func (e *Entry) allNotes() []string {
	if e.had == "" {
		return slices.Clip(e.notes)
	}
	return append(slices.Clip(e.notes), hadNote+e.had)
}

// hadIn finds that note, which a tool may have joined with others.
func hadIn(notes []string) (had string) {
	for line := range strings.Lines(strings.Join(notes, "\n")) {
		if sum, ok := strings.CutPrefix(strings.TrimSpace(line), hadNote); ok {
			had = sum
		}
	}
	return had
}

// asReference spells a context as translate-toolkit does a location, which is all that its po2xliff keeps of one.
var asReference = strings.NewReplacer("%", "%25", "+", "%2B", " ", "+")

// Bytes returns the document as a file.
func (d *Document) Bytes(format Format) ([]byte, error) {
	if format == XLIFF {
		f := xliff.File{Original: strings.TrimSuffix(originalPrefix+d.Lang+"/"+d.Layer, "/"), SourceLanguage: language.Hyphenated(d.From), TargetLanguage: language.Hyphenated(d.Lang)}
		for _, e := range d.Entries {
			notes := slices.DeleteFunc(append(e.allNotes(), e.place), func(note string) bool { return note == "" })
			f.Units = append(f.Units, xliff.Unit{ID: e.Context, Source: e.Source, Target: e.Text, Unfinished: e.Unfinished, PreviousSource: e.was, Notes: notes})
		}
		return f.Bytes(), nil
	}
	header := []string{fromHeader + ": " + d.From, exportedHeader + ": " + d.Lang}
	if d.Layer != "" {
		header = append(header, layerHeader+": "+d.Layer)
	}
	f := po.New("", d.Lang, header...)
	for _, e := range d.Entries {
		entry := po.Entry{Context: e.Context, Source: e.Source, Text: withEndsOf(e.Source, e.Text), PreviousSource: e.was, Notes: e.allNotes(),
			References: []string{e.place, asReference.Replace(e.Context)}}
		entry.SetFuzzy(e.Unfinished)
		f.Add(entry)
	}
	return f.Bytes()
}

// withEndsOf makes a text start and end with a line break just where its source does, as msgfmt demands.
func withEndsOf(source, text string) string {
	if starts := strings.HasPrefix(source, "\n"); !starts {
		text = strings.TrimLeft(text, "\n")
	} else if text != "" && text[0] != '\n' {
		text = "\n" + text
	}
	if ends := strings.HasSuffix(source, "\n"); !ends {
		text = strings.TrimRight(text, "\n")
	} else if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text
}

// Read parses a file, whose content tells its format. An XLIFF file can hold several documents.
func Read(name string, data []byte) ([]*Document, error) {
	start := bytes.TrimLeft(data, "\xEF\xBB\xBF\xFF\xFE\x00 \t\r\n") // past a byte order mark, in any UTF
	switch {
	case len(start) == 0:
		return nil, parse.Errorf(parse.Place{File: name}, "is empty")
	case strings.EqualFold(filepath.Ext(name), ".mo"):
		return nil, parse.Errorf(parse.Place{File: name}, "is a compiled catalogue: import the .po file that it was made from")
	case start[0] == '<' && !bytes.HasPrefix(start, []byte("<<")):
		return readXLIFF(name, data)
	}
	f, err := po.Read(name, data)
	if err != nil {
		return nil, err
	}
	d := &Document{at: f.HeaderPlace()}
	d.readHeader(f.Header)
	for _, e := range f.Entries {
		entry := Entry{Context: e.Context, Source: e.Source, Text: e.Text, Unfinished: e.Fuzzy(), had: hadIn(e.Notes),
			at: parse.Place{File: name, Line: e.Line}, textAt: parse.Place{File: name, Line: e.TextLine}}
		// xliff2po keeps the context as a reference. Where sources are equal it also makes a msgctxt of that, many times over.
		reference, _ := url.QueryUnescape(contextAmong(strings.Fields(strings.Join(e.References, " "))))
		if strings.ReplaceAll(e.Context, reference, "") == "" {
			entry.Context = reference
		}
		if e.Plural {
			entry.fault = "has plural forms, but an item has one text in each language: write them in one, as ICU's {n, plural, ...} does"
		}
		d.Entries = append(d.Entries, entry)
	}
	return []*Document{d}, nil
}

func (d *Document) readHeader(field func(string) string) {
	d.Lang, d.From, d.exported = cmp.Or(d.Lang, field("Language")), cmp.Or(field(fromHeader), d.From), cmp.Or(d.exported, field(exportedHeader))
	d.Layer = cmp.Or(d.Layer, field(layerHeader))
}

// contextAmong returns the last of some texts that names an item and a field, or "".
func contextAmong(texts []string) string {
	for _, text := range slices.Backward(texts) {
		if _, err := phrase.ParseID(text); err == nil && (strings.Contains(text, "#") || strings.Contains(text, "%23")) {
			return text
		}
	}
	return ""
}

func readXLIFF(name string, data []byte) (docs []*Document, _ error) {
	files, err := xliff.Read(name, data)
	for _, f := range files {
		d := &Document{Lang: f.TargetLanguage, From: f.SourceLanguage, at: parse.Place{File: name, Line: f.Line}}
		if rest, ours := strings.CutPrefix(f.Original, originalPrefix); ours {
			d.exported, d.Layer, _ = strings.Cut(rest, "/")
		}
		for _, u := range f.Units {
			if u.IsHeader {
				d.readHeader(func(field string) string { return po.HeaderField(cmp.Or(u.Target, u.Source), field) })
				continue
			}
			// A tool may number the units anew, so an id alone counts only if it looks like a context.
			entry := Entry{Context: cmp.Or(contextAmong(append(u.Locations, u.ID, u.Name)), u.Name), Source: u.Source, Text: u.Target, Unfinished: u.Unfinished, had: hadIn(u.Notes),
				at: parse.Place{File: name, Line: u.Line}, textAt: parse.Place{File: name, Line: u.TargetLine}}
			if u.Opaque {
				entry.fault = "has an inline tag such as <x/> that does not say what it stands for: type that text in its place, or save the file with equiv-text"
			}
			d.Entries = append(d.Entries, entry)
		}
		docs = append(docs, d)
	}
	return docs, err
}

// LayerOf returns the layer that all of some documents were exported for, or "".
func LayerOf(docs []*Document) string {
	if len(docs) == 0 || slices.ContainsFunc(docs, func(d *Document) bool { return d.Layer != docs[0].Layer }) {
		return ""
	}
	return docs[0].Layer
}
