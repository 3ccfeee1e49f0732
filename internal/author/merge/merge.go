// Package merge merges two versions of a CSV file or a workbook that come from one base, by key and cell.
//
//	base ───┐                                      ┌─▶ CSV, in the manner of ours
//	ours ───┼─▶ tables ─▶ matches ─▶ pass ─▶ layout┤
//	theirs ─┘             of sheets,  decides      └─▶ a workbook, spliced into the host
//	                      columns, rows
//
// A match is one sheet, column, record or row as the three versions have it. A pass decides
// which of them stay, in what order and with which values; what it cannot decide is a [Conflict].
// The host is the workbook that the other side's cells are written into, and so keeps all else.
//
// It works on cells and not on items, so that what a build skips is merged too, and so is a
// table that does not build. A key only says which rows belong together.
// A PO file is merged by its entries, and any other by its lines.
package merge

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A Side is one of the versions.
type Side uint8

// The versions. Where a side is to be chosen, base stands for neither.
const (
	base Side = iota
	Ours
	Theirs
)

var sides = [2]Side{Ours, Theirs}

func (s Side) other() Side { return Ours + Theirs - s }

func (s Side) String() string { return [...]string{"base", "ours", "theirs"}[s] }

// A Reading is how a project reads a table.
type Reading = project.TableReading

// Options say how to merge. The zero value finds headers and keys as import does, and settles no conflict.
type Options struct {
	File     string    // what messages call the file. Its extension, if any, counts
	Readings []Reading // of which the first that takes a sheet counts for it
	// Choices settles conflicts by their cells ("C3", "Weapons!C3"), their items, or both item and field ("iron_sword.price").
	Choices map[string]Side
	Rest    Side // if set, it wins all other conflicts
}

// A Result is a merged file. If it is not [Result.Clean], it has marks that keep it from being read as a source.
type Result struct {
	Data      []byte         `json:"-"`
	Conflicts []Conflict     `json:"conflicts"`
	Settled   []Conflict     `json:"settled"`
	Stale     parse.Problems `json:"stale"`    // the formulas whose results could not be worked out
	Warnings  parse.Problems `json:"warnings"` // what was left out, but for values
	// Host is the side whose encoding, formatting and other parts the file has.
	Host string `json:"host"`
}

// Clean reports whether nothing is left to do.
func (r *Result) Clean() bool { return len(r.Conflicts)+len(r.Stale) == 0 }

// A Conflict is something that the sides have changed in different ways. Its place is that in the
// merged table, before any conflict is settled, and its Path is the column's name.
type Conflict struct {
	parse.Problem
	What   string `json:"what"` // "cell", "row", "column", "order", "sheet", "entry" or "lines"
	Base   string `json:"base"`
	Ours   string `json:"ours"`
	Theirs string `json:"theirs"`
	Winner string `json:"winner,omitempty"`

	id conflictID
}

// A conflictID tells a conflict in every pass.
type conflictID struct {
	sheet       *sheet
	what        string
	row, column match
}

// Names returns the ways to name the conflict in [Options.Choices], the most exact first.
func (c *Conflict) Names() (names []string) {
	if c.Cell != "" && c.Sheet != "" {
		names = append(names, c.Sheet+"!"+c.Cell)
	}
	names = append(names, c.Cell)
	if c.Item != "" && c.Path != "" {
		names = append(names, c.Item+"."+c.Path)
	}
	names = append(names, c.Item)
	if c.What == "sheet" {
		names = append(names, c.Sheet)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// Files merges the contents of three files. The base is empty if both sides have added the file.
// The error is [parse.Problems] if a version cannot be read or the result cannot be written.
func Files(baseData, ours, theirs []byte, opts Options) (*Result, error) {
	versions, merge := [3][]byte{baseData, ours, theirs}, mergeCSV
	if slices.ContainsFunc(versions[:], parse.IsZip) {
		merge = mergeWorkbooks
	} else if strings.EqualFold(filepath.Ext(opts.File), ".po") {
		merge = mergePO
	}
	result, err := merge(versions, opts)
	if err != nil {
		return nil, parse.AsProblems(err, parse.Place{File: opts.File})
	}
	return result, nil
}

// called is what messages call one version of the file.
func (o *Options) called(v Side) string { return fmt.Sprintf("%s (%s)", o.File, v) }

// reading returns the [Reading] for a sheet, or for a CSV file if the name is "".
func (o *Options) reading(sheet string) Reading {
	i := slices.IndexFunc(o.Readings, func(r Reading) bool { return sheet == "" || r.Options.NamesSheet(sheet) })
	if i < 0 {
		i = slices.IndexFunc(o.Readings, func(r Reading) bool { return len(r.Options.Sheets) == 0 })
	}
	if i < 0 {
		return Reading{}
	}
	return o.Readings[i]
}

// A verdict is what the options make of the conflicts that a first pass has found.
type verdict struct {
	known map[conflictID]Conflict
	won   map[conflictID]Side
	rest  Side
}

// judge refuses a choice that names no conflict, since that is most likely a slip.
func (o *Options) judge(conflicts []Conflict) (verdict, error) {
	v := verdict{map[conflictID]Conflict{}, map[conflictID]Side{}, o.Rest}
	choices, unused := map[string]Side{}, map[string]string{}
	for name, side := range o.Choices {
		choices[strings.ToLower(name)], unused[strings.ToLower(name)] = side, name
	}
	for _, c := range conflicts {
		v.known[c.id] = c
		for _, name := range slices.Backward(c.Names()) {
			if side, ok := choices[strings.ToLower(name)]; ok {
				v.won[c.id] = side
				delete(unused, strings.ToLower(name))
			}
		}
	}
	var ps parse.Problems
	for _, name := range unused {
		ps = append(ps, parse.Errorf(parse.Place{File: o.File}, "there is no conflict at %s: give its cell, its item, or ITEM.FIELD", parse.Quote(name)))
	}
	slices.SortFunc(ps, func(a, b parse.Problem) int { return strings.Compare(a.Message, b.Message) })
	return v, ps.Err()
}

func (v verdict) winner(id conflictID) Side {
	if side, ok := v.won[id]; ok {
		return side
	}
	return v.rest
}

// settlesAny reports whether a second pass can differ from the first.
func (v verdict) settlesAny() bool { return len(v.won) > 0 || v.rest != base && len(v.known) > 0 }

// report adds the conflicts of a pass to the result.
func (v verdict) report(conflicts []Conflict, to *Result) {
	for _, c := range conflicts {
		if first, ok := v.known[c.id]; ok {
			c = first
		}
		if side := v.winner(c.id); side != base {
			c.Winner = side.String()
			to.Settled = append(to.Settled, c)
		} else {
			to.Conflicts = append(to.Conflicts, c)
		}
	}
}
