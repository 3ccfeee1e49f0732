package project

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// A Layer is one entry under "layers": a mod, a region or an event.
type Layer struct {
	Name    string
	Sources []*Source
	Needs   []*Layer // as declared

	at       source.Place
	needed   map[*Layer]bool // directly or not
	joins    []*join
	remove   string
	removeAt source.Place
	schema   schemaPart
	// problems are those of its schema's file, which matter only while it is on.
	problems source.Problems
}

// A Mode says what a layer's record does to the item with its key.
type Mode string

// The modes.
const (
	Merge   Mode = "merge"   // change the item, or add it
	Patch   Mode = "patch"   // change the item, which must exist
	Replace Mode = "replace" // take its place, or add it
)

// A layer's name is also a flag's value and an entry of a list with commas.
var layerName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_./-]*$`)

// maxLayers bounds the work on what layers need, which grows with the square of their number.
const maxLayers = 1000

// layers decodes the layers, once the project's own schema and defaults are known.
func (d *decoder) layers(n *parse.Node, defaults source.Options) {
	p := d.project
	if n.Kind != parse.Map && n.Kind != parse.Null {
		d.failf(n, "layers takes names and what each has, as in {weekend: {sources: [weekend.csv]}}, not %s", n.Describe())
		return
	}
	bodies := n.Items()
	if len(bodies) > maxLayers {
		d.failf(&bodies[maxLayers], "this layer is over the limit of 1,000: remove those that are no longer used")
		return
	}
	for _, body := range bodies {
		if !layerName.MatchString(body.Key) {
			d.failf(&body, "%q cannot be a layer's name: use letters, digits and _ - . /", body.Key)
		}
		p.Layers = append(p.Layers, &Layer{Name: body.Key, at: d.place(&body)})
	}
	for i, l := range p.Layers {
		d.needs(l, &bodies[i])
		if own := bodies[i].Descend("schema"); own != &bodies[i] {
			before := len(d.problems)
			l.schema = d.schemaPart(own) // whose file may be missing, as that of a mod that is not installed
			l.problems, d.problems = slices.Clone(d.problems[before:]), d.problems[:before]
		}
	}
	for _, l := range p.Layers {
		d.traceNeeds(l, nil)
	}
	base := p.Schema
	for i, l := range p.Layers {
		p.Schema = d.schemaOf(l, base)
		d.layer(l, &bodies[i], defaults)
	}
	p.Schema = base
}

// schemaOf returns the schema that a layer's files are read with. What is wrong in other files than the project's stays with the layer.
func (d *decoder) schemaOf(l *Layer, base *schema.Schema) *schema.Schema {
	before := len(d.problems)
	s := d.schemaWith(d.project.inOrder([]*Layer{l}), base)
	found := slices.Clone(d.problems[before:])
	d.problems = d.problems[:before]
	for _, problem := range found {
		if problem.File != d.project.Path {
			l.problems = append(l.problems, problem)
		} else if !slices.Contains(d.problems, problem) { // a layer that it needs has had the same
			d.problems = append(d.problems, problem)
		}
	}
	return s
}

func (d *decoder) needs(l *Layer, body *parse.Node) {
	n := body.Descend("needs")
	if n == body {
		return
	}
	for _, item := range entries(n) {
		if other, err := d.project.Layer(d.scalar("needs", &item)); err != nil {
			d.failf(&item, "%v", err)
		} else {
			l.Needs = append(l.Needs, other)
		}
	}
}

// traceNeeds finds all that a layer needs, and reports and cuts a circle. line has the layers that lead to it.
func (d *decoder) traceNeeds(l *Layer, line []string) {
	if l.needed != nil {
		return
	}
	l.needed, line = map[*Layer]bool{}, append(line, l.Name)
	l.Needs = slices.DeleteFunc(l.Needs, func(other *Layer) bool {
		i := slices.Index(line, other.Name)
		if i >= 0 {
			d.problems = append(d.problems, parse.Errorf(l.at, "the layers need one another in a circle, %s → %s: remove one from `needs:`", strings.Join(line[i:], " → "), other.Name))
		}
		return i >= 0
	})
	for _, other := range l.Needs {
		d.traceNeeds(other, line)
		l.needed[other] = true
		for further := range other.needed {
			l.needed[further] = true
		}
	}
}

func (d *decoder) layer(l *Layer, body *parse.Node, defaults source.Options) {
	var sources, translations, tags []parse.Node
	var mode Mode
	var onDuplicate source.OnDuplicate
	if body.Kind == parse.Null {
		return
	}
	d.each(body, "a layer", keys{
		"sources":      func(n *parse.Node) { sources = entries(n) },
		"translations": func(n *parse.Node) { translations = entries(n) },
		"tags":         func(n *parse.Node) { tags = entries(n) },
		"needs":        func(*parse.Node) {},
		"schema":       func(*parse.Node) {},
		"mode":         d.mode(&mode),
		"on_duplicate": d.onDuplicate(&onDuplicate),
		"remove": func(n *parse.Node) {
			l.remove, l.removeAt = d.scalar(n.Key, n), d.place(n)
			if _, _, err := formula.CompileOpen(l.remove, nil); err != nil && l.remove != "" {
				d.failf(n, "remove: %v", err)
			}
		},
	})
	if slices.ContainsFunc(d.project.inOrder([]*Layer{l}), func(l *Layer) bool { return len(l.problems) > 0 }) { // without its schema, its kinds would all seem wrong
		return
	}
	defaults.Layer = l.Name
	for i := range sources {
		s := d.source(&sources[i], defaults)
		s.Mode, s.onDuplicate = cmp.Or(s.Mode, mode, Merge), cmp.Or(s.onDuplicate, onDuplicate)
		l.Sources = append(l.Sources, s)
	}
	l.joins = d.joins(translations, tags, defaults)
}

func (d *decoder) mode(to *Mode) func(*parse.Node) {
	return func(n *parse.Node) { *to = Mode(d.choice(n, string(Merge), string(Patch), string(Replace))) }
}

// Layer returns the layer with a name, whether it is on or not.
func (p *Project) Layer(name string) (*Layer, error) {
	if i := slices.IndexFunc(p.Layers, func(l *Layer) bool { return l.Name == name }); i >= 0 {
		return p.Layers[i], nil
	}
	names := namesOf(p.Layers)
	if near := suggest.Nearest(name, names); near != "" || len(names) == 0 {
		return nil, fmt.Errorf("the project has no layer %q%s", name, cmp.Or(suggest.Hint(near), ": declare it under `layers:`"))
	}
	return nil, fmt.Errorf("the project has no layer %q, only %s", name, few(names))
}

func namesOf(layers []*Layer) (names []string) {
	for _, l := range layers {
		names = append(names, l.Name)
	}
	return names
}

// inOrder returns some layers with all that they need, each after its needs and otherwise in the file's order.
func (p *Project) inOrder(chosen []*Layer) (order []*Layer) {
	waiting := slices.DeleteFunc(slices.Clone(p.Layers), func(l *Layer) bool {
		return !slices.ContainsFunc(chosen, func(c *Layer) bool { return c == l || c.needed[l] })
	})
	for placed := map[*Layer]bool{}; len(waiting) > 0; {
		i := slices.IndexFunc(waiting, func(l *Layer) bool {
			return !slices.ContainsFunc(l.Needs, func(need *Layer) bool { return !placed[need] })
		})
		order, placed[waiting[i]] = append(order, waiting[i]), true
		waiting = slices.Delete(waiting, i, i+1)
	}
	return order
}

// With returns the project with some layers on, and those that they need, in place of any that are.
func (p *Project) With(names ...string) (*Project, error) {
	if p = cmp.Or(p.plain, p); len(names) == 0 {
		return p, nil
	}
	var chosen []*Layer
	for _, name := range names {
		l, err := p.Layer(name)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, l)
	}
	q := *p
	q.plain, q.on = p, p.inOrder(chosen)
	d := &decoder{project: p, file: p.Path}
	for _, l := range q.on {
		if slices.Contains(chosen, l) {
			q.chosen = append(q.chosen, l.Name)
		}
		q.Sources, q.joins = append(slices.Clip(q.Sources), l.Sources...), append(slices.Clip(q.joins), l.joins...)
		if d.problems = l.problems; len(d.problems) > 0 {
			return nil, d.problems
		}
	}
	if q.Schema = d.schemaWith(q.on, p.Schema); len(d.problems) > 0 {
		return nil, source.Sort(d.problems)
	}
	return &q, nil
}

// Chosen returns the names that [Project.With] was given, in the order in which they apply.
func (p *Project) Chosen() []string { return p.chosen }

// On returns the names of all layers that apply, in their order.
func (p *Project) On() []string { return namesOf(p.on) }

// rank returns the place of a layer among those that are on, or -1 for the project's own files.
func (p *Project) rank(layer string) int {
	return slices.IndexFunc(p.on, func(l *Layer) bool { return l.Name == layer })
}
