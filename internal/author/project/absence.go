package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
)

// Absences returns a function that says why the registry lacks the item with a name, if that is because of the
// layers that are on or off, and otherwise gives "". It reads no table of a project without layers.
func (o *Origin) Absences() func(name string) string {
	p, err := o.Load()
	if err != nil || len(p.Layers) == 0 {
		return func(string) string { return "" }
	}
	removal := o.removals(p)
	c := p.newCheckout(&files{})
	c.index()
	off := c.OffItems()
	return func(name string) string {
		why, r := removal(name), off(name)
		if why != "" || r == nil {
			return why
		}
		return fmt.Sprintf("%q is in the layer %s (%s), which is off: 'itemreg build --layer %s' turns it on",
			r.Name, r.Layer(), r.Place(), strings.Join(append(slices.Clone(p.chosen), r.Layer()), ","))
	}
}

// OffItems returns a function that finds the record by which a layer that is off would add an item, or gives nil.
func (c *Checkout) OffItems() func(name string) *source.Record {
	p := c.Project
	off := map[string]*source.Record{}
	for _, l := range slices.Backward(p.Layers) {
		if slices.Contains(p.on, l) {
			continue
		}
		for _, r := range c.additions(l).Records {
			if name := c.names.fold(r.Name); !slices.ContainsFunc(r.Parents(), func(parent string) bool { return c.names.fold(parent) == name }) {
				off[name] = r
			}
		}
	}
	return func(name string) *source.Record { return off[c.names.fold(name)] }
}

// removals is Absences for the items that the sources have. Only a layer can have kept one out, unless they have changed.
func (o *Origin) removals(p *Project) func(name string) string {
	none := func(string) string { return "" }
	if o.head.Removals == 0 {
		return none
	}
	c := p.Read(ReadOptions{Cache: new(Cache)})
	if same, _ := o.Matches(c); !same {
		return none
	}
	var layers []string
	for _, l := range p.on {
		if l.remove != "" {
			layers = append(layers, fmt.Sprintf("%s (%s)", l.Name, l.removeAt))
		}
	}
	return func(name string) string {
		if r := c.names.current(name); r != nil {
			return fmt.Sprintf("%q (%s) is removed by the layer %s", r.Name, r.Place(), strings.Join(layers, " or "))
		}
		return ""
	}
}

// additions reads those sources of a layer that can add items.
func (c *Checkout) additions(l *Layer) *source.Set {
	p, set := c.Project, new(source.Set)
	for _, s := range l.Sources {
		if files, _ := p.files(&s.table, &walk{dir: p.Dir()}); s.Mode != Patch {
			opts := s.Options
			opts.Open = c.files.open
			set.Read(opts, files...)
		}
	}
	return set
}
