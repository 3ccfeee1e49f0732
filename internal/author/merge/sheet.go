package merge

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/strhash"
)

// A sheet is the three versions of a table, with their rows and columns matched. A CSV file is one sheet.
type sheet struct {
	name    string
	tables  [3]*table
	reading Reading
	columns []match
	keys    []match // the columns that tell records apart
	trusted bool    // those hold the items' names, and are no guess
	// own is nil unless a record can have several rows. It then has the columns with one value for each record.
	own     []match
	records []matchedRecord

	// Only in a workbook:
	of      [3]*sheetVersion
	pinned  [3]bool           // see isPinned
	origins [3][2]map[int]int // see inBase
}

// A matchedRecord has the rows of a record in the three versions, by their indexes in the tables.
type matchedRecord struct {
	head match // its first rows
	rows []pairing
	// differ says that both sides have added it, with different numbers of rows.
	differ bool
}

// namesKey is the key of the row of names, which no cell can spell.
const namesKey = "\x00"

func newSheet(name string, tables [3]*table, reading Reading) *sheet {
	s := &sheet{name: name, tables: tables, reading: reading}
	s.trusted = slices.ContainsFunc(tables[:], func(t *table) bool { return t.Keys != nil })
	if s.trusted {
		s.columns = matchColumns(tables, true)
		s.trusted = s.findKeys()
	}
	if !s.trusted {
		s.columns = matchColumns(tables, false)
		s.guessKeys()
	}
	var records [3][]record
	for v := range tables {
		records[v] = s.cut(Side(v))
	}
	s.own = slices.DeleteFunc(s.own, func(c match) bool { return varies(records, c) })
	rest := slices.DeleteFunc(slices.Clone(s.columns), func(c match) bool { return s.trusted && slices.Contains(s.keys, c) })
	entries := slices.DeleteFunc(slices.Clone(s.columns), s.isOwn)
	for _, p := range matchRecords(records, rest, s.trusted) {
		s.records = append(s.records, matchRows(p, records, entries))
	}
	return s
}

// varies reports whether a later row of some record has more in a column than a repeat of the first.
func varies(records [3][]record, column match) bool {
	for v := range records {
		for _, rec := range records[v] {
			for i := 1; i < len(rec.rows); i++ {
				if later := rec.rows[i].value(column[v]); later.formula != "" || !later.blank() && !later.same(rec.head().value(column[v])) {
					return true
				}
			}
		}
	}
	return false
}

func (s *sheet) transposed() bool { return slices.ContainsFunc(s.tables[:], (*table).transposed) }

func (s *sheet) isOwn(column match) bool { return slices.Contains(s.own, column) }

// columnsAt returns the matches of some columns of one version, or false if another version that has rows lacks one.
func (s *sheet) columnsAt(v Side, cols []int) (found []match, everywhere bool) {
	for _, c := range s.columns {
		if c.in(v) && slices.Contains(cols, c[v]) {
			found = append(found, c)
		}
	}
	slices.SortFunc(found, func(a, b match) int { return slices.Index(cols, a[v]) - slices.Index(cols, b[v]) })
	return found, len(found) == len(cols) && !slices.ContainsFunc(found, func(c match) bool { return !s.everywhere(c) })
}

func (s *sheet) everywhere(column match) bool {
	return (column.in(base) || len(s.tables[base].rows) == 0) && column.in(Ours) && column.in(Theirs)
}

// findKeys takes the key of the first version whose key the others have too.
func (s *sheet) findKeys() bool {
	for v, t := range s.tables {
		keys, ok := s.columnsAt(Side(v), t.Keys)
		if !ok || keys == nil {
			continue
		}
		s.keys = keys
		for _, c := range s.columns {
			if slices.ContainsFunc(s.reading.Also, func(name string) bool { return strings.EqualFold(name, s.field(c)) }) {
				s.keys = append(s.keys, c)
			}
		}
		for v, t := range s.tables {
			own, _ := s.columnsAt(Side(v), t.Own)
			s.own = append(s.own, own...)
		}
		// A column that only has a usual name, such as "name", is no key if many of its values repeat.
		if rows, repeats := s.repeats(Side(v)); !t.Guessed || s.own != nil || repeats <= 1+rows/10 {
			return true
		}
	}
	s.keys, s.own = nil, nil
	return false
}

// guessKeys takes the first few columns if they tell the rows of each version apart.
func (s *sheet) guessKeys() {
	const most = 3
	for _, c := range s.columns[:max(min(most, len(s.columns)-1), 0)] {
		if s.keys = append(s.keys, c); !s.everywhere(c) {
			break
		}
		if !slices.ContainsFunc([]Side{base, Ours, Theirs}, func(v Side) bool { _, repeats := s.repeats(v); return repeats > 0 }) {
			return
		}
	}
	s.keys = nil
}

