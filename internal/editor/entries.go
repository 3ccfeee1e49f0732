package editor

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/inherit"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file saves tags, and the entries of lists, that several records make. Unless a layer is
// picked, a new one goes to the record that defines the item, and a removal to the record that gave it.

// byIdentity returns the position of each entry of a list, by what tells it from the others.
func (sv *saver) byIdentity(t *schema.Type, list []any) (positions map[string]int, ids []string) {
	positions = map[string]int{}
	for i, entry := range list {
		id := inherit.Identity(t, entry, commit.Of(sv.tx).Comparing())
		positions[id], ids = i, append(ids, id)
	}
	return positions, ids
}

// lacking returns the entries of a list that another does not have.
func (sv *saver) lacking(t *schema.Type, list, other []any) (rest []any) {
	has, _ := sv.byIdentity(t, other)
	_, ids := sv.byIdentity(t, list)
	for i, id := range ids {
		if _, found := has[id]; !found {
			rest = append(rest, list[i])
		}
	}
	return rest
}

// giverOf returns the last layer that decides whether an item has a tag or an entry, or else the one that defines the item.
func (sv *saver) giverOf(sub *subject, c column, entry any) string {
	var t *schema.Type
	if c.header == "" {
		t = assign.TypeAt(sub.kind, c.path)
	}
	return sub.destination(slices.DeleteFunc(sub.touches(c), func(said touch) bool {
		list, isList := said.operand.([]any)
		switch {
		case said.op == relative.Multiply || said.op == relative.Add:
			return true
		case said.op == "" && c.header == "tags":
			tags, _ := source.ReadTags(said.operand.(string), "") // as tagsText has written them
			return !slices.Contains(tags, entry.(string))
		case said.op == "" && (!isList || !fieldtype.IsKeyed(t)): // which replaces all the entries
			return false
		case !isList:
			list = []any{said.operand}
		}
		return sv.lacking(t, []any{entry}, list) != nil
	}))
}

// layerOfEntry returns the layer that is to record the adding or removal of a tag or an entry.
func (sv *saver) layerOfEntry(sub *subject, c column, entry any) string {
	if sv.picked != nil {
		return *sv.picked
	}
	return sv.giverOf(sub, c, entry)
}

// A swap takes an entry out of a list, or puts one in, or puts one in the place of another.
type swap struct{ old, now any } // either may be absent

// swaps returns the entries that only one of two versions of a list has, with the removals first.
func (sv *saver) swaps(t *schema.Type, was, now []any) []swap {
	inWas, wasIDs := sv.byIdentity(t, was)
	inNow, nowIDs := sv.byIdentity(t, now)
	var list []swap
	gaps := map[int][]int{} // the removals, by how many entries that stay are before them
	for i, id := range wasIDs {
		if _, stays := inNow[id]; !stays {
			gaps[i-len(list)] = append(gaps[i-len(list)], len(list))
			list = append(list, swap{was[i], absent{}})
		}
	}
	stayed := 0
	for i, id := range nowIDs {
		if _, known := inWas[id]; known {
			stayed++
		} else if gap := gaps[stayed]; len(gap) > 0 {
			list[gap[0]].now, gaps[stayed] = now[i], gap[1:]
		} else {
			list = append(list, swap{absent{}, now[i]})
		}
	}
	return list
}

// layerOfSwap returns the later of the layers that a swap's entries go to.
func (sv *saver) layerOfSwap(sub *subject, c column, s swap) string {
	var layers []string
	for _, entry := range []any{s.old, s.now} {
		if entry != (absent{}) {
			layers = append(layers, sv.layerOfEntry(sub, c, entry))
		}
	}
	return slices.MaxFunc(layers, sub.compareLayers)
}

func (sub *subject) compareLayers(a, b string) int { return sub.rank(a) - sub.rank(b) }

// findEntry returns a list as it is by now, and the position of an entry in it, or -1.
func (sv *saver) findEntry(sub *subject, path value.Path, t *schema.Type, entry any) ([]any, int) {
	shown, _ := sub.shown(path)
	list, _ := shown.([]any)
	_, ids := sv.byIdentity(t, list)
	return list, slices.Index(ids, inherit.Identity(t, entry, commit.Of(sv.tx).Comparing()))
}

