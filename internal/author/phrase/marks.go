package phrase

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A State says whether a translation needs work.
type State string

// The states.
const (
	Missing   State = "missing"
	Stale     State = "stale"     // its source has changed since it was made
	Untracked State = "untracked" // nothing says what it was made from
	Fresh     State = "fresh"
)

// A file's first line has its version, which is 1 if no line says it. A merge may have kept the first lines of both sides.
const (
	marksVersion = 1
	versionLine  = "# itemreg translated, version %d"
)

var marksHeader = fmt.Sprintf(versionLine+": what each translation was made from. Keep this file in git, and in a conflict keep both sides.", marksVersion)

// Marks say which source each translation was made from. Their file has a sorted line for each, with tabs between
// the ID, the language, a checksum of the translation, the source's language, the quoted source, and the layer if any:
//
//	iron_sword#label	de	5e0d3a41	en	"Iron sword"
//
// A line counts only while its checksum fits, and a translation is stale if no line that counts has today's source.
// So lines that a merge has kept from both sides do no harm. Marks are for one goroutine.
type Marks struct {
	// Entries, if set, has the translations that stand in PO files. Those need no line.
	Entries Entries

	lines []string
	eol   string
	gone  map[string]bool
	added []string

	at     *itemreg.Snapshot // in which the lines' names were looked up
	byItem map[itemreg.StringHash][]string
	parsed map[itemreg.StringHash]map[markKey][]mark
}

// Entries gives access to the entries of a project's PO files.
type Entries interface {
	// Entry returns the one that a translation stands in, or nil.
	Entry(Translation) *Entry
	Languages() []string
}

// EntryLanguages returns the languages of the PO files, in which there may be only fuzzy texts. m may be nil.
func (m *Marks) EntryLanguages() []string {
	if m == nil || m.Entries == nil {
		return nil
	}
	return m.Entries.Languages()
}

// An Entry is a translation in a file that says itself what it was made from.
type Entry struct {
	From, Source, Text string
	Fuzzy              bool // so it may be left out of the build
	PreviousSource     string
	// Changed is called when the entry is to be written anew.
	Changed func()
}

// confirm notes that the text is right for a source.
func (e *Entry) confirm(source string) {
	if source != "" && (source != e.Source || e.Fuzzy) {
		e.become(Entry{Source: source})
	}
}

// become makes the entry as stale or as fresh as another.
func (e *Entry) become(like Entry) {
	if e.Source != like.Source || e.Fuzzy != like.Fuzzy {
		e.Source, e.Fuzzy, e.PreviousSource = like.Source, like.Fuzzy, like.PreviousSource
		e.Changed()
	}
}

func (m *Marks) entry(t Translation) *Entry {
	if m == nil || m.Entries == nil {
		return nil
	}
	return m.Entries.Entry(t)
}

// Draft returns the text of a translation or, if the build leaves that out as fuzzy, the one in its file.
func (m *Marks) Draft(t Translation) string {
	if e := m.entry(t); e != nil {
		return e.Text
	}
	return t.Text
}

type markKey struct{ field, lang, layer string }

type mark struct {
	line, sum, from, source string
	moved                   bool // its line names the field where the translation used to stand
}

// ReadMarks parses the text of a file of marks, which may be empty.
func ReadMarks(file, text string) (*Marks, error) {
	m := &Marks{eol: "\n", gone: map[string]bool{}}
	n := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		if n++; n == 1 && strings.HasSuffix(line, "\r\n") {
			m.eol = "\r\n"
		}
		switch line = strings.TrimRight(line, "\r\n"); {
		case versionIn(line) > marksVersion:
			return nil, parse.Errorf(parse.Place{File: file, Line: n}, "has format version %d, and this program reads up to %d: use a newer itemreg", versionIn(line), marksVersion)
		case strings.Count(line, "\t") >= 4:
			m.lines = append(m.lines, line)
		case line != "" && !strings.ContainsAny(line[:1], "#<|=>"): // a comment, or the marker of a conflict
			return nil, parse.Errorf(parse.Place{File: file, Line: n}, "is not a line that itemreg wrote: restore the file with git, or remove the line")
		}
	}
	return m, nil
}

// versionIn returns the version that a line gives, or 0.
func versionIn(line string) (version int) {
	if strings.HasPrefix(line, "#") && !strings.Contains(line, "\t") {
		_, _ = fmt.Sscanf(line, versionLine, &version)
	}
	return version
}

