package project

import (
	"errors"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/release/diff"
)

// CheckOptions adjust [Project.CheckLayers].
type CheckOptions struct {
	// Targets are those to make with each layer.
	Targets []*Target
	// Strict and MaxInherited are as in [BuildOptions].
	Strict       bool
	MaxInherited int64
}

// A LayerCheck is the outcome of building one layer with those that it needs.
type LayerCheck struct {
	Layer string   `json:"layer"` // "" for the project with none
	Needs []string `json:"needs"` // directly or not, in their order
	OK    bool     `json:"ok"`
	// Items counts those of the build, and the rest how readers see them differ from the project with no layer.
	// They are 0 without a build to go by.
	Items   int `json:"items"`
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
	// Problems and Warnings leave out those that the project or a needed layer has too.
	Problems source.Problems `json:"problems"`
	Warnings source.Problems `json:"warnings"`
}

// CheckLayers builds the project in memory with no layer, and then with each. A layer comes after those that it needs.
func (p *Project) CheckLayers(opts CheckOptions) []LayerCheck {
	k := &layerChecker{project: p, opts: opts}
	checks := []LayerCheck{k.check(nil)}
	for _, l := range p.inOrder(p.Layers) {
		check, told := k.check(l), map[source.Problem]bool{}
		for _, earlier := range checks {
			if earlier.Layer == "" || slices.Contains(check.Needs, earlier.Layer) {
				for _, problem := range slices.Concat(earlier.Problems, earlier.Warnings) {
					told[problem] = true
				}
			}
		}
		isTold := func(problem source.Problem) bool { return told[problem] }
		check.Problems, check.Warnings = slices.DeleteFunc(check.Problems, isTold), slices.DeleteFunc(check.Warnings, isTold)
		checks = append(checks, check)
	}
	return checks
}

type layerChecker struct {
	project *Project
	opts    CheckOptions
	cache   Cache
	// plain holds the project with no layer, if that builds. Each layer is a dry run on it, and so costs what it changes.
	plain *itemreg.Registry
}

func (k *layerChecker) check(l *Layer) LayerCheck {
	check := LayerCheck{Needs: []string{}, Problems: source.Problems{}, Warnings: source.Problems{}}
	var chosen []string
	at := source.Place{File: k.project.Path}
	if l != nil {
		on := namesOf(k.project.inOrder([]*Layer{l}))
		check.Layer, check.Needs, chosen, at = l.Name, on[:len(on)-1], []string{l.Name}, l.at
	}
	fail := func(err error) {
		if list, ok := errors.AsType[source.Problems](err); ok {
			check.Problems = append(check.Problems, list...)
		} else {
			check.Problems = append(check.Problems, source.Problem{Place: at, Message: err.Error()})
		}
	}
	p, err := k.project.With(chosen...)
	if err != nil {
		fail(err)
		return check
	}
	c := p.Read(ReadOptions{Cache: &k.cache})
	check.Warnings = append(check.Warnings, c.Warnings...)
	result, err := k.build(c, l != nil)
	if err != nil {
		fail(err)
		return check
	}
	check.Warnings = append(check.Warnings, result.Warnings...)
	k.count(&check, result.Snapshot)
	for _, t := range k.opts.Targets {
		_, warnings, err := t.Of(result.Snapshot, nil)
		if check.Warnings = append(check.Warnings, warnings...); err != nil {
			fail(err)
		}
	}
	c.place(check.Problems)
	c.place(check.Warnings)
	check.OK = len(check.Problems) == 0
	return check
}

func (k *layerChecker) build(c *Checkout, isLayer bool) (result *Result, err error) {
	reg := k.plain
	if reg == nil {
		if reg, err = c.inMemory(); err != nil {
			return nil, err
		}
	}
	result, err = c.BuildInto(reg, "", BuildOptions{DryRun: isLayer, Warn: true, Strict: k.opts.Strict, MaxInherited: k.opts.MaxInherited})
	if err == nil && !isLayer {
		k.plain = reg
	}
	return result, err
}

func (k *layerChecker) count(check *LayerCheck, built *itemreg.Snapshot) {
	if check.Items = built.Len(); k.plain == nil {
		return
	}
	counts := map[itemreg.Op]int{}
	for _, e := range diff.Outline(k.plain.Snapshot(), built, func(diff.Entry) bool { return false }) {
		if e.What == diff.Item {
			counts[e.Op]++
		}
	}
	check.Added, check.Changed, check.Removed = counts[itemreg.Added], counts[itemreg.Changed], counts[itemreg.Removed]
}

// place gives the problems that name only an item the place of the record that last says their value.
func (c *Checkout) place(problems source.Problems) {
	for i, p := range problems {
		if r := c.Find(p.Item); p.File == "" && r != nil {
			problems[i] = r.Locate(itemreg.Problem{Item: p.Item, Path: p.Path, Message: p.Message, Suggestion: p.Suggestion})
		}
	}
}
