package editor

import (
	"cmp"
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/value"
)

// This file finds what an item is beneath the layers after one, so that nothing of theirs is saved there.

// upTo returns a definition without the records of the layers after the given one, and separately those records.
func (sub *subject) upTo(def commit.Definition, layer string) (commit.Definition, []commit.Layer) {
	n := slices.IndexFunc(def.Layers, func(l commit.Layer) bool { return sub.rank(l.Name) > sub.rank(layer) })
	if n < 0 {
		return def, nil
	}
	later := def.Layers[n:]
	def.Layers = def.Layers[:n:n]
	return def, later
}

// liesUnder reports whether a layer after the given one has a record for the item or an ancestor.
func (sub *subject) liesUnder(layer string) bool {
	return slices.ContainsFunc(sub.lineage(), func(def commit.Definition) bool {
		_, later := sub.upTo(def, layer)
		return later != nil
	})
}

// lineage returns the item and every ancestor that a record of it, or of another ancestor, names as a parent.
func (sub *subject) lineage() []commit.Definition {
	line, seen := []commit.Definition{sub.def}, map[string]bool{}
	for i := 0; i < len(line); i++ {
		for _, layer := range records(line[i]) {
			said, _ := line[i].In(layer)
			for _, name := range said.Parents() {
				if parent, exists := sub.find(name); exists && !seen[name] {
					line, seen[name] = append(line, parent), true
				}
			}
		}
	}
	return line
}

// isChangedAfter reports whether a layer after the given one sets or changes a value.
func (sub *subject) isChangedAfter(c column, layer string) bool {
	return slices.ContainsFunc(sub.touches(c), func(t touch) bool { return sub.rank(t.layer) > sub.rank(layer) })
}

// stage returns the result that an item would have if the layers after the given one were off.
func (sv *saver) stage(sub *subject, layer string) (commit.Definition, error) {
	engine := commit.Of(sv.tx)
	scratch := commit.Begin(engine.Base(), engine.Options)
	defer scratch.End()
	for _, ancestor := range sub.lineage()[1:] {
		def, _ := sub.upTo(ancestor, layer)
		if err := scratch.Put(def); err != nil {
			return def, err
		}
	}
	def, _ := sub.upTo(sub.def, layer)
	return scratch.Try(def)
}

// beneathLater makes a change to an item as if the layers after the given one were off, for its ancestors too.
func (sv *saver) beneathLater(sub *subject, layer string, change func() error) (err error) {
	aside := map[string][]commit.Layer{}
	for _, whole := range sub.lineage() {
		if def, later := sub.upTo(whole, layer); later != nil {
			aside[def.Name], err = later, cmp.Or(err, sv.tx.Put(itemreg.Definition(def)))
		}
	}
	if err == nil {
		err = change()
	}
	for name, later := range aside {
		def, _ := sv.get(name)
		def.Layers = append(def.Layers, later...)
		err = cmp.Or(err, sv.tx.Put(itemreg.Definition(def)))
	}
	return err
}

// beneath returns where a value would be, and what it would be, if the layers after the given one were off. An
// index counts in the list as it is shown. It refuses an entry that only those layers have.
func (sv *saver) beneath(sub *subject, c column, layer string) (column, any, error) {
	if !sub.liesUnder(layer) {
		v, _ := sub.shown(c.path)
		return c, v, nil
	}
	stage, err := sv.stage(sub, layer)
	if err != nil {
		return c, nil, err
	}
	path := slices.Clone(c.path)
	for n, step := range c.path {
		if step.Index < 0 {
			continue
		}
		v, _ := sub.shown(c.path[:n])
		under, _ := path[:n].Get(stage.Fields)
		shown, _ := v.([]any)
		list, _ := under.([]any)
		if step.Index >= len(shown) {
			path[n].Index += len(list) - len(shown)
			continue
		}
		t := assign.TypeAt(sub.kind, c.path[:n])
		_, shownIDs := sv.byIdentity(t, shown)
		_, ids := sv.byIdentity(t, list)
		// Of equal entries, the first shown is the first beneath.
		at := -1
		for _, id := range shownIDs[:step.Index+1] {
			if id != shownIDs[step.Index] {
				continue
			} else if at = slices.Index(ids, id); at < 0 {
				return c, nil, sv.notBeneath(sub, c.path[:n], shown[step.Index], layer)
			}
			ids[at] = ""
		}
		path[n].Index = at
	}
	v, _ := path.Get(stage.Fields)
	return fieldColumn(path), v, nil
}

// entryBeneath is [saver.beneath] for the place alone, which differs only inside a list.
func (sv *saver) entryBeneath(sub *subject, c column, layer string) (_ column, err error) {
	if c.wholeList().text != c.text {
		c, _, err = sv.beneath(sub, c, layer)
	}
	return c, err
}

// notBeneath refuses a change, in a layer, to an entry of a list that only later layers have.
func (sv *saver) notBeneath(sub *subject, list value.Path, entry any, layer string) error {
	giver := sv.giverOf(sub, fieldColumn(list), entry)
	if sub.rank(giver) <= sub.rank(layer) { // a layer has given it another parent
		giver = sub.on[len(sub.on)-1]
	}
	return sv.onlyIn(sub, giver, "the layer %s brings the entry (%s), so it is not in %s", giver, briefText(entry, nil), placeName(layer))
}

// unlayered returns a map that was edited as a whole, with each member that was left alone as it is beneath.
func unlayered(was, now, beneath any) any {
	before, wasMap := was.(map[string]any)
	after, isMap := now.(map[string]any)
	under, hasMap := beneath.(map[string]any)
	if !wasMap || !isMap || !hasMap {
		return now
	}
	out := maps.Clone(after)
	for key, v := range after {
		if isSame(member(before, key), v) {
			kept, has := under[key]
			withMember(out, key, kept, has)
		} else {
			out[key] = unlayered(before[key], v, under[key])
		}
	}
	return out
}
