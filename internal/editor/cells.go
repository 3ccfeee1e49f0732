package editor

import (
	"errors"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// errAsItIs means that an edit leaves an item alone.
var errAsItIs = errors.New("the item has this value")

// typeOf returns the type with which an item's cell is shown and read. An undeclared
// value keeps its shape, and a new one takes the shape that the rest of its column has.
func (e *Editor) typeOf(s *itemreg.Snapshot, it *itemreg.Item, c column, declared *schema.Type) *schema.Type {
	if c.header != "" {
		return textType
	}
	if declared != nil && declared.Base != schema.Any {
		return declared
	}
	if v, has := c.of(it); has && v != nil {
		return shapeOf(v)
	}
	return e.catalogue.shape(s, it.Kind(), c.path)
}

// A cellReader turns what is typed or pasted into cells into text for package assign.
type cellReader struct {
	editor    *Editor
	tx        *itemreg.Tx
	spell     speller
	separator func(*itemreg.Item) string
}

// read returns errAsItIs for the value that the cell shows, so that pasting a
// block back does not turn what is inherited into the item's own.
func (r cellReader) read(it *itemreg.Item, c column, text string, shown any, has bool) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	// An earlier cell may have changed the case of a union that this one is in.
	declared, unions := c.declared(r.tx.Schema().Kind(it.Kind()), func(part column) (any, bool) { return pending(r.tx, it, part) })
	t := r.editor.typeOf(r.tx.Base(), it, c, declared)
	has = has && !slices.ContainsFunc(unions, func(u unionAt) bool { return u.recased(r.tx, it) })
	if has && text == r.spell.cellText(shown, t) {
		return "", errAsItIs
	}
	if c.header == "parent" { // which may be several
		return strings.TrimSpace(text), nil
	}
	var separator string
	if t.Elem != nil || t.Base == schema.Record || c.header == "tags" {
		if own := r.separator(it); strings.Contains(text, own) {
			separator = own
		}
	}
	if c.header == "tags" {
		return r.readTags(it, text, separator)
	}
	v, err := readCell(text, t, separator)
	if err == nil && has && value.JSON(r.spell.shown(v, t)) == value.JSON(r.spell.shown(shown, t)) {
		err = errAsItIs
	}
	return value.JSON(v), err
}

// readTags keeps the tags that come from the parent out of the item's own.
func (r cellReader) readTags(it *itemreg.Item, text, separator string) (string, error) {
	tags, err := source.ReadTags(strings.TrimSpace(text), separator)
	if parent := lookup.Any(r.tx.Base(), it.Parent()); parent != nil {
		own := it.Definition().Tags
		tags = slices.DeleteFunc(tags, func(tag string) bool { return parent.HasTag(tag) && !slices.Contains(own, tag) })
	}
	return tagsText(tags), err
}

// retag returns an item's own tags with some added and some removed.
func retag(tx *itemreg.Tx, it *itemreg.Item, add, remove string) (string, error) {
	added, addErr := source.ReadTags(add, "")
	removed, removeErr := source.ReadTags(remove, "")
	if err := errors.Join(addErr, removeErr); err != nil {
		return "", err
	}
	def, _ := tx.Get(it.Name())
	parent := lookup.Any(tx.Base(), def.Parent)
	isInherited := func(tag string) bool { return parent != nil && parent.HasTag(tag) }
	if i := slices.IndexFunc(removed, isInherited); i >= 0 {
		return "", errors.New("the tag " + removed[i] + " comes from " + parent.Name() + ": remove it there")
	}
	tags := slices.DeleteFunc(def.Tags, func(tag string) bool { return slices.Contains(removed, tag) })
	for _, tag := range added {
		if !slices.Contains(tags, tag) && !isInherited(tag) {
			tags = append(tags, tag)
		}
	}
	return tagsText(tags), nil
}
