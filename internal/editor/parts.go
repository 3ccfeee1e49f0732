package editor

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file saves the parts of a map or a list that several records make.

// An absent value stands for none, where nil is null.
type absent struct{}

func member(m map[string]any, key string) any {
	if v, has := m[key]; has {
		return v
	}
	return absent{}
}

func isSame(a, b any) bool {
	if a == (absent{}) || b == (absent{}) {
		return a == (absent{}) && b == (absent{})
	}
	return value.JSON(a) == value.JSON(b)
}

// change saves the parts in which a field's value, of a type that may be nil, differs from what was shown of it.
func (sv *saver) change(name string, path value.Path, t *schema.Type, was, now any) error {
	if isSame(was, now) {
		return nil
	}
	c := fieldColumn(path)
	shown, _ := sv.subject(name).shown(path)
	switch now := now.(type) {
	case absent:
		return sv.put(name, c, "")
	case string:
		if isSum(now, t, shown) {
			return sv.putSum(name, c, now)
		}
	case []any:
		if was == (absent{}) { // the form has copied the list that the item inherits
			was = shown
		}
		if before, isList := was.([]any); isList && isKeyed(t) {
			return sv.changeEntries(name, path, t, before, now)
		} else if isList {
			return sv.changeList(name, path, t, before, now)
		}
	case map[string]any:
		before, isMap := was.(map[string]any)
		if sameCase := t == nil || t.Tag == "" || now[t.Tag] == nil || t.For(now) == t.For(shown); sameCase && (isMap || was == absent{} && len(now) > 0) {
			var errs []error
			for _, key := range keysOfBoth(before, now) {
				errs = append(errs, sv.change(name, below(path, key), innerType(t.For(shown), key), member(before, key), member(now, key)))
			}
			return errors.Join(errs...)
		}
	}
	return sv.put(name, c, value.JSON(now))
}

func keysOfBoth[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

// byIdentity returns the position of each entry of a list, by what tells it from the others.
func (sv *saver) byIdentity(t *schema.Type, list []any) (positions map[string]int, ids []string) {
	positions = map[string]int{}
	for i, entry := range list {
		id := t.Identity(entry, commit.Of(sv.tx).Comparing())
		positions[id], ids = i, append(ids, id)
	}
	return positions, ids
}

// changeEntries is [saver.change] for a list that merges by key.
func (sv *saver) changeEntries(name string, path value.Path, t *schema.Type, was, now []any) error {
	inWas, wasIDs := sv.byIdentity(t, was)
	inNow, nowIDs := sv.byIdentity(t, now)
	if len(inNow) < len(now) {
		return fmt.Errorf("two entries have the same %s", t.By)
	}
	// An entry is found anew each time, since a change may move the others.
	changeEntry := func(id string, was, now any) error {
		shown, _ := sv.subject(name).shown(path)
		list, _ := shown.([]any)
		positions, _ := sv.byIdentity(t, list)
		i, has := positions[id]
		if has {
			return sv.change(name, entryOf(path, i), t.Elem, was, now)
		} else if now == (absent{}) {
			return nil
		}
		sub := sv.subject(name)
		layer := sv.layerFor(sub, fieldColumn(path), false)
		if err := sv.admit(sub, fieldColumn(entryOf(path, len(list))), layer); err != nil {
			return err
		}
		return sv.in(layer).Apply(name, []assign.Assignment{{Path: entryOf(fieldColumn(path).target(), len(list)), Text: value.JSON(now)}})
	}
	var errs []error
	for i, id := range wasIDs {
		if _, stays := inNow[id]; !stays {
			errs = append(errs, changeEntry(id, was[i], absent{}))
		}
	}
	for i, id := range nowIDs {
		if j, known := inWas[id]; !known {
			errs = append(errs, changeEntry(id, absent{}, now[i]))
		} else if !isSame(was[j], now[i]) {
			errs = append(errs, changeEntry(id, was[j], now[i]))
		}
	}
	return errors.Join(errs...)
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

// changeList is [saver.change] for any other list. The entries that other layers add or remove stay theirs.
func (sv *saver) changeList(name string, path value.Path, t *schema.Type, was, now []any) error {
	sub, c := sv.subject(name), fieldColumn(path)
	layer, touches := sv.layerFor(sub, c, false), sub.touches(c)
	if isSame(was, now) {
		return nil
	} else if err := sv.admit(sub, c, layer); err != nil {
		return err
	} else if c.wholeList().text != c.text {
		return sv.put(name, c, value.JSON(now))
	}
	if slices.ContainsFunc(touches, func(t touch) bool { return sub.rank(t.layer) > sub.rank(layer) }) {
		stage, err := sv.stage(sub, layer)
		if err != nil {
			return err
		}
		v, _ := path.Get(stage.Fields)
		beneath, _ := v.([]any)
		now = orEmpty(slices.Concat(sv.lacking(t, now, sv.lacking(t, was, beneath)), sv.lacking(t, beneath, was)))
	}
	says := slices.ContainsFunc(touches, func(t touch) bool { return t.layer == layer && !t.inherited })
	if !says && layer != sub.definer && slices.ContainsFunc(touches, func(t touch) bool { return t.layer != sub.definer }) {
		// A record that appends goes on doing so, in place of copying what other layers have made.
		if err := sv.in(layer).Apply(name, []assign.Assignment{{Path: c.target(), Op: relative.Append, Text: "[]"}}); err != nil {
			return err
		}
	}
	return sv.put(name, c, value.JSON(now))
}

// retag adds and removes tags of an item that has some from layers, relative changes or several parents.
func (sv *saver) retag(name string, added, removed []string) error {
	sub, c := sv.subject(name), column{header: "tags"}
	layer, touches := sv.layerFor(sub, c, false), sub.touches(c)
	if sub.rank(layer) < sub.rank(sub.definer) {
		return sv.admit(sub, c, layer)
	}
	err := sv.beneathLater(sub, layer, func() error {
		def, _ := sv.get(name)
		result, err := commit.Of(sv.tx).Try(def)
		tags, has := result.Tags, slices.Clone(result.Tags)
		changes := slices.ContainsFunc(touches, func(t touch) bool { return t.layer == layer && !t.inherited && t.op != "" })
		if said, _ := def.In(layer); layer == sub.definer && !changes { // for which package assign takes the record's own
			tags = said.Tags
			if i := slices.IndexFunc(removed, func(tag string) bool { return slices.Contains(has, tag) && !slices.Contains(tags, tag) }); i >= 0 {
				return fmt.Errorf("the tag %s comes from a parent: remove it there", removed[i])
			}
		}
		tags = slices.DeleteFunc(tags, func(tag string) bool { return slices.Contains(removed, tag) })
		tags = append(tags, slices.DeleteFunc(slices.Clone(added), func(tag string) bool { return slices.Contains(has, tag) })...)
		return cmp.Or(err, sv.in(layer).Show(name, assign.Assignment{Path: c.target(), Text: tagsText(tags)}))
	})
	def, _ := sv.get(name)
	result, _ := commit.Of(sv.tx).Try(def) // it has been put, so it can be encoded
	shows := func(tag string) bool { return slices.Contains(result.Tags, tag) }
	if err == nil && (slices.ContainsFunc(removed, shows) || slices.ContainsFunc(added, func(tag string) bool { return !shows(tag) })) {
		return sv.admit(sub, c, layer)
	}
	return err
}

// without returns the texts of a list that another does not have.
func without(list, other []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(text string) bool { return slices.Contains(other, text) })
}
