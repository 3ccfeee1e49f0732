// Package review shows a diff as Markdown, for a pull request.
//
//	entries ─ sorted by cause ─▶ tables ─ cut to fit a comment ─▶ text
//
// An item's own edits stand under its kind. What only follows from an edit
// elsewhere, such as to a parent, stands apart and names that cause.
package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/schema"
)

// A Report is all that differs between two sides.
type Report struct {
	From, To string // what to call the sides
	Notes    []string
	// Parts has the comparison itself, and then any for what differs only with a layer on.
	Parts []Part
}

// A Part is one comparison.
type Part struct {
	Layer    string
	Old, New *itemreg.Snapshot // nil for a side that is only records
	Entries  []diff.Entry
}

// Entries returns the entries of all parts, each with its layer. The result is never nil.
func (r *Report) Entries() []diff.Entry {
	entries := []diff.Entry{}
	for _, p := range r.Parts {
		for _, e := range p.Entries {
			e.Layer = p.Layer
			entries = append(entries, e)
		}
	}
	return entries
}

// Markdown returns the report in GitHub's dialect, short enough for a comment.
func (r *Report) Markdown() string {
	var page page
	var summary string
	var layers []string
	for _, p := range r.Parts {
		s := sortOut(p)
		if p.Layer == "" {
			summary = s.summary()
			page = append(page, s.tables("###")...)
		} else if len(p.Entries) > 0 {
			layers = append(layers, code(p.Layer))
			page = append(page, &table{lead: fmt.Sprintf("### Only with the layer %s\n\n%s.\n\n", code(p.Layer), s.summary())})
			page = append(page, s.tables("####")...)
		}
	}
	if summary == "" && len(layers) > 0 {
		summary = "No changes without layers"
	}
	head := fmt.Sprintf("**%s** from %s to %s.", cmp.Or(summary, "No changes"), code(r.From), code(r.To))
	if len(layers) > 0 {
		head += " Some changes show only with a layer: " + some(layers) + "."
	}
	return page.fit(head + "\n\n" + bullets("Note: ", r.Notes))
}

// Failure returns what takes the place of a report when a side does not build.
func Failure(problems []string) string {
	return "**Nothing was compared**, since the data does not build.\n\n" + bullets("", problems)
}

// sorted has the entries of a part by the table that they go in.
type sorted struct {
	Part
	kinds    map[string]*kindRows
	settings [][]string
	schema   [][]string
	followed map[cause]*sameChanges
	ownRows  map[string][]diff.Field // by the name of what was edited
	retired  map[string]bool

	ops                 map[string]map[itemreg.Op]int // by [diff.Entry.What]
	inheriting, knockOn int                           // items with no edit of their own
}

type kindRows struct{ changed, renamed, added, removed [][]string }

// sameChanges gathers the items in which one field went from one value to another.
type sameChanges struct {
	order [][4]string // field, old, new and change
	items map[[4]string][]string
}

func sortOut(p Part) *sorted {
	p.Entries = withFollowingNames(p)
	s := &sorted{Part: p, kinds: map[string]*kindRows{}, followed: map[cause]*sameChanges{}, ownRows: map[string][]diff.Field{},
		ops: map[string]map[itemreg.Op]int{diff.Item: {}, diff.Template: {}}}
	if s.retired = map[string]bool{}; p.New != nil {
		for _, name := range p.New.Retired() {
			s.retired[name] = true
		}
	}
	causes := newCauses(p)
	for _, e := range p.Entries {
		if e.What == diff.Registry {
			s.addRegistry(e.Fields)
			continue
		}
		name := code(e.Name)
		if e.What == diff.Template {
			name += " (template)"
		}
		if s.kinds[e.Kind] == nil {
			s.kinds[e.Kind] = new(kindRows)
		}
		switch rows := s.kinds[e.Kind]; e.Op {
		case itemreg.Added:
			rows.added = append(rows.added, []string{name, values(e.Fields)})
		case itemreg.Removed:
			rows.removed = append(rows.removed, []string{name, s.fate(e)})
		case itemreg.Renamed:
			rows.renamed = append(rows.renamed, []string{code(e.OldName), name})
			s.addFields(e, name, causes)
		default:
			if !s.addFields(e, name, causes) {
				continue
			}
		}
		s.ops[e.What][e.Op]++
	}
	return s
}

// addFields reports whether any of the entry's fields is an edit of its own.
func (s *sorted) addFields(e diff.Entry, name string, causes *causes) (edited bool) {
	inherits := false
	for _, f := range causes.withFollowingKeys(e.Fields) {
		cells, why := s.cells(e, f), causes.of(e, f)
		if why.sort == own {
			edited, s.ownRows[e.Name] = true, append(s.ownRows[e.Name], f)
			s.kinds[e.Kind].changed = append(s.kinds[e.Kind].changed, append([]string{name}, cells[:]...))
			continue
		}
		inherits = inherits || why.sort == inherited || why.sort == adopted
		if s.followed[why] == nil {
			s.followed[why] = &sameChanges{items: map[[4]string][]string{}}
		}
		same := s.followed[why]
		if same.items[cells] == nil {
			same.order = append(same.order, cells)
		}
		same.items[cells] = append(same.items[cells], name)
	}
	if !edited && e.Op == itemreg.Changed && e.What == diff.Item {
		if inherits {
			s.inheriting++
		} else {
			s.knockOn++
		}
	}
	return edited
}

