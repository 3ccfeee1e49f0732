// Package po reads, writes and splices gettext's PO files. It knows nothing about items.
//
//	bytes ─ Read ▶ File ─ Set, Remove, Add ─ Bytes ▶ the same file, with only those entries changed
//	               New ── Add ────────────── Bytes ▶ a new file
//
// It does not use gettext-go, which keeps no byte ranges, reads only UTF-8, drops
// the escapes that it does not know and sorts the entries when it writes them.
package po

import (
	"cmp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// An Entry is one text with its translation.
type Entry struct {
	Context string // msgctxt
	Source  string // msgid
	Text    string // msgstr; of a plural, the first form

	Flags          []string // "#,", such as fuzzy
	PreviousSource string   // "#| msgid": what a fuzzy Text was made from
	Notes          []string // "#.": for the translator
	References     []string // "#:": where the source stands, a line each

	// Reading sets the rest, and writing ignores it.
	Plural   bool // it has a msgid_plural
	Line     int  // of its first keyword
	TextLine int  // of its msgstr

	// Byte ranges of whole lines. One that is absent is empty, and lies where it would go.
	whole, context, source, text span
	marks                        []span // the lines of flags and of previous strings
}

type span struct{ start, end int }

const fuzzyFlag = "fuzzy"

// Fuzzy reports whether the translation is marked as needing work.
func (e *Entry) Fuzzy() bool { return slices.Contains(e.Flags, fuzzyFlag) }

// SetFuzzy sets or clears that mark, and keeps the other flags.
func (e *Entry) SetFuzzy(fuzzy bool) {
	if fuzzy == e.Fuzzy() {
		return
	}
	e.Flags = slices.DeleteFunc(slices.Clone(e.Flags), func(flag string) bool { return flag == fuzzyFlag })
	if fuzzy {
		e.Flags = slices.Insert(e.Flags, 0, fuzzyFlag)
	}
}

// A File is a PO file, and the changes to make to it.
type File struct {
	Name string
	// Entries are as they were read, in order, without the header and the obsolete ones ("#~").
	// Changes do not show in them.
	Entries []Entry

	header  Entry
	text    parse.Text
	changed map[int]*Entry // by index; nil for one that is removed
	added   []Entry
}

// New returns a file in UTF-8 with only a header. Each extra line is one such as "X-Source-Language: en".
func New(name, language string, extra ...string) *File {
	// msgfmt --check warns of each of these fields that is absent. They are blank so that the output is repeatable.
	lines := append([]string{
		"Project-Id-Version: ", "PO-Revision-Date: ", "Last-Translator: ", "Language-Team: ",
		"Language: " + strings.ReplaceAll(language, "-", "_"),
		"MIME-Version: 1.0", "Content-Type: text/plain; charset=UTF-8", "Content-Transfer-Encoding: 8bit",
	}, extra...)
	f := &File{Name: name, header: Entry{Text: strings.Join(lines, "\n") + "\n"}}
	f.text, _ = parse.ReadText(name, []byte(render(&f.header)), parse.TextOptions{}) // it is UTF-8
	return f
}

// Header returns the value of a field of the header, such as "Language", or "".
func (f *File) Header(field string) string { return HeaderField(f.header.Text, field) }

// HeaderField is [File.Header] for the text of a header.
func HeaderField(header, field string) string {
	for line := range strings.Lines(header) {
		if name, value, ok := strings.Cut(line, ":"); ok && strings.EqualFold(strings.TrimSpace(name), field) {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// HeaderPlace returns where the header stands, or the file if it has none.
func (f *File) HeaderPlace() parse.Place { return parse.Place{File: f.Name, Line: f.header.Line} }

// Text returns the file as it was read.
func (f *File) Text() *parse.Text { return &f.text }

// Cut divides that text after the header and after each entry.
func (f *File) Cut() (head string, entries []string, tail string) {
	text, done := f.text.Content, f.header.whole.end
	if len(f.Entries) > 0 {
		done = min(done, f.Entries[0].whole.start)
	}
	head = text[:done]
	for i := range f.Entries {
		end := f.Entries[i].whole.end
		entries, done = append(entries, text[done:end]), end
	}
	return head, entries, text[done:]
}

// Set gives Entries[i] the context, source, text, flags and previous source of e.
// Only the lines of those that differ are written again, and its comments stay.
func (f *File) Set(i int, e Entry) { f.change(i, &e) }

// Remove takes out Entries[i] with its comments.
func (f *File) Remove(i int) { f.change(i, nil) }

func (f *File) change(i int, e *Entry) {
	if f.changed == nil {
		f.changed = map[int]*Entry{}
	}
	f.changed[i] = e
}

// Add puts an entry after the last one, and before any obsolete ones that end the file.
func (f *File) Add(e Entry) { f.added = append(f.added, e) }

type splice struct {
	span
	text string
}

// Bytes returns the file with its changes, in its own encoding and with its own line ends.
func (f *File) Bytes() ([]byte, error) {
	old := f.text.Content
	var splices []splice
	end := f.header.whole.end
	for i := range f.Entries {
		was := &f.Entries[i]
		end = max(end, was.whole.end)
		switch now, changed := f.changed[i]; {
		case !changed:
		case now == nil:
			// The blank lines before it go too, which undoes Add.
			start := len(strings.TrimRight(old[:was.whole.start], "\r\n"))
			if start > 0 {
				_, start = lineAt(old, start)
			}
			splices = append(splices, splice{span{start, was.whole.end}, ""})
		case was.Plural:
			return nil, parse.Errorf(parse.Place{File: f.Name, Line: was.Line}, "has plural forms, which cannot be changed from here: use a PO editor")
		default:
			splices = append(splices, differences(was, now)...)
		}
	}
	if end == 0 {
		end = len(old)
	}
	for i := range f.added {
		splices = append(splices, splice{span{end, end}, "\n" + render(&f.added[i])})
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })

	first, next := lineAt(old, 0)
	eol := cmp.Or(old[len(first):next], "\n")
	var b strings.Builder
	done := 0
	for _, s := range splices {
		b.WriteString(old[done:s.start])
		if now := b.String(); s.text != "" && now != "" && !strings.ContainsAny(now[len(now)-1:], "\r\n") {
			b.WriteString(eol) // the last line had no end
		}
		b.WriteString(strings.ReplaceAll(s.text, "\n", eol))
		done = s.end
	}
	b.WriteString(old[done:])
	data, err := f.text.Encode(b.String())
	if err != nil {
		return nil, parse.Errorf(parse.Place{File: f.Name}, "%v", err)
	}
	return data, nil
}

func differences(was, now *Entry) (splices []splice) {
	if !slices.Equal(was.Flags, now.Flags) || was.PreviousSource != now.PreviousSource {
		for _, line := range was.marks {
			splices = append(splices, splice{line, ""})
		}
		splices = append(splices, splice{span{was.context.start, was.context.start}, renderMarks(now)})
	}
	if was.Context != now.Context {
		splices = append(splices, splice{was.context, renderContext(now)})
	}
	if was.Source != now.Source {
		splices = append(splices, splice{was.source, renderString("", "msgid", now.Source)})
	}
	if was.Text != now.Text {
		splices = append(splices, splice{was.text, renderString("", "msgstr", now.Text)})
	}
	return splices
}