// changeEntries is [saver.change] for a list that merges by key.
func (sv *saver) changeEntries(name string, path value.Path, t *schema.Type, was, now []any) error {
	inWas, _ := sv.byIdentity(t, was)
	inNow, nowIDs := sv.byIdentity(t, now)
	if len(inNow) < len(now) {
		return fmt.Errorf("two entries have the same %s", t.By)
	}
	var errs []error
	for _, s := range sv.swaps(t, was, now) {
		errs = append(errs, sv.swapEntry(name, path, t, s))
	}
	for i, id := range nowIDs {
		j, known := inWas[id]
		if !known || isSame(was[j], now[i]) {
			continue
		}
		// An entry is found anew each time, since a change may move the others.
		if _, at := sv.findEntry(sv.subject(name), path, t, now[i]); at >= 0 {
			errs = append(errs, sv.change(name, path.WithIndex(at), t.Elem, was[j], now[i]))
		} else {
			errs = append(errs, sv.swapEntry(name, path, t, swap{absent{}, now[i]}))
		}
	}
	return errors.Join(errs...)
}

// swapEntry makes a swap in a list that merges by key. An entry that gets another key keeps nothing of later layers.
func (sv *saver) swapEntry(name string, path value.Path, t *schema.Type, s swap) error {
	sub := sv.subject(name)
	layer := sv.layerOfSwap(sub, fieldColumn(path), s)
	admit := func(c column) error {
		if sv.picked == nil { // no later layer decides whether the entry is there
			return nil
		}
		return sv.admit(sub, c, layer)
	}
	if s.old != (absent{}) {
		if _, at := sv.findEntry(sub, path, t, s.old); at >= 0 {
			c := fieldColumn(path.WithIndex(at))
			_, beneath, err := sv.beneath(sub, c, layer)
			if err = cmp.Or(err, admit(c)); err != nil {
				return err
			} else if sub.isChangedAfter(c, layer) {
				s.now = unlayered(s.old, s.now, beneath)
			}
			if err := sv.putIn(sub, c, layer, ""); err != nil {
				return err
			}
			sub = sv.subject(name)
		}
	}
	if s.now == (absent{}) {
		return nil
	}
	list, at := sv.findEntry(sub, path, t, s.now)
	if at >= 0 { // a parent has gained it meanwhile
		return sv.change(name, path.WithIndex(at), t.Elem, absent{}, s.now)
	}
	c := fieldColumn(path.WithIndex(len(list)))
	if err := admit(c); err != nil {
		return err
	} else if giver := sv.giverOf(sub, fieldColumn(path), s.now); !sv.anyway && sub.rank(giver) > sub.rank(layer) {
		return sv.inTheWay(sub, giver, "the layer %s removes this entry, which would hide one in %s", giver, placeName(layer))
	}
	return sv.in(layer).Apply(name, []assign.Assignment{{Path: c.target(), Text: value.JSON(s.now)}})
}

// changeList is [saver.change] for any other list.
func (sv *saver) changeList(name string, path value.Path, t *schema.Type, was, now []any) error {
	sub, c := sv.subject(name), fieldColumn(path)
	if isSame(was, now) {
		return nil
	} else if c.wholeList().text != c.text {
		return sv.put(name, c, value.JSON(now))
	}
	byLayer := map[string][]swap{}
	for _, s := range sv.swaps(t, was, now) {
		layer := sv.layerOfSwap(sub, c, s)
		byLayer[layer] = append(byLayer[layer], s)
	}
	if sv.picked != nil || len(byLayer) == 0 { // or else only the order has changed
		layer := sv.layerFor(sub, c, false)
		if err := sv.admit(sub, c, layer); err != nil {
			return err
		}
		return sv.putList(sub, c, t, layer, was, now)
	}
	for _, layer := range slices.SortedFunc(maps.Keys(byLayer), sub.compareLayers) {
		if len(byLayer) > 1 {
			sub = sv.subject(name)
			was, now = sv.swapped(sub, path, t, byLayer[layer])
		}
		if err := sv.putList(sub, c, t, layer, was, now); err != nil {
			return err
		}
	}
	return nil
}

// swapped returns a list as it is by now, and after some swaps.
func (sv *saver) swapped(sub *subject, path value.Path, t *schema.Type, swaps []swap) (was, now []any) {
	shown, _ := sub.shown(path)
	was, _ = shown.([]any)
	now = slices.Clone(was)
	positions, _ := sv.byIdentity(t, was)
	for _, s := range swaps {
		if s.old == (absent{}) {
			now = append(now, s.now)
		} else if i, has := positions[inherit.Identity(t, s.old, commit.Of(sv.tx).Comparing())]; has {
			now[i] = s.now
		}
	}
	return was, orEmpty(slices.DeleteFunc(now, func(entry any) bool { return entry == absent{} }))
}