func (s *sorted) cells(e diff.Entry, f diff.Field) [4]string {
	old, now := pair(f)
	change := changeOf(f)
	if s.New != nil {
		switch declared := s.New.Schema().Kind(e.Kind).Field(f.Path); {
		case declared == nil || f.Old == nil || f.New == nil:
		case declared.ID:
			change = "another id"
		case declared.Type.Format == schema.Duration && duration(f.Old) != nil && duration(f.New) != nil:
			change = percentage(duration(f.Old), duration(f.New))
		}
	}
	return [4]string{code(diff.Unmarked(f.Path)), old, now, change}
}

func (s *sorted) addRegistry(fields []diff.Field) {
	for _, f := range fields {
		rest, inSchema := strings.CutPrefix(f.Path, "schema.")
		if !inSchema {
			old, now := pair(f)
			s.settings = append(s.settings, []string{code(f.Path), old, now})
			continue
		}
		f.Path = rest
		for _, leaf := range leaves(f) {
			old, now := pair(leaf)
			s.schema = append(s.schema, []string{code(leaf.Path), old, now})
		}
	}
}

// fate says what has become of a removed item's name.
func (s *sorted) fate(e diff.Entry) string {
	if s.New == nil || e.What != diff.Item {
		return "is gone"
	} else if heir, ok := s.New.Lookup(e.Name); ok {
		return "leads to " + code(heir.Name())
	} else if s.retired[e.Name] {
		return "is retired"
	}
	return "is gone"
}

// summary is "" if nothing differs.
func (s *sorted) summary() string {
	var parts []string
	for _, what := range []string{diff.Item, diff.Template} {
		var counts []string
		for i, op := range []itemreg.Op{itemreg.Changed, itemreg.Renamed, itemreg.Added, itemreg.Removed} {
			if n, word := s.ops[what][op], []string{"changed", "renamed", "added", "removed"}[i]; n > 0 && counts == nil {
				counts = append(counts, numeral.Count(n, what)+" "+word)
			} else if n > 0 {
				counts = append(counts, numeral.Grouped(n)+" "+word)
			}
		}
		if counts != nil {
			parts = append(parts, strings.Join(counts, ", "))
		}
	}
	if s.inheriting > 0 {
		parts = append(parts, numeral.Count(s.inheriting, "item")+" changed by inheritance")
	}
	if s.knockOn > 0 {
		parts = append(parts, numeral.Count(s.knockOn, "item")+" changed indirectly")
	}
	if len(s.schema) > 0 {
		parts = append(parts, numeral.Count(len(s.schema), "schema change"))
	}
	if len(parts) == 0 && len(s.settings) > 0 {
		parts = append(parts, numeral.Count(len(s.settings), "change")+" to the registry")
	}
	return strings.Join(parts, "; ")
}

// tables returns the part's tables, under headings of a level such as "###".
func (s *sorted) tables(level string) (tables page) {
	section := func(title string, list ...*table) {
		lead := level + " " + title + "\n\n"
		for _, t := range list {
			if len(t.rows) > 0 {
				t.lead, lead = lead+t.lead, ""
				tables = append(tables, t)
			}
		}
	}
	section("Schema", newTable("", s.schema, "Declaration", "Old", "New"))
	for _, kind := range slices.Sorted(maps.Keys(s.kinds)) {
		title, rows := "Kind "+code(kind), s.kinds[kind]
		if kind == "" {
			title = "Without a kind"
		}
		section(title, newTable("", rows.changed, "Changed", "Field", "Old", "New", "Change"), newTable("", rows.renamed, "Renamed", "To"),
			newTable("", rows.added, "Added", "Values"), newTable("", rows.removed, "Removed", "Its name"))
	}
	for _, why := range slices.SortedFunc(maps.Keys(s.followed), func(a, b cause) int { return cmp.Or(cmp.Compare(a.sort, b.sort), cmp.Compare(a.name, b.name)) }) {
		var rows [][]string
		for _, cells := range s.followed[why].order {
			rows = append(rows, append([]string{some(s.followed[why].items[cells])}, cells[:]...))
		}
		section(why.title(), newTable(s.ownChange(why), rows, "Items", "Field", "Old", "New", "Change"))
	}
	section("Registry", newTable("", s.settings, "Setting", "Old", "New"))
	return tables
}

// ownChange recalls the edits of the parent that is a cause.
func (s *sorted) ownChange(why cause) string {
	var edits []string
	for _, f := range s.ownRows[why.name] {
		old, now := pair(f)
		edits = append(edits, fmt.Sprintf("%s %s → %s", code(diff.Unmarked(f.Path)), old, now))
	}
	if why.sort != inherited || edits == nil {
		return ""
	}
	return "Its own change: " + some(edits) + ".\n\n"
}
