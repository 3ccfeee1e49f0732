package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
)

// Absence says why the registry lacks the item with a name, if that is because of the layers
// that are on or off, and otherwise returns "". It reads no table of a project without layers.
func (o *Origin) Absence(name string) string {
	p, err := o.Load()
	if err != nil || len(p.Layers) == 0 {
		return ""
	}
	if why := o.removal(p, name); why != "" {
		return why
	}
	c := p.newCheckout(&files{})
	c.index()
	for _, l := range p.Layers {
		if slices.Contains(p.on, l) {
			continue
		}
		for _, r := range c.additions(l).Records {
			itself := func(other string) bool { return c.names.fold(other) == c.names.fold(r.Name) }
			if itself(name) && !slices.ContainsFunc(r.Parents(), itself) {
				return fmt.Sprintf("%q is in the layer %s (%s), which is off: 'itemreg build --layer %s' turns it on",
					r.Name, l.Name, r.Place(), strings.Join(append(slices.Clone(p.chosen), l.Name), ","))
			}
		}
	}
	return ""
}

// removal is Absence for an item that the sources have. Only a layer can have kept it out, unless they have changed.
func (o *Origin) removal(p *Project, name string) string {
	if o.head.Removals == 0 {
		return ""
	}
	c := p.Read(ReadOptions{Cache: new(Cache)})
	r := c.names.current(name)
	if same, _ := o.Matches(c); !same || r == nil {
		return ""
	}
	var layers []string
	for _, l := range p.on {
		if l.remove != "" {
			layers = append(layers, fmt.Sprintf("%s (%s)", l.Name, l.removeAt))
		}
	}
	return fmt.Sprintf("%q (%s) is removed by the layer %s", r.Name, r.Place(), strings.Join(layers, " or "))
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
