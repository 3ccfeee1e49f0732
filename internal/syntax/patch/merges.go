package patch

import (
	"github.com/itemreg/itemreg/internal/syntax/a1"
)

// movedMerges are a sheet's merged ranges as they will be.
type movedMerges struct {
	regions
	was map[a1.Cell]a1.Area // by the new first cell
}

func (p *plan) movedMerges() *movedMerges {
	moved := &movedMerges{was: map[a1.Cell]a1.Area{}}
	for _, m := range p.merges.all {
		if now, ok := p.area(m.area, false); ok {
			moved.all, moved.was[now.First()] = append(moved.all, region{area: now}), m.area
		}
	}
	return moved
}

// find returns the range that a cell of the new sheet is merged into, and where that range was.
func (m *movedMerges) find(at a1.Cell) (now, was a1.Area, ok bool) {
	r, ok := m.regions.find(at)
	return r.area, m.was[r.area.First()], ok
}

// keepMergedValues hands the value of a merged range on when the row that holds it goes, since other rows show it too.
func (p *plan) keepMergedValues() {
	for _, m := range p.merges.all {
		first := m.area.First()
		now, ok := p.area(m.area, false)
		if _, stays := p.Now(first); stays || !ok || !p.cell(first).Exists() {
			continue
		}
		if formula := p.formulaAt(first); formula != "" {
			p.refuse(first, "the cell cannot be removed, since all of %s shows its formula %s: unmerge them", m.area, showFormula(formula))
		}
		p.writes = append(p.writes, write{at: now.First(), style: p.styleAt(first), copyOf: p.cell(first), isSet: true})
	}
}