// nameIn returns the item's name that a line starts with.
func nameIn(line string) string {
	context, _, _ := strings.Cut(line, "\t")
	return context[:max(0, strings.LastIndexByte(context, '#'))]
}

// Follow makes the marks those of a snapshot's items, also where a line has an old name.
func (m *Marks) Follow(s *itemreg.Snapshot) {
	if m.at == s {
		return
	}
	m.at, m.byItem, m.parsed = s, map[itemreg.StringHash][]string{}, map[itemreg.StringHash]map[markKey][]mark{}
	var name string
	var hash itemreg.StringHash // 0 for a name that no item has
	for _, line := range m.current() {
		if nameIn(line) != name {
			name, hash = nameIn(line), 0
			if it := lookup.Any(s, name); it != nil {
				hash = it.Hash()
			}
		}
		m.byItem[hash] = append(m.byItem[hash], line)
	}
}

func (m *Marks) of(it *itemreg.Item) map[markKey][]mark {
	if marks, ok := m.parsed[it.Hash()]; ok {
		return marks
	}
	marks := map[markKey][]mark{}
	for _, line := range m.byItem[it.Hash()] {
		cells := append(strings.Split(line, "\t"), "")
		id, err := ParseID(cells[0])
		if source, _ := strconv.Unquote(cells[4]); err == nil {
			key := markKey{id.Field, language.Key(cells[1]), cells[5]}
			marks[key] = append(marks[key], mark{line: line, sum: cells[2], from: cells[3], source: source})
		}
	}
	m.followMoves(it, marks)
	m.parsed[it.Hash()] = marks
	return marks
}

// followMoves gives a translation that has no mark those of the same words that another field has lost. So
// it stays stale when a text editor moves it in its list, or its field gets another name.
func (m *Marks) followMoves(it *itemreg.Item, marks map[markKey][]mark) {
	type words struct{ lang, sum string }
	type stray struct {
		key markKey
		mark
	}
	var phrases map[string]*Phrase
	sumAt := func(key markKey) string {
		if phrases == nil {
			phrases = (&Finder{Snapshot: m.at}).ByField(it)
		}
		text := ""
		if p := phrases[key.field]; p != nil {
			text, _ = p.In(key.lang)
		}
		return checksum(text)
	}
	strays := map[words][]stray{}
	for key, list := range marks {
		for _, each := range list {
			if w := (words{key.lang, each.sum}); key.field != "" && sumAt(key) != each.sum {
				strays[w] = append(strays[w], stray{key, each})
			}
		}
	}
	if len(strays) == 0 {
		return
	}
	for _, field := range slices.Sorted(maps.Keys(phrases)) {
		for lang, text := range phrases[field].texts {
			w := words{language.Key(lang), checksum(text)}
			strays[w] = slices.DeleteFunc(strays[w], func(s stray) bool {
				to := markKey{field, w.lang, s.key.layer}
				if field == "" || slices.ContainsFunc(marks[to], func(own mark) bool { return own.sum == w.sum && !own.moved }) {
					return false
				}
				marks[s.key] = slices.DeleteFunc(marks[s.key], func(old mark) bool { return old.line == s.line })
				s.moved = true
				marks[to] = append(marks[to], s.mark)
				return true
			})
		}
	}
}

func keyOf(t Translation) markKey { return markKey{t.Field, language.Key(t.Lang), t.Layer} }

