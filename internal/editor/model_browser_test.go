package editor

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/value"
)

const (
	modelItems   = 12
	modelColumns = "abc"
	modelMost    = 999 // the schema refuses more
)

type spot struct {
	item   string
	column int
}

// A modelStep holds the cells that a commit changed, before and after.
type modelStep struct{ before, after map[spot]int }

// A model is the table as a plain spreadsheet. Each of its methods does the same in a tab,
// and most of them don't wait for the server, so that keys run ahead of the answers.
type model struct {
	tab, other tab
	rng        *rand.Rand
	fresh      []int // values that were never used

	items      []string
	cells      map[spot]int
	sort       int // a column from 1, negative for descending, or 0
	below      int // the filter finds the items whose first column is below this
	rows       []string
	row, col   int
	undo, redo []modelStep
}

func (m *model) next() (v int) {
	v, m.fresh = m.fresh[0], m.fresh[1:]
	return v
}

func (m *model) csv() string {
	lines := []string{"key,a,b,c"}
	for _, item := range m.items {
		lines = append(lines, item+","+m.line(item))
	}
	return strings.Join(lines, "\n") + "\n"
}

func (m *model) line(item string) string {
	return fmt.Sprintf("%d,%d,%d", m.cells[spot{item, 0}], m.cells[spot{item, 1}], m.cells[spot{item, 2}])
}

func (m *model) found() []string {
	return slices.DeleteFunc(slices.Clone(m.items), func(item string) bool { return m.cells[spot{item, 0}] >= m.below })
}

func (m *model) commit(cells map[spot]int) {
	step := modelStep{map[spot]int{}, map[spot]int{}}
	for at, v := range cells {
		if v != m.cells[at] {
			step.before[at], step.after[at], m.cells[at] = m.cells[at], v, v
		}
	}
	m.undo, m.redo = append(m.undo, step), nil
}

func (m *model) moveTo(row, col int) {
	down, right := row-m.row, col-m.col
	m.tab.keys(strings.Repeat(kb.ArrowDown, max(down, 0)) + strings.Repeat(kb.ArrowUp, max(-down, 0)) +
		strings.Repeat(kb.ArrowRight, max(right, 0)) + strings.Repeat(kb.ArrowLeft, max(-right, 0)))
	m.row, m.col = row, col
}

func (m *model) wander() { m.moveTo(m.rng.IntN(len(m.rows)), m.rng.IntN(len(modelColumns))) }

func (m *model) edit() {
	m.wander()
	for range 1 + m.rng.IntN(3) {
		v := m.next()
		m.commit(map[spot]int{{m.rows[m.row], m.col}: v})
		if m.tab.keys(strconv.Itoa(v)); m.rng.IntN(2) == 0 {
			m.tab.keys(kb.Enter)
			m.row = min(m.row+1, len(m.rows)-1)
		} else {
			m.tab.keys(kb.ArrowRight)
			m.col = min(m.col+1, len(modelColumns)-1)
		}
	}
}

// paste pastes a block. One in two has a bad value, and is then mended or undone.
func (m *model) paste() {
	m.wander()
	height, width := 1+m.rng.IntN(len(m.rows)-m.row), 1+m.rng.IntN(len(modelColumns)-m.col)
	badRow, badCol, fate := m.row+m.rng.IntN(height), m.col+m.rng.IntN(width), m.rng.IntN(4)
	cells := map[spot]int{}
	var lines []string
	for row := m.row; row < m.row+height; row++ {
		var texts []string
		for col := m.col; col < m.col+width; col++ {
			v := m.next()
			if cells[spot{m.rows[row], col}] = v; fate < 2 && row == badRow && col == badCol {
				v = modelMost + 1
			}
			texts = append(texts, strconv.Itoa(v))
		}
		lines = append(lines, strings.Join(texts, "\t"))
	}
	m.tab.paste(strings.Join(lines, "\n"))
	switch fate {
	case 0:
		m.tab.keys("z", ctrl)
		m.redo = nil // or rather the refused block, which the model never asks for
		return
	case 1:
		m.moveTo(badRow, badCol)
		m.tab.keys(strconv.Itoa(cells[spot{m.rows[badRow], badCol}]) + kb.ArrowUp)
		m.row = max(m.row-1, 0)
	}
	m.commit(cells)
}

// search goes to the first row of what the sort and the filter now give.
func (m *model) search() {
	m.rows = m.found()
	if column := max(m.sort, -m.sort) - 1; column >= 0 {
		slices.SortStableFunc(m.rows, func(a, b string) int {
			return m.sort * cmp.Compare(m.cells[spot{a, column}], m.cells[spot{b, column}])
		})
	}
	m.tab.fill("[type=search]", kb.ArrowDown+kb.ArrowRight)
	m.row, m.col = 0, 0
}

