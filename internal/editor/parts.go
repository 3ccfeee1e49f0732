package editor

import (
	"errors"
	"slices"

	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file saves the parts of a value that several records make.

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
			return sv.putSum(sv.subject(name), c, now)
		}
	case []any:
		if was == (absent{}) { // the form has copied the list that the item inherits
			was = shown
		}
		if before, isList := was.([]any); isList && fieldtype.IsKeyed(t) {
			return sv.changeEntries(name, path, t, before, now)
		} else if isList {
			return sv.changeList(name, path, t, before, now)
		}
	case map[string]any:
		before, isMap := was.(map[string]any)
		if sameCase := t == nil || t.Tag == "" || now[t.Tag] == nil || t.For(now) == t.For(shown); sameCase && (isMap || was == absent{} && len(now) > 0) {
			var errs []error
			for _, key := range value.SortedKeys(before, now) {
				errs = append(errs, sv.change(name, path.WithKey(key), fieldtype.Inner(t.For(shown), key), member(before, key), member(now, key)))
			}
			return errors.Join(errs...)
		}
		sub := sv.subject(name)
		if layer := sv.layerFor(sub, c, false); sub.isChangedAfter(c, layer) {
			_, beneath, err := sv.beneath(sub, c, layer)
			if err != nil {
				return err
			}
			return sv.put(name, c, value.JSON(unlayered(was, now, beneath)))
		}
	}
	return sv.put(name, c, value.JSON(now))
}

// without returns the texts of a list that another does not have.
func without(list, other []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(text string) bool { return slices.Contains(other, text) })
}
