package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
)

// Evidence is counted in points. The examples that they must get right are in the tests.
const (
	enough    = 4.5 // for a rename
	clearLead = 1.0 // over any rival for either name
	mention   = 1.5 // for a candidate

	namePoints      = 6.0 // times the likeness of the names: tin_bar, tin_ingot
	labelPoints     = 5.0 // the same label, which no other item has
	referencePoints = 5.0 // a recipe that took the old item now takes the new one
	idPoints        = 4.0 // the same id, where ids are stable; another id counts against
	valuePoints     = 3.0 // times the rarity of the values that they share
	wholePoints     = 2.0 // three or more fields, all the same, and like no other item's
	relabelPoints   = 1.0 // against, if neither the names nor the labels have anything in common
	differPoints    = 6.0 // against, times the share of fields that differ

	// Where ids only give an order, the fields agree and the names have something in common:
	slotPoints   = 3.0 // as many items left a gap between kept ones as came into it, and the two line up
	afterPoints  = 2.5 // both come right after one kept item
	beforePoints = 2.0 // both come right before one
	nearPoints   = 1.0 // at most one kept item lies between their places
	someLikeness = 0.25

	maxCandidates = 3
	// maxSharing bounds the work: a word or value that more new items share finds no candidates.
	maxSharing = 200
	// A removed item is weighed against those that share its rarest words and values, until
	// it has had its part of pairBudget, or minPairs if that is more.
	pairBudget, minPairs = 200_000, 12
)

// Suggest compares two releases and drafts the migration between them. Each item
// of old that next neither resolves nor has retired becomes a rename, if one new
// item is clearly its successor, or else is undecided.
//
// It weighs names, labels, fields and references. A numeric id counts only if the
// items that both releases have kept theirs; otherwise only the order of ids does.
// A stripped copy needs its sidecar.
func Suggest(old, next *itemreg.Snapshot) (*Draft, error) {
	for _, s := range []*itemreg.Snapshot{old, next} {
		for it := range s.All() {
			if gate.IsHash(it.Name()) {
				return nil, errors.New("a migration needs names, and a stripped copy has none: put its .names file beside it")
			}
		}
	}
	return draft(old, next), nil
}

// A pair is a removed item and an added one.
type pair struct {
	from, to *profile
	points   float64
	explain  bool // evidence is wanted
	evidence []string
	differs  bool // in a field
	decisive bool // some of the evidence fits no other item
}

func (p *pair) add(points float64, format string, args ...any) {
	if p.points += points; p.explain {
		p.evidence = append(p.evidence, fmt.Sprintf(format, args...))
	}
}

func (c *comparison) rename(p pair) Rename {
	return Rename{p.from.item.Name(), p.to.item.Name(), c.weigh(pair{from: p.from, to: p.to, explain: true}).evidence}
}

func draft(old, next *itemreg.Snapshot) *Draft {
	d := &Draft{Renames: []Rename{}, Undecided: []Removal{}}
	c := compare(old, next)
	if len(c.removed) == 0 {
		return d
	}
	sharing := map[string][]*profile{}
	for _, to := range c.added {
		for _, key := range c.keys(to) {
			sharing[key] = append(sharing[key], to)
		}
	}
	best := make([][]pair, len(c.removed))
	rivals := map[*profile][2]float64{} // the two best scores of each added item
	for i, from := range c.removed {
		for _, to := range c.candidates(from, sharing) {
			if p := c.weigh(pair{from: from, to: to}); p.points >= mention || len(c.added) == 1 && len(c.removed) == 1 {
				top := rivals[to]
				best[i], rivals[to] = append(best[i], p), [2]float64{max(top[0], p.points), max(top[1], min(top[0], p.points))}
			}
		}
		slices.SortFunc(best[i], func(a, b pair) int {
			return cmp.Or(cmp.Compare(b.points, a.points), cmp.Compare(a.to.name, b.to.name))
		})
		best[i] = slices.Clone(best[i][:min(len(best[i]), maxCandidates)])
	}

	for i, pairs := range best {
		if len(pairs) > 0 {
			rival := rivals[pairs[0].to][1]
			if len(pairs) > 1 {
				rival = max(rival, pairs[1].points)
			}
			if pairs[0].points >= max(enough, rival+clearLead) && !c.twins(pairs[0]) {
				d.Renames = append(d.Renames, c.rename(pairs[0]))
				continue
			}
		}
		removal := Removal{Name: c.removed[i].item.Name(), Candidates: []Rename{}}
		for _, p := range pairs {
			removal.Candidates = append(removal.Candidates, c.rename(p))
		}
		d.Undecided = append(d.Undecided, removal)
	}
	return d
}