// oneEnd gives a text one kind of line end, so that it stays the same in a checkout whose line ends git has changed.
func oneEnd(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func checksum(text string) string { return fmt.Sprintf("%08x", uint32(xxh3.HashString(oneEnd(text)))) }

// State returns the state of a translation in the snapshot that [Marks.Follow] was given. For a stale one it
// also returns the source that it was made from, if that is known. With nil marks nothing is tracked.
func (m *Marks) State(t Translation) (state State, was string) {
	if e := m.entry(t); e != nil {
		now, _ := t.In(e.From)
		if was = e.Source; oneEnd(now) == oneEnd(e.Source) && !e.Fuzzy {
			return Fresh, ""
		} else if oneEnd(now) == oneEnd(e.Source) {
			was = e.PreviousSource
		}
		if language.Key(e.From) != language.Key(t.From) {
			was = ""
		}
		return Stale, was
	} else if t.Text == "" {
		return Missing, ""
	}
	if state = Untracked; t.under != "" {
		state, was = Stale, t.under
	}
	for _, mark := range m.counting(t) {
		if now, _ := t.In(mark.from); oneEnd(now) == mark.source && now != "" {
			return Fresh, ""
		}
		if state, was = Stale, ""; language.Key(mark.from) == language.Key(t.From) {
			was = mark.source
		}
	}
	return state, was
}

// counting returns the marks that are about a translation as it is now.
func (m *Marks) counting(t Translation) []mark {
	if m == nil || m.byItem[t.Owner.Hash()] == nil && m.parsed[t.Owner.Hash()] == nil {
		return nil
	}
	sum := checksum(t.Text)
	return slices.DeleteFunc(slices.Clone(m.of(t.Owner)[keyOf(t)]), func(mark mark) bool { return mark.sum != sum })
}

// Record says that a translation was made from a source in its language From. "" is one that is not known, which makes it stale.
func (m *Marks) Record(t Translation, source string) {
	if e := m.entry(t); e != nil && source == t.Source {
		now, _ := t.In(e.From)
		e.confirm(now)
	}
	m.record(t, t.From, source)
}

func (m *Marks) record(t Translation, from, source string) {
	if m.forget(t); m.entry(t) != nil {
		return
	}
	made := mark{sum: checksum(t.Text), from: from, source: oneEnd(source)}
	made.line = strings.TrimSuffix(strings.Join([]string{t.String(), t.Lang, made.sum, from, strconv.QuoteToGraphic(made.source), t.Layer}, "\t"), "\t")
	m.of(t.Owner)[keyOf(t)] = []mark{made}
	m.Add(made.line)
}

// forget removes what is said of a translation.
func (m *Marks) forget(t Translation) {
	for _, mark := range m.of(t.Owner)[keyOf(t)] {
		m.gone[mark.line] = true
	}
	delete(m.of(t.Owner), keyOf(t))
}

// Add puts in a line as it is.
func (m *Marks) Add(line string) {
	delete(m.gone, line)
	m.added = append(m.added, line)
}

// RemoveFunc takes out the lines for which drop is true.
func (m *Marks) RemoveFunc(drop func(line string) bool) {
	for _, line := range m.current() {
		if drop(line) {
			m.gone[line] = true
		}
	}
	m.at = nil
}

// rename gives the lines of an item another name, or with "" removes them. [Marks.Follow] must come next.
func (m *Marks) rename(it *itemreg.Item, name string) {
	for _, line := range m.byItem[it.Hash()] {
		if !m.gone[line] {
			if m.gone[line] = true; name != "" {
				m.Add(name + line[len(nameIn(line)):])
			}
		}
	}
	m.at = nil
}

// Prune removes the lines that are about no translation of the snapshot that is followed. live lists those that there are.
func (m *Marks) Prune(live []Translation) {
	keep := map[string]bool{}
	for _, t := range live {
		for _, mark := range m.counting(t) {
			keep[mark.line] = true
		}
	}
	m.RemoveFunc(func(line string) bool { return !keep[line] })
}

// IsEmpty reports whether there is no line.
func (m *Marks) IsEmpty() bool { return len(m.current()) == 0 }

// current returns the lines as they are now. Those that were read keep their order, whatever a merge has made of it.
func (m *Marks) current() []string {
	if len(m.added)+len(m.gone) == 0 {
		return m.lines
	}
	added, _ := m.Changes()
	lines := make([]string, 0, len(m.lines)+len(added))
	for _, line := range m.lines {
		for len(added) > 0 && added[0] < line {
			lines, added = append(lines, added[0]), added[1:]
		}
		if !m.gone[line] {
			lines = append(lines, line)
		}
	}
	return append(lines, added...)
}

// Changes returns the lines that have come, sorted, and those that have gone since the file was read.
func (m *Marks) Changes() (added, removed []string) {
	if len(m.added)+len(m.gone) == 0 {
		return nil, nil
	}
	isNew := map[string]bool{}
	for _, line := range m.added {
		isNew[line] = !m.gone[line]
	}
	for _, line := range m.lines {
		if delete(isNew, line); m.gone[line] {
			removed = append(removed, line)
		}
	}
	for line, kept := range isNew {
		if kept {
			added = append(added, line)
		}
	}
	slices.Sort(added)
	return added, removed
}

// Text returns the file.
func (m *Marks) Text() string {
	return strings.Join(append([]string{marksHeader}, m.current()...), m.eol) + m.eol
}