// putList saves the change of a list in one layer. The entries that later layers add or remove stay theirs.
func (sv *saver) putList(sub *subject, c column, t *schema.Type, layer string, was, now []any) error {
	if sub.isChangedAfter(c, layer) {
		_, v, err := sv.beneath(sub, c, layer)
		if err != nil {
			return err
		}
		beneath, _ := v.([]any)
		theirs := sv.lacking(t, was, beneath)
		if gone := sv.lacking(t, theirs, now); gone != nil {
			return sv.notBeneath(sub, c.path, gone[0], layer)
		}
		now = orEmpty(slices.Concat(sv.lacking(t, now, theirs), sv.lacking(t, beneath, was)))
	}
	if err := sv.keepFollowing(sub, c, layer); err != nil {
		return err
	}
	return sv.putIn(sv.subject(sub.def.Name), c, layer, value.JSON(now))
}

// keepFollowing saves a change as appends and removals if the record has no value for the
// list, and a copy of the list would include or hide what other layers do.
func (sv *saver) keepFollowing(sub *subject, c column, layer string) error {
	touches := sub.touches(c)
	if says(touches, layer, append(relative.Ops(), "")...) || !slices.ContainsFunc(touches, func(t touch) bool {
		return t.layer != sub.definer && layer != sub.definer || t.inherited && sub.rank(t.layer) > sub.rank(layer)
	}) {
		return nil
	}
	return sv.in(layer).Apply(sub.def.Name, []assign.Assignment{{Path: c.target(), Op: relative.Append, Text: "[]"}})
}

// retag adds and removes tags of an item that has some from layers, relative changes or several parents.
func (sv *saver) retag(name string, added, removed []string) error {
	sub := sv.subject(name)
	byLayer := map[string][]string{}
	for _, tag := range slices.Concat(added, removed) {
		layer := sv.layerOfEntry(sub, column{header: "tags"}, tag)
		byLayer[layer] = append(byLayer[layer], tag)
	}
	result, _ := commit.Of(sv.tx).Try(sub.def) // it has been put, so it can be encoded
	for _, layer := range slices.SortedFunc(maps.Keys(byLayer), sub.compareLayers) {
		tags := byLayer[layer]
		more, fewer := without(tags, removed), without(tags, added)
		if sv.picked == nil {
			more = without(more, result.Tags)
		}
		if err := sv.retagIn(sv.subject(name), layer, more, fewer); err != nil {
			return err
		}
	}
	return nil
}

func (sv *saver) retagIn(sub *subject, layer string, added, removed []string) error {
	name, c := sub.def.Name, column{header: "tags"}
	if sub.rank(layer) < sub.rank(sub.definer) {
		return sv.admit(sub, c, layer)
	}
	changes := says(sub.touches(c), layer, relative.Ops()...)
	err := sv.beneathLater(sub, layer, func() error {
		def, _ := sv.get(name)
		result, err := commit.Of(sv.tx).Try(def)
		tags, has := result.Tags, slices.Clone(result.Tags)
		if said, _ := def.In(layer); layer == sub.definer && !changes { // for which package assign takes the record's own
			tags = said.Tags
			if i := slices.IndexFunc(removed, func(tag string) bool { return slices.Contains(has, tag) && !slices.Contains(tags, tag) }); i >= 0 {
				return fmt.Errorf("the tag %s comes from a parent: remove it there", removed[i])
			}
		}
		tags = append(without(tags, removed), without(added, has)...)
		return cmp.Or(err, sv.in(layer).Show(name, assign.Assignment{Path: c.target(), Text: tagsText(tags)}))
	})
	if err != nil {
		return err
	}
	def, _ := sv.get(name)
	result, _ := commit.Of(sv.tx).Try(def) // it has been put, so it can be encoded
	for _, tag := range slices.Concat(without(added, result.Tags), without(removed, without(removed, result.Tags))) {
		switch giver := sv.giverOf(sub, c, tag); {
		case sub.rank(giver) <= sub.rank(layer):
		case slices.Contains(removed, tag) && !slices.Contains(saidTags(sub.def, layer), tag):
			return sv.onlyIn(sub, giver, "the layer %s brings the tag %s, so it is not in %s", giver, tag, placeName(layer))
		case !sv.anyway:
			return sv.inTheWay(sub, giver, "the layer %s has the last word on the tag %s, so the change would not show", giver, tag)
		}
	}
	return nil
}

func saidTags(def commit.Definition, layer string) []string {
	said, _ := def.In(layer)
	return said.Tags
}
