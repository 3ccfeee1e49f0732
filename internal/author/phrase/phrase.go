// Package phrase identifies the texts of items that are translated, and checks a translation against its
// source. A phrase is an item's label or one of its fields of the type text, in all its languages.
package phrase

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/itemreg/itemreg/internal/value"
)

// An ID names a phrase. As text it is the context of an entry in a PO or XLIFF file:
//
//	iron_sword#label
//	iron_sword#lore
//	quest/7#stages[2].hint
//	iron_sword#["label"]      a field that is called label
//
// The last # ends the item's name, so that may hold any character.
type ID struct {
	Item  string
	Field string // the text of a [value.Path], or "" for the label
}

const label = "label"

func (id ID) String() string {
	if id.Field == "" {
		return id.Item + "#" + label
	}
	odd := func(r rune) bool { return r == '#' || !unicode.IsGraphic(r) || unicode.IsSpace(r) }
	path, err := value.ParsePath(id.Field)
	if err != nil || id.Field != label && !strings.ContainsFunc(id.Field, odd) {
		return id.Item + "#" + id.Field
	}
	field := ""
	for _, step := range path {
		switch {
		case step.Index >= 0:
			field = value.JoinIndex(field, step.Index)
		case id.Field == label || strings.ContainsFunc(step.Key, odd):
			field += "[" + strings.ReplaceAll(strconv.Quote(step.Key), "#", `\x23`) + "]"
		default:
			field = value.JoinKey(field, step.Key)
		}
	}
	return id.Item + "#" + field
}

// ParseID reads what [ID.String] gives. A name alone stands for that item's label.
func ParseID(context string) (ID, error) {
	item, field := context, label
	if i := strings.LastIndexByte(context, '#'); i >= 0 {
		item, field = context[:i], context[i+1:]
	}
	path, err := value.ParsePath(field)
	switch {
	case item == "" || err != nil:
		return ID{}, fmt.Errorf("the context %.200q names no item and field: write it like iron_sword#label", context)
	case field == label:
		return ID{Item: item}, nil
	}
	return ID{Item: item, Field: path.String()}, nil
}
