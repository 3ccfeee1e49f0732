package source

import (
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"
)

// When one cell of a large CSV file changes, most rows give the records that they gave
// before. A row's record depends on three things, and its stamp is a hash of them:
//
//   - its text;
//   - the header, and what the survey of all rows made of the columns;
//   - what the reader remembers of the rows above, such as which warnings it has given.
//
// A row with the stamp of an earlier record is not converted again. A row that leaves
// any trace beside its record has no stamp, so it always is.

// premises returns a hash of what all the rows of a CSV file depend on.
func (t *tableReader) premises(in *Input) uint64 {
	_, end := t.table.Row(min(t.end, t.table.Len)).Range()
	sum := xxh3.New()
	_, _ = fmt.Fprint(sum, t.table.Text[:end], t.table.Separator, t.names.Number, t.end, t.marked, t.notation, *in.roles)
	for _, col := range t.columns {
		_, _ = fmt.Fprint(sum, col.inferred.Base, col.mostly, col.fewDates)
	}
	return sum.Sum64()
}

// remember notes something that may change how later rows are read.
func (t *tableReader) remember(what ...string) {
	for _, text := range what {
		t.memory = xxh3.HashStringSeed(text, t.memory)
	}
}

// reuseOrRecord makes the current row's record. It is the nth of a number of rows.
func (t *tableReader) reuseOrRecord(in *Input, get getter, nth, rows int) {
	start, end := t.row.Range()
	stamp := xxh3.HashStringSeed(t.table.Text[start:end], t.memory) | 1
	// Above an edit a row keeps its distance from the top, and below it that from the bottom.
	for _, i := range [...]int{nth, nth + len(t.earlier) - rows} {
		if 0 <= i && i < len(t.earlier) && t.earlier[i].stamp == stamp {
			rec := t.earlier[i]
			t.position(&rec, in)
			t.add(&rec)
			return
		}
	}
	traces := func() int {
		return len(t.out.Errors) + len(t.bareRows) + len(t.locator.elements) + len(t.locator.entries) + len(t.locator.parts)
	}
	memory, left, records, words, warnings := t.memory, traces(), len(t.out.records), len(t.out.Words), len(t.out.Warnings)
	t.record(in, get)
	for _, w := range t.out.Words[words:] {
		t.remember(w.What, w.Text)
	}
	for _, w := range t.out.Warnings[warnings:] {
		t.remember(strings.TrimRight(w.Cell, "0123456789"), w.Message)
	}
	if len(t.out.records) == records {
		return
	}
	rec := &t.out.records[records]
	if t.memory == memory && traces() == left {
		rec.stamp = stamp
	}
	if t.earlier != nil { // or each edit would keep another version of the file in memory
		rec.Name, rec.Kind, rec.Parent = strings.Clone(rec.Name), strings.Clone(rec.Kind), strings.Clone(rec.Parent)
	}
}