// candidates returns the added items to weigh a removed one against.
func (c *comparison) candidates(from *profile, sharing map[string][]*profile) (found []*profile) {
	var groups [][]*profile
	for _, key := range c.keys(from) {
		if group := sharing[key]; len(group) > 0 && len(group) <= maxSharing {
			groups = append(groups, group)
		}
	}
	slices.SortStableFunc(groups, func(a, b []*profile) int { return len(a) - len(b) })
	most, tried := max(minPairs, pairBudget/len(c.removed)), map[*profile]bool{}
	for i, group := range groups {
		if i > 0 && len(found)+len(group) > most {
			break
		}
		for _, to := range group {
			if !tried[to] {
				tried[to], found = true, append(found, to)
			}
		}
	}
	return found
}

// keys returns what a removed and an added item must share one of to be weighed.
func (c *comparison) keys(p *profile) []string {
	keys := []string{"all", "whole " + p.whole, "after " + p.place.after, "before " + p.place.before}
	for _, word := range p.words {
		if keys = append(keys, "word "+word); !isNumber(word) {
			keys = append(keys, "stem "+word[:min(len(word), minStem)])
		}
	}
	for _, f := range p.fields {
		keys = append(keys, f.path+"="+f.text)
	}
	for _, use := range p.uses {
		keys = append(keys, "use "+use)
	}
	return keys
}

func (c *comparison) weigh(p pair) pair {
	from, to := p.from, p.to
	likeness := c.likeness(from.words, to.words)
	if likeness > 0 {
		p.add(namePoints*likeness, "names %.0f%% alike", 100*likeness)
	}
	for _, use := range from.uses {
		if slices.Contains(to.uses, use) {
			p.add(referencePoints, "takes its place in %s", use)
			p.decisive = true
			break
		}
	}
	c.weighValues(&p, likeness)
	oldID, newID := from.value(c.idPath), to.value(c.idPath)
	switch {
	case oldID == "" || newID == "":
	case c.stableIDs && oldID == newID:
		p.add(idPoints, "same %s %s", c.idPath, oldID)
		p.decisive = true
	case c.stableIDs:
		p.points -= idPoints / 2
	case likeness >= someLikeness && !p.differs:
		weighPlace(&p, from.place, to.place)
	}
	return p
}

func (c *comparison) weighValues(p *pair, likeness float64) {
	var rarity float64
	var label string
	var differing []string
	compared, relabelled := 0, false
	for _, f := range p.from.fields {
		path, same := f.path, f.text == p.to.value(f.path)
		switch {
		case path == c.idPath || c.unstable[path]:
		case c.naming[path]:
			relabelled = relabelled || !same
			if same && c.holders[f] <= 2 && label == "" {
				label = path + " " + f.text
			}
		case same:
			compared, rarity = compared+1, max(rarity, c.rarity(f))
		default:
			compared, differing = compared+1, append(differing, path)
		}
	}
	if label != "" {
		p.add(labelPoints, "same %s", label)
		p.decisive = true
	} else if relabelled && likeness == 0 {
		p.points -= relabelPoints
	}
	switch {
	case compared == 0:
	case len(differing) > 0:
		p.differs = true
		p.add(valuePoints*rarity-differPoints*float64(len(differing))/float64(compared), "differs in %s", strings.Join(differing[:min(len(differing), 3)], ", "))
	case compared >= 3 && p.from.whole == p.to.whole && c.wholes[p.to.whole] <= 2:
		p.add(valuePoints+wholePoints, "same fields, like no other item's")
		p.decisive = true
	default:
		p.add(valuePoints*rarity, "same fields")
	}
}

func weighPlace(p *pair, a, b place) {
	switch sameAfter, sameBefore := a.after == b.after, a.before == b.before; {
	case sameAfter && sameBefore && a.run == b.run && a.offset == b.offset:
		p.add(slotPoints, "same place in the order of ids")
	case sameAfter && a.after != "" && a.offset == 0 && b.offset == 0:
		p.add(afterPoints, "both come right after %s", a.after)
	case sameBefore && a.before != "" && a.offset == a.run-1 && b.offset == b.run-1:
		p.add(beforePoints, "both come right before %s", a.before)
	case sameAfter || sameBefore || a.after != "" && a.after == b.before || a.before != "" && a.before == b.after:
		p.add(nearPoints, "close in the order of ids")
	}
}
