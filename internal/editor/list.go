package editor

import (
	"net/http"
	"strconv"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/diff"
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
	Locked string   `json:"locked,omitempty"`
	Cells  []cell   `json:"cells"`
}

type cell struct {
	Value     *diff.Value `json:"value,omitempty"`
	Inherited bool        `json:"inherited,omitempty"`
	Match     []string    `json:"match,omitempty"`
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
	if len(query["column"]) > maxColumns {
		return nil, failf(http.StatusBadRequest, "ask for at most %d columns", maxColumns)
	}
	columns := make([]column, len(query["column"]))
	for i, path := range query["column"] {
		if columns[i], err = parseColumn(path); err != nil {
			return nil, err
		}
	}
	f := filterOf(query)
	page, err := e.page(r.Context(), f, w)
	if err != nil {
		return nil, err
	}
	list := itemList{Revision: page.Snapshot.Revision(), Total: page.Total, Items: []row{}, Tags: counts(page.Tags), Kinds: counts(page.Kinds)}
	q, homeOf := f.query(), e.homes(page.Snapshot)
	for _, hit := range page.Hits {
		list.Partial = hit.Partial
		list.Items = append(list.Items, row{linkTo(hit.Item, f.Lang), parts(q, hit.Text), homeOf(hit.Item).Locked, cells(hit, columns, q)})
	}
	return list, nil
}

func counts(from []search.Count) []count {
	list := []count{}
	for _, c := range from[:min(len(from), maxCounts)] {
		list = append(list, count(c))
	}
	return list
}

func cells(hit search.Hit, columns []column, q search.Query) []cell {
	list, def := make([]cell, len(columns)), hit.Item.Definition()
	for i, c := range columns {
		v, ok := c.of(hit.Item)
		if !ok {
			continue
		}
		_, own := c.in(def)
		list[i] = cell{Value: &diff.Value{V: v}, Inherited: !own}
		if text, _ := v.(string); hit.Text != "" && (c.header == "name" || c.header == "label") {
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

// A plot holds the numbers of a chart, as lists of one length.
type plot struct {
	Total int      `json:"total"`
	Names []string `json:"names"`
	X     floats   `json:"x"`
	Y     floats   `json:"y,omitempty"`
}

// floats are written with an exponent when they are large, where encoding/json would write an integer of more than 64 bits.
type floats []float64

func (list floats) MarshalJSON() ([]byte, error) {
	text := []byte("[")
	for i, f := range list {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendFloat(text, f, 'g', -1, 64)
	}
	return append(text, ']'), nil
}

func (e *Editor) points(r *http.Request) (any, error) {
	query := r.URL.Query()
	if !query.Has("x") {
		return nil, failf(http.StatusBadRequest, "say which number to plot, as in x=price")
	}
	x, err := parseColumn(query.Get("x"))
	if err != nil {
		return nil, err
	}
	y, scatter := x, query.Get("y") != ""
	if scatter {
		if y, err = parseColumn(query.Get("y")); err != nil {
			return nil, err
		}
	}
	all, err := e.all(r.Context(), filterOf(query))
	if err != nil {
		return nil, err
	}
	p := plot{Total: all.Total, Names: []string{}}
	for _, hit := range all.Hits {
		vx, _ := x.of(hit.Item)
		vy, _ := y.of(hit.Item)
		fx, hasX := asFloat(vx)
		fy, hasY := asFloat(vy)
		if hasX && hasY {
			if p.Names, p.X = append(p.Names, hit.Item.Name()), append(p.X, fx); scatter {
				p.Y = append(p.Y, fy)
			}
		}
	}
	return p, nil
}
