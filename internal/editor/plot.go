package editor

import (
	"net/http"
	"strconv"
)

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
