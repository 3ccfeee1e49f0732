package writeback

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/migrate"
	"github.com/itemreg/itemreg/rules"
)

// A choice is one layer with those that it needs, or the project with none, built in memory and with
// nothing removed. Between them the choices show every record, also those that the registry lacks
// since their layer is off or another replaces them. A rename is made again in each, for its own files.
type choice struct {
	*session
	layer  string
	intent *intent // nil if it does not build
}

func inMemory(like *itemreg.Snapshot) (*itemreg.Registry, error) {
	h := like.Hasher()
	return itemreg.Open("", &itemreg.Options{InMemory: true, Rules: rules.New(), Algorithm: h.Algorithm, CaseSensitive: h.CaseSensitive})
}

// chosen returns what to turn on for the choice of a layer, which may be "".
func chosen(layer string) []string {
	if layer == "" {
		return nil
	}
	return []string{layer}
}

// everyChoice returns "" and the name of each layer, or nothing if the project has none.
func (s *session) everyChoice() (layers []string) {
	for i, l := range s.project.Layers {
		if i == 0 {
			layers = []string{""}
		}
		layers = append(layers, l.Name)
	}
	return layers
}

// movedNames returns the names, ids and hashes that a change gives or takes away, if some record may know an item by one.
func (in *intent) movedNames() (names []string) {
	for _, r := range in.migration.Renames {
		names = append(names, r.From, r.To)
	}
	names = append(names, in.migration.Retired...)
	for _, e := range in.edits {
		if e.old == nil {
			continue
		} else if e.now != nil {
			old, hadID := e.old.ID()
			now, _ := e.now.ID()
			if e.old.Name() == e.now.Name() && (!hadID || old == now) && e.old.IsTemplate() == e.now.IsTemplate() {
				continue
			}
		}
		for _, it := range []*itemreg.Item{e.old, cmp.Or(e.now, e.old)} {
			names = append(append(names, it.Name()), it.Redirects()...)
			if id, hasID := it.ID(); hasID {
				names = append(names, textOf(id))
			}
		}
	}
	for _, name := range names {
		names = append(names, in.base.Hasher().Sum(name).Hex())
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// reachedBy returns the choices that may have a record which the registry does not show, and which uses one of some names.
func (s *session) reachedBy(in *intent, names []string) []string {
	concerned := s.checkout.Mentioning(names)
	removes := false
	for _, l := range s.project.Layers {
		if rule, _ := l.Removes(); rule != "" {
			concerned[l.Name] = concerned[l.Name] || len(in.newNames) > 0 // to judge its rule
			removes = removes || slices.Contains(s.project.On(), l.Name)
		}
	}
	// The registry may hide records, or have them otherwise than they are with fewer layers.
	isOtherwise := removes || slices.ContainsFunc(s.project.On(), func(layer string) bool { return concerned[layer] }) ||
		slices.ContainsFunc(s.checkout.Records, func(r *source.Record) bool { return r.Replaced() != nil })
	return slices.DeleteFunc(s.everyChoice(), func(layer string) bool {
		if layer == "" {
			return !isOtherwise
		}
		return !slices.ContainsFunc(s.project.WithNeeds(layer), func(layer string) bool { return concerned[layer] })
	})
}

// reach prepares the choices for a change that moves names, and adds to its migration what they need.
func (s *session) reach(in *intent) error {
	if len(s.project.Layers) == 0 {
		return nil
	}
	names := in.movedNames()
	if len(names) == 0 {
		return nil
	}
	reg, err := inMemory(in.base)
	if err != nil {
		return err
	}
	for _, layer := range s.reachedBy(in, names) {
		checkout, err := s.checkout.ChooseWhole(chosen(layer)...)
		if err == nil {
			c := &choice{session: &session{reg: reg, opts: s.opts, project: checkout.Project, checkout: checkout, opened: s.opened}, layer: layer}
			s.choices = append(s.choices, c)
			if _, err = checkout.BuildInto(reg, "", project.BuildOptions{Force: true}); err == nil {
				if err := c.follow(in); err != nil {
					return err
				}
			}
			if err := s.checkRecords(in, c); err != nil {
				return err
			}
		}
		if err != nil {
			p := parse.AsProblems(err, source.Place{File: s.project.Path})[0]
			p.Message = fmt.Sprintf("%s does not build, so the change may have missed some of its records: %s", choiceName(layer), p.Message)
			s.warnings = append(s.warnings, p)
		}
	}
	return s.checkRemovals(in)
}

func choiceName(layer string) string {
	if layer == "" {
		return "the project without layers"
	}
	return "the layer " + layer
}

// follow makes the renames of a change in the choice.
func (c *choice) follow(main *intent) error {
	_, err := c.reg.DryRun(func(tx *itemreg.Tx) (err error) {
		commit.Of(tx).MaxInherited = cmp.Or(commit.Of(tx).MaxInherited, c.project.MaxInherited)
		for _, e := range main.edits {
			if e.old != nil && e.now != nil && e.old.Name() != e.now.Name() && stored(tx.Base(), e.old.Name()) != nil && !c.keyFollows(main, e) {
				if err := tx.Rename(e.old.Name(), e.now.Name()); err != nil {
					return c.taken(e, cmp.Or(c.checkout.Find(e.now.Name()), c.checkout.Find(e.old.Name())))
				}
			}
		}
		if _, err = c.keepKeys(tx); err == nil {
			c.intent, err = c.intentOf(tx)
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, r := range c.intent.migration.Renames { // composite keys follow what they refer to
		if !slices.ContainsFunc(main.migration.Renames, func(known migrate.Rename) bool { return known.From == r.From }) {
			main.migration.Renames = append(main.migration.Renames, r)
		}
	}
	return nil
}

// keyFollows reports whether an edit renames a record only since its composite key refers to a renamed item.
func (c *choice) keyFollows(main *intent, e edit) bool {
	rec := c.composite(e.old)
	if rec == nil {
		return false
	}
	old, _ := saidBy(e.old, rec.Layer())
	now, _ := saidBy(e.now, rec.Layer())
	return !reflect.DeepEqual(old.Fields, now.Fields) && main.follows(old, now)
}

func (c *choice) taken(e edit, by *source.Record) error {
	return refuse(by.Place(), e.name(), fmt.Errorf("%w: %s has an item named %q: choose another", itemreg.ErrNameTaken, choiceName(by.Layer()), e.now.Name()))
}

// checkRecords refuses a change that takes the name of a record in a choice, or leaves one of them without its item.
func (s *session) checkRecords(in *intent, c *choice) error {
	var problems source.Problems
	for _, e := range in.edits {
		if e.old == nil {
			continue
		}
		shown, item := s.checkout.Find(e.old.Name()), c.checkout.Find(e.old.Name())
		switch {
		case e.now == nil && item != nil && firstOf(item).Layer() == firstOf(shown).Layer():
			if rec := item.In(c.layer); rec != nil && shown.In(c.layer) == nil && shown.Replaced() == nil {
				problems = append(problems, problemsOf(rec.Place(), e.name(),
					fmt.Errorf("the layer %s has a record for it: remove that first, with 'itemreg rm --layer %[1]s'", c.layer))...)
			}
		case e.now == nil || e.old.Name() == e.now.Name():
		case c.checkout.Find(e.now.Name()) != nil && c.checkout.Find(e.now.Name()) != item:
			return c.taken(e, c.checkout.Find(e.now.Name()))
		case item != nil && shown != nil && item.Template != shown.Template:
			template, other := shown, item
			if item.Template {
				template, other = item, shown
			}
			stack := other.Stack()
			last := stack[len(stack)-1]
			return refuse(last.Place(), e.name(), fmt.Errorf("the name is both that of this item of %s and that of a template (%s), and only an item keeps an old name: give one of them another name in a text editor",
				choiceName(last.Layer()), template.Place()))
		case c.intent == nil && e.old.IsTemplate() && !slices.Contains(s.project.On(), c.layer):
			if rec := c.userOf(e.old.Name()); rec != nil {
				problems = append(problems, problemsOf(rec.Place(), e.name(),
					fmt.Errorf("a template keeps no old name, and %s, which does not build, uses this one: mend that first", choiceName(c.layer)))...)
			}
		}
	}
	if problems != nil {
		return refusal{problems}
	}
	return nil
}

// userOf returns a record of the choice's layer that changes a template or names it as a parent, or nil.
func (c *choice) userOf(template string) *source.Record {
	used := c.checkout.Find(template)
	for _, item := range c.checkout.Records {
		rec := item.In(c.layer)
		if used != nil && rec != nil && (item == used || slices.ContainsFunc(rec.Parents(), func(name string) bool { return c.checkout.Find(name) == used })) {
			return rec
		}
	}
	return nil
}

// writes reports whether the writer's own edits change what a layer says about the item with a name before the change.
func (w *writer) writes(name, layer string) bool {
	i, found := slices.BinarySearchFunc(w.edits, name, func(e edit, name string) int { return strings.Compare(e.name(), name) })
	if !found {
		return false
	}
	old, _ := saidBy(w.edits[i].old, layer)
	now, says := saidBy(w.edits[i].now, layer)
	return (w.checkout.Find(name).In(layer) != nil || says && !now.IsSilent()) && !reflect.DeepEqual(old, now)
}

// verifyChoices refuses patched files, which give next, with which a choice of layers would no longer build
// or would say something else. Those are the choices that it reaches, and those of the records that it writes.
func (w *writer) verifyChoices(next *project.Checkout, patched map[string][]byte, m *migration) error {
	for _, c := range w.choices {
		if c.intent == nil {
			continue
		}
		after := c.checkout.With(patched, m.list())
		result, err := after.BuildInto(c.reg, "", project.BuildOptions{DryRun: true, Force: true})
		if err != nil {
			return breaks(c.layer, err, m)
		} else if err := w.verifyChoice(c, after, result.Snapshot); err != nil {
			return err
		}
	}
	if len(w.project.On()) == 0 {
		return nil
	}
	for _, layer := range w.everyChoice() {
		isWritten := slices.ContainsFunc(next.Inputs, func(in *source.Input) bool { return in.Layer == layer && patched[in.File] != nil })
		isVerified := slices.ContainsFunc(w.choices, func(c *choice) bool { return c.layer == layer })
		if !isWritten || isVerified || slices.Equal(w.project.WithNeeds(layer), w.project.On()) {
			continue
		}
		if c, err := w.try(next, layer); err == nil || c == nil {
			continue
		} else if _, before := w.try(w.checkout, layer); before == nil {
			_, afresh := c.Snapshot() // whose errors do not speak of what the registry has
			return breaks(layer, cmp.Or(afresh, err), m)
		}
	}
	return nil
}

// try builds a checkout with just one layer and its needs on, and commits nothing.
func (s *session) try(c *project.Checkout, layer string) (*project.Checkout, error) {
	c, err := c.Choose(chosen(layer)...)
	if err == nil {
		_, err = c.BuildInto(s.reg, s.db, project.BuildOptions{DryRun: true, Force: true})
	}
	return c, err
}

// breaks is the refusal of a change after which a choice would not build.
func breaks(layer string, err error, m *migration) error {
	if !isProblems(err) {
		return err
	}
	return refusalOf(err, m, "with this change "+choiceName(layer)+" would not build: ")
}

// verifyChoice compares what the choice's layer says in its patched checkout, which gives got, with what is meant.
func (w *writer) verifyChoice(c *choice, after *project.Checkout, got *itemreg.Snapshot) error {
	other, earlier := newWriter(c.session, c.intent, w.plain), map[string]string{}
	for old, now := range c.intent.newNames {
		earlier[now] = old
	}
	for _, name := range differing(c.intent.want, got) {
		want, has, rec := stored(c.intent.want, name), stored(got, name), after.Find(name)
		switch {
		case other.isKeyless(c.checkout.Find(name)), rec != nil && after.SourceOf(rec.Input).Options.Keyless:
		case want == nil && stored(w.want, name) != nil, has == nil && stored(w.want, name) == nil && stored(w.base, name) != nil:
		case want == nil || has == nil:
			return refuse(placeOf(cmp.Or(rec, c.checkout.Find(cmp.Or(earlier[name], name)))), name,
				fmt.Errorf("with this change %s would have other items than are meant: change its files in a text editor", choiceName(c.layer)))
		case !w.writes(cmp.Or(earlier[name], name), c.layer):
			edited := other.edited[want.Hash()]
			d := cmp.Or(other.differIn(after, c.layer, want, has, edited, headerOf), other.differIn(after, c.layer, want, has, edited, statedValues))
			if path, message := explain(d, edited); d != nil {
				return refusal{source.Problems{{Place: cmp.Or(rec.In(c.layer), rec).PlaceOf(path), Item: name, Path: path, Message: message}}}
			}
		}
	}
	return nil
}
