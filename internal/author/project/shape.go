package project

import (
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// The settings of a source that say which rows and columns make a record.

func (d *decoder) columnPatterns(to *[]source.ColumnPattern) func(*parse.Node) {
	return func(n *parse.Node) {
		if n.Kind != parse.Map {
			d.failf(n, `columns takes headings and their paths, as in {"Reward{n}ID": "rewards[{n}].item"}, not %s`, n.Describe())
			return
		}
		for _, item := range n.Items() {
			before := len(d.problems)
			if p, err := source.NewColumnPattern(item.Key, d.scalar(item.Key, &item)); err == nil {
				*to = append(*to, p)
			} else if len(d.problems) == before {
				d.failf(&item, "%v", err)
			}
		}
	}
}
