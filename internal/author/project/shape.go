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

// key decodes a field, a list of parts, or {first_of: [...]}.
func (d *decoder) key(o *source.Options) func(*parse.Node) {
	return func(n *parse.Node) {
		before := len(d.problems)
		if n.Kind == parse.Map {
			d.each(n, "a key", keys{"first_of": d.texts(&o.KeyFirstOf)})
		} else if n.IsScalar() {
			d.text(&o.Key)(n)
		} else if d.texts(&o.KeyParts)(n); len(o.KeyParts) == 1 {
			o.Key, o.KeyParts = o.KeyParts[0], nil
		}
		if !n.IsScalar() && len(d.problems) == before && o.Key == "" && len(o.KeyParts)+len(o.KeyFirstOf) == 0 {
			d.failf(n, "key names no field: write it like `key: [item, level]` or `key: {first_of: [id, abstract]}`")
		}
	}
}

// templateField decodes a field, or {has: field}.
func (d *decoder) templateField(o *source.Options) func(*parse.Node) {
	return func(n *parse.Node) {
		if n.Kind == parse.Map && len(n.Items()) > 0 {
			d.each(n, "template_field", keys{"has": d.text(&o.TemplateHas)})
		} else {
			d.text(&o.TemplateField)(n)
		}
	}
}
