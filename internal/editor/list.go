package editor

import (
	"net/http"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/search"
)

type itemList struct {
	Revision uint64  `json:"revision"`
	Total    int     `json:"total"`
	Partial  bool    `json:"partial"`
	Items    []row   `json:"items"`
	Tags     []count `json:"tags"`
	Kinds    []count `json:"kinds"`
}

type count struct {
	Name  string `json:"name"`
	Items int    `json:"items"`
}

// A link is as much of an item as it takes to show and open it.
type link struct {
	Name  string             `json:"name"`
	Hash  itemreg.StringHash `json:"hash"`
	Kind  string             `json:"kind,omitempty"`
	Label string             `json:"label,omitempty"`
	Path  string             `json:"path,omitempty"` // of the field that refers
}

func linkTo(it *itemreg.Item, lang string) link {
	return link{Name: it.Name(), Hash: it.Hash(), Kind: it.Kind(), Label: it.Label(lang)}
}

type row struct {
	link
	Match  []string `json:"match,omitempty"`
	Field  string   `json:"match_field,omitempty"` // the description that Match is from, as lore.de
	Locked string   `json:"locked,omitempty"`
	Cells  []cell   `json:"cells"`
	layering
}

type cell struct {
	Value        *diff.Value   `json:"value,omitempty"`
	Text         string        `json:"text,omitempty"` // of a list, a map or a moment
	Inherited    bool          `json:"inherited,omitempty"`
	Formula      string        `json:"formula,omitempty"` // that computed it
	Asset        string        `json:"asset,omitempty"`   // its type, if it is one
	Match        []string      `json:"match,omitempty"`
	CellFormulas []cellFormula `json:"cell_formulas,omitempty"`
	mark
}

const (
	maxColumns = 200
	maxCounts  = 500
)

func (e *Editor) list(r *http.Request) (any, error) {
	query := r.URL.Query()
	w, err := windowOf(r)
	if err != nil {
		return nil, err
	}
	columns, err := parseColumns(query["column"])
	if err != nil {
		return nil, err
	}
	f := filterOf(query)
	page, err := e.page(r.Context(), f, w)
	if err != nil {
		return nil, err
	}
	list := itemList{Revision: page.Snapshot.Revision(), Total: page.Total, Items: []row{}, Tags: counts(page.Tags), Kinds: counts(page.Kinds)}
	rowOf := e.rowMaker(page.Snapshot, columns, f.query())
	for _, hit := range page.Hits {
		list.Partial = list.Partial || hit.Partial
		list.Items = append(list.Items, rowOf(hit))
	}
	return list, nil
}

func parseColumns(paths []string) (columns []column, err error) {
	if len(paths) > maxColumns {
		return nil, failf(http.StatusBadRequest, "ask for at most %d columns", maxColumns)
	}
	columns = make([]column, len(paths))
	for i, path := range paths {
		if columns[i], err = parseColumn(path); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

type nameList struct {
	Revision uint64   `json:"revision"`
	Names    []string `json:"names"`
}

// names lists all that a filter finds, so that a client can hold rows by name and not by number.
func (e *Editor) names(r *http.Request) (any, error) {
	all, err := e.all(r.Context(), filterOf(r.URL.Query()))
	if err != nil {
		return nil, err
	}
	list := nameList{all.Snapshot.Revision(), make([]string, len(all.Hits))}
	for i, hit := range all.Hits {
		list.Names[i] = hit.Item.Name()
	}
	return list, nil
}

type rowList struct {
	Revision uint64         `json:"revision"`
	Rows     map[string]row `json:"rows"` // by the name that was asked for
}

func (e *Editor) rows(r *http.Request) (any, error) {
	query, s := r.URL.Query(), e.reg.Snapshot()
	columns, err := parseColumns(query["column"])
	if err != nil {
		return nil, err
	}
	if len(query["name"]) > maxLimit {
		return nil, failf(http.StatusBadRequest, "ask for at most %d names", maxLimit)
	}
	q := filterOf(query).query()
	list, rowOf := rowList{s.Revision(), map[string]row{}}, e.rowMaker(s, columns, q)
	for _, name := range query["name"] {
		if it := lookup.Any(s, name); it != nil {
			list.Rows[name] = rowOf(search.Hit{Item: it})
		}
	}
	return list, nil
}

func (e *Editor) rowMaker(s *itemreg.Snapshot, columns []column, q search.Query) func(search.Hit) row {
	homeOf, spell, subjectOf, formulas := e.homes(s), spellerOf(s.Schema()), subjectsIn(s), e.formulasIn(s)
	return func(hit search.Hit) row {
		sub, field := subjectOf(hit.Item), ""
		if hit.Field != "" {
			field, hit.Text = hit.Field+"."+hit.Lang, q.Excerpt(hit.Text)
		}
		cells := e.cells(s, spell, hit.Item, sub, columns, q)
		for i, c := range columns {
			cells[i].CellFormulas = formulas.of(sub, c)
		}
		return row{linkTo(hit.Item, q.Lang), parts(q, hit.Text), field, homeOf(hit.Item).Locked, cells, sub.layering()}
	}
}

func counts(from []search.Count) []count {
	list := []count{}
	for _, c := range from[:min(len(from), maxCounts)] {
		list = append(list, count(c))
	}
	return list
}

func (e *Editor) cells(s *itemreg.Snapshot, spell speller, it *itemreg.Item, sub *subject, columns []column, q search.Query) []cell {
	list := make([]cell, len(columns))
	for i, c := range columns {
		touches := sub.touches(c)
		list[i].mark = sub.mark(touches)
		v, ok := c.of(it)
		if !ok {
			continue
		}
		own := c.header == "name" || len(touches) > 0 && !touches[0].inherited
		list[i].Value, list[i].Inherited = &diff.Value{V: v}, !own
		declared, _ := c.declaredIn(s, it)
		t := e.typeOf(s, it, c, declared)
		if shape := shapeOf(v); shape == listType || shape == mapType || t.Format == schema.DateTime {
			list[i].Text = spell.cellText(v, t)
		} else if t.Format == schema.Asset {
			list[i].Asset = t.String()
		}
		if !own && len(c.path) == 1 {
			list[i].Formula = formulaOf(sub.kind.Field(c.path[0].Key), touches)
		}
		if text, _ := v.(string); q.Text != "" && (c.header == "name" || c.header == "label") {
			list[i].Match = parts(q, text)
		}
	}
	return list
}

// parts cuts a text into pieces of which every second one matches the query.
// Unlike offsets, pieces mean the same to clients that count in UTF-16.
func parts(q search.Query, text string) (pieces []string) {
	if text == "" {
		return nil
	}
	end := 0
	for _, r := range q.Highlight(text) {
		pieces = append(pieces, text[end:r.Start], text[r.Start:r.End])
		end = r.End
	}
	if pieces == nil {
		return nil
	}
	return append(pieces, text[end:])
}