func (m *model) sortBy() {
	column := 1 + m.rng.IntN(len(modelColumns))
	if len(m.found()) == 0 {
		m.filter()
	}
	m.tab.fill(fmt.Sprintf(`[data-key="sort %c"]`, modelColumns[column-1]), kb.Enter)
	switch m.sort {
	case column:
		m.sort = -column
	case -column:
		m.sort = 0
	default:
		m.sort = column
	}
	m.search()
}

func (m *model) filter() {
	for old := m.below; m.below == old || len(m.found()) == 0; {
		m.below = m.rng.IntN(modelMost * 3 / 2)
	}
	m.tab.fill(".facets input", fmt.Sprintf("a<%d", m.below)+kb.Enter)
	m.search()
}

// revert undoes or redoes. A step is skipped if the other tab has changed one of its cells since.
func (m *model) revert(key string, from, to *[]modelStep) {
	for n := 1 + m.rng.IntN(3); n > 0 && len(*from) > 0; n-- {
		step := (*from)[len(*from)-1]
		*from = (*from)[:len(*from)-1]
		m.tab.keys(key, ctrl)
		if !slices.ContainsFunc(slices.Collect(maps.Keys(step.after)), func(at spot) bool { return m.cells[at] != step.after[at] }) {
			maps.Copy(m.cells, step.before)
			*to = append(*to, modelStep{step.after, step.before})
		} else {
			m.tab.click("dialog button", "Skip this step")
			m.tab.lacks("dialog")
		}
	}
	m.compare()
}

func (m *model) editInOtherTab() {
	m.compare()
	at, v := spot{m.items[m.rng.IntN(modelItems)], m.rng.IntN(len(modelColumns))}, m.next()
	cell := cellOf(at.item, modelColumns[at.column:at.column+1])
	m.other.until(fmt.Sprintf("%s?.textContent === '%d'", element(cell, ""), m.cells[at]))
	m.other.idle()
	m.other.click(cell, "")
	m.other.keys(strconv.Itoa(v) + kb.Enter)
	m.other.idle()
	m.cells[at] = v
	m.compare()
}

// compare waits until the tab shows what the model holds. Where the filter has let rows in is the tab's
// choice, but the others must have kept their order, and the cursor its item.
func (m *model) compare() {
	t := m.tab.t
	lines := map[string]any{}
	for _, item := range m.items {
		lines[item] = m.line(item)
	}
	const rows = "[...document.querySelectorAll('[data-name]')]"
	m.tab.idle()
	m.tab.until(fmt.Sprintf(`!document.querySelector('.busy, .pending, .refused') &&
		%[1]s.every(row => String([...row.children].slice(2).map(cell => cell.textContent)) === (%[2]s)[row.dataset.name]) &&
		String(%[1]s.filter(row => !row.matches('.stray')).map(row => row.dataset.name).sort()) === %[3]q`,
		rows, value.JSON(lines), strings.Join(m.found(), ",")))
	m.tab.idle()
	item := m.rows[m.row]
	m.tab.cursorAt(item, modelColumns[m.col:m.col+1])
	now := strings.Fields(m.tab.text(rows + ".map(row => row.dataset.name).join(' ')"))
	shared := func(a, b []string) []string {
		return slices.DeleteFunc(slices.Clone(a), func(item string) bool { return !slices.Contains(b, item) })
	}
	expect.Equal(t, shared(now, m.rows), shared(m.rows, now))
	m.rows, m.row = now, slices.Index(now, item)
}

func TestTableMatchesAModel(t *testing.T) {
	const steps = 45
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 14))
			m := &model{rng: rng, fresh: rng.Perm(modelMost), cells: map[spot]int{}, below: modelMost + 1}
			for i := range modelItems {
				m.items = append(m.items, fmt.Sprintf("item%02d", i))
				for column := range modelColumns {
					m.cells[spot{m.items[i], column}] = m.next()
				}
			}
			const settings = "sources: [t.csv]\nschema: {fields: {a: uint16 0..999, b: uint16 0..999, c: uint16 0..999}}"
			s := newStudio(t, projectDir(t, project.FileName, settings, "t.csv", m.csv()))
			var answers atomic.Int64
			s.setDelay(func(string) { time.Sleep(time.Duration(answers.Add(1)*7%30) * time.Millisecond) })
			m.other, m.tab = s.visit("items"), s.visit("items")
			m.search()
			undo := func() { m.revert("z", &m.undo, &m.redo) }
			redo := func() { m.revert("y", &m.redo, &m.undo) }
			undoAndRedo := func() { undo(); redo() }
			actions := []func(){m.edit, m.edit, m.paste, m.paste, m.sortBy, m.filter, undo, undoAndRedo, m.editInOtherTab}
			for range steps {
				actions[rng.IntN(len(actions))]()
			}
			m.compare()
			expect.Equal(t, s.read("t.csv"), m.csv())
		})
	}
}
