package project

import (
	"slices"

	"github.com/itemreg/itemreg/internal/author/source"
)

// Some games keep the names of templates apart from those of items, so a mod may make an item
// "revolver" from "model_10", which is made from the template "revolver". That cannot be a change
// to the template, which would then inherit from itself. The template steps aside instead: it
// takes the name "revolver@before_LAYER", and what inherited from it still does.

// displaceTemplates renames such templates for the records of a layer, and
// returns the records that are to replace a template.
func (c *Checkout) displaceTemplates(layer *source.Set) map[*source.Record]bool {
	displacing, aside := map[*source.Record]bool{}, map[*source.Record]string{}
	var templates []*source.Record
	for _, r := range layer.Records {
		if r.Parent == "" || r.Template || !r.SaysTemplate() {
			continue
		}
		if old := c.names.current(r.Name); old != nil && old.Template && aside[old] == "" && c.leadsBack(layer, r, old) {
			if name := old.Name + "@before_" + r.Layer(); c.Find(name) == nil && layer.Find(name) == nil {
				displacing[r], aside[old], templates = true, name, append(templates, old)
			}
		}
	}
	if templates == nil {
		return nil
	}
	renamed := map[int]string{} // by position, since a record may be replaced by its copy
	for _, old := range templates {
		renamed[c.Position(old.Name)] = aside[old]
		c.Append(old.Renamed(aside[old]))
	}
	for i, r := range c.Records {
		c.Records[i] = r.Reparented(func(name string) string {
			if parent := c.names.current(name); parent != nil && renamed[c.Position(parent.Name)] != "" {
				return renamed[c.Position(parent.Name)]
			}
			return name
		})
	}
	return displacing
}

// leadsBack reports whether a layer's record inherits from an item below the layer that inherits from a template.
func (c *Checkout) leadsBack(layer *source.Set, r, template *source.Record) (found bool) {
	const most = 64
	names := r.Parents()
	for i := 0; i < min(len(names), most) && !found; i++ {
		if below := c.names.current(names[i]); below != nil && below != template {
			c.ancestry(below, func(above *source.Record) { found = found || above == template })
		} else if own := layer.Find(names[i]); own != nil && below == nil {
			names = slices.Concat(names, own.Parents())
		}
	}
	return found
}
