package project

import (
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/schema"
)

// removals returns a checksum of what the layers that are on remove, or 0 if they remove nothing.
func (p *Project) removals() (sum uint64) {
	for _, l := range p.on {
		if l.remove != "" && !p.keepsAll {
			sum = xxh3.HashStringSeed(l.remove, sum) | 1
		}
	}
	return sum
}

// remove takes out of a transaction the items that a layer's `remove:` is true of, as they would
// be with all layers. Unless all is set, an item that the transaction leaves as it is has been judged before.
func (c *Checkout) remove(tx *itemreg.Tx, all bool) error {
	var follow commit.Follow
	scope := formula.Scope{Follow: func(ref any, field string) any { return follow(ref, field) }}
	layers := slices.DeleteFunc(slices.Clone(c.Project.on), func(l *Layer) bool { return l.remove == "" })
	if len(layers) == 0 || c.unread || c.Project.keepsAll {
		return nil
	}
	tests := make([]*formula.Expr, len(layers))
	for i, l := range layers {
		var err error
		if tests[i], err = c.compileRemove(l, scope); err != nil {
			return err
		}
		all = all || tests[i].Follows()
	}
	results, follow := commit.Of(tx).Foresee(all)
	removed := map[*source.Record]*Layer{}
	for it := range results {
		for i := 0; i < len(tests) && !it.Template; i++ {
			matches, err := tests[i].Match(formula.OfDefinition(it))
			if err != nil {
				return source.Problem{Place: layers[i].removeAt, Item: it.Name, Message: "remove: " + err.Error()}
			} else if matches {
				removed[c.Find(it.Name)] = layers[i]
				break
			}
		}
	}
	return c.withdraw(commit.Of(tx), removed)
}

// fieldNames returns the fields that a schema declares, and the variables of an expression that some record has.
func (c *Checkout) fieldNames(s *schema.Schema, expression string) []string {
	names := formula.FieldNames(s, func(func(*itemreg.Item) bool) {})
	_, reads, _ := formula.CompileOpen(expression, nil) // it was checked with the project file
	for _, name := range reads {
		if !slices.Contains(names, name) && !formula.IsPart(name) && slices.ContainsFunc(c.Records, func(r *source.Record) bool {
			spelt, v := r.FinalField(name)
			return spelt == name && v != nil
		}) {
			names = append(names, name)
		}
	}
	return names
}

// withdraw removes items. One that a kept item inherits from stays as a template, and
// a template goes with the last item that inherits from it.
func (c *Checkout) withdraw(engine *commit.Tx, removed map[*source.Record]*Layer) error {
	if len(removed) == 0 {
		return nil
	}
	needed, above := map[*source.Record]bool{}, map[*source.Record]*Layer{}
	for r, l := range removed {
		c.ancestry(r, func(ancestor *source.Record) { above[ancestor] = l })
	}
	for _, r := range c.Records {
		if removed[r] == nil && (!r.Template || above[r] == nil) && (r.Parent != "" || r.Layered()) {
			c.ancestry(r, func(ancestor *source.Record) { needed[ancestor] = true })
		}
	}
	for _, r := range c.Records {
		var err error
		if l := removed[r]; l != nil {
			err = engine.Withdraw(r.Name, needed[r], fmt.Sprintf("the layer %s (%s)", l.Name, l.removeAt))
		} else if r.Template && above[r] != nil && !needed[r] {
			err = engine.Delete(r.Name)
		}
		if err != nil && len(c.Errors) == 0 {
			return err
		}
	}
	return nil
}