func (s *sheet) repeats(v Side) (rows, repeats int) {
	seen := map[string]bool{}
	for i := range s.tables[v].rows {
		if key := s.key(v, i); key != "" {
			seen[key] = true
			rows++
		}
	}
	return rows, rows - len(seen)
}

// key returns what a row is known by, or "".
func (s *sheet) key(v Side, i int) string {
	t := s.tables[v]
	switch r := &t.rows[i]; {
	case s.trusted && r.Number == t.Row:
		return namesKey
	case s.trusted && r.Number <= t.End, r.isRemark():
		return ""
	}
	return strhash.Fold(s.keyText(v, i, "\x00"))
}

func (s *sheet) keyText(v Side, i int, separator string) string {
	parts := make([]string, len(s.keys))
	for n, c := range s.keys {
		parts[n] = s.tables[v].rows[i].Cell(c[v]).Text
	}
	if strings.Join(parts, "") == "" {
		return ""
	}
	return strings.Join(parts, separator)
}

// cut divides a version's rows into records.
func (s *sheet) cut(v Side) (records []record) {
	t := s.tables[v]
	item, start := -1, 0 // the last record with a key, and its first row
	for i := range t.rows {
		if item >= 0 && s.continues(v, i, start, item == len(records)-1) {
			records, records[item].rows = records[:item+1], t.rows[start:i+1]
			continue
		}
		key := s.key(v, i)
		if key != "" && key != namesKey && s.trusted {
			item, start = len(records), i
		}
		records = append(records, record{key, t.rows[i : i+1]})
	}
	return records
}

// continues reports whether a row goes on with the record that starts in another. Even without
// the setting for that, one with a blank key must not be parted from the row above it.
func (s *sheet) continues(v Side, i, start int, adjacent bool) bool {
	r, first := &s.tables[v].rows[i], &s.tables[v].rows[start]
	if s.own == nil {
		return adjacent && s.keyText(v, i, "") == "" && !r.isRemark()
	}
	return !r.isRemark() && !slices.ContainsFunc(s.keys, func(c match) bool { return !r.Cell(c[v]).Blank() && r.Cell(c[v]).Text != first.Cell(c[v]).Text })
}

// matchRows matches the rows of a record by what they have in some columns.
func matchRows(p pairing, records [3][]record, columns []match) matchedRecord {
	rec, counts := matchedRecord{head: match{-1, -1, -1}}, [3]int{}
	for v, i := range p.match {
		if i >= 0 {
			rec.head[v], counts[v] = records[v][i].head().Number-1, len(records[v][i].rows)
		}
	}
	twins := !p.in(base) && p.in(Ours) && p.in(Theirs)
	rec.differ = twins && counts[Ours] != counts[Theirs]
	if slices.Max(counts[:]) == 1 || twins && !rec.differ {
		for n := range slices.Max(counts[:]) {
			rec.rows = append(rec.rows, pairing{match: match{n, n, n}, loose: p.loose})
		}
	} else {
		var rows [3][]record
		for v, i := range p.match {
			for n := range counts[v] {
				rows[v] = append(rows[v], record{rows: records[v][i].rows[n : n+1]})
			}
		}
		rec.rows = matchRecords(rows, columns, false)
	}
	for n := range rec.rows {
		for v, i := range rec.rows[n].match {
			if rec.rows[n].match[v] = -1; i >= 0 && p.match[v] >= 0 {
				rec.rows[n].match[v] = rec.head[v] + i
			}
		}
	}
	return rec
}

// item returns the name of the item that starts in some rows, or "".
func (s *sheet) item(head match) string {
	if s.isSingle() {
		return s.reading.Options.Prefix + s.reading.Options.Kind
	}
	for _, v := range []Side{Ours, Theirs, base} {
		if head.in(v) && s.key(v, head[v]) != "" && s.key(v, head[v]) != namesKey {
			return s.reading.Options.Prefix + s.keyText(v, head[v], source.KeySeparator)
		}
	}
	return ""
}

// field returns the name of a column.
func (s *sheet) field(column match) string {
	for _, v := range []Side{Ours, Theirs, base} {
		if name := s.tables[v].name(column[v]); name != "" {
			return name
		}
	}
	return ""
}

// isOrdered reports whether the order of the records is part of the data.
func (s *sheet) isOrdered() bool {
	kind := s.reading.Options.Schema.Kind(s.reading.Options.Kind)
	return kind != nil && kind.Ordered
}

// isSingle reports whether the table is the one item of its kind, and has no key.
func (s *sheet) isSingle() bool {
	kind := s.reading.Options.Schema.Kind(s.reading.Options.Kind)
	return kind != nil && kind.Single && !s.trusted
}
