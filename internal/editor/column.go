package editor

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A column reads one value of items. Its path is written as for 'itemreg set'.
type column struct {
	header string     // one of headers, or "" for a field
	lang   string     // of a label
	path   value.Path // of a field
	text   string     // the same
}

// headers are the first steps of a path that lead to something other than a field.
var headers = []string{"name", "kind", "parent", "tags", "label", "labels", "fields"}

func parseColumn(text string) (column, error) {
	path, err := value.ParseTarget(text)
	if err != nil || len(path) == 0 {
		return column{}, failf(http.StatusBadRequest, "%q is not a path such as price, recipe[0].count or label.en", text)
	}
	switch first := path[0].Key; {
	case len(path) == 1 && slices.Contains(headers[:4], first):
		return column{header: first}, nil
	case len(path) == 1 && first == "label":
		return column{header: "label", lang: "en"}, nil
	case len(path) == 2 && (first == "label" || first == "labels"):
		return column{header: "label", lang: path[1].Key}, nil
	case len(path) > 1 && first == "fields":
		path = path[1:]
	}
	return fieldColumn(path), nil
}

func fieldColumn(path value.Path) column { return column{path: path, text: path.String()} }

// columnPath returns the path of the column of a top-level field.
func columnPath(field string) string {
	if slices.Contains(headers, field) {
		return "fields." + field
	}
	return value.JoinKey("", field)
}

// wholeList returns the column of the outermost list that c leads into, or else c.
// Once a list has changed, an index may mean another element.
func (c column) wholeList() column {
	if i := slices.IndexFunc(c.path, func(s value.Step) bool { return s.Index >= 0 }); i > 0 {
		return fieldColumn(c.path[:i])
	}
	return c
}

// of returns the value that readers of an item see.
func (c column) of(it *itemreg.Item) (any, bool) {
	switch c.header {
	case "":
		return it.Field(c.text)
	case "label":
		return present(it.Label(c.lang))
	}
	def := commit.Definition{Name: it.Name(), Kind: it.Kind(), Tags: it.Tags()}
	def.SetParents(it.Parents())
	return c.in(itemreg.Definition(def))
}

// in returns the value that a definition itself says.
func (c column) in(def itemreg.Definition) (any, bool) {
	switch c.header {
	case "name":
		return def.Name, true
	case "kind":
		return present(def.Kind)
	case "parent":
		if len(def.MoreParents) > 0 {
			return tagsText(commit.Definition(def).Parents()), true
		}
		return present(def.Parent)
	case "tags":
		return present(tagsText(def.Tags))
	case "label":
		for lang, label := range def.Labels {
			if strings.EqualFold(lang, c.lang) {
				return label, true
			}
		}
		return nil, false
	}
	return c.path.Get(def.Fields)
}

// tagsText writes tags so that 'itemreg set' reads the same ones back.
func tagsText(tags []string) string {
	if !slices.ContainsFunc(tags, func(tag string) bool { return strings.ContainsAny(tag, `,["`) || tag != strings.TrimSpace(tag) }) {
		return strings.Join(tags, ", ")
	}
	quoted := make([]string, len(tags))
	for i, tag := range tags {
		quoted[i] = value.JSON(tag)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func present(text string) (any, bool) { return text, text != "" }

// asFloat returns a number as the nearest float.
func asFloat(v any) (float64, bool) {
	switch n := v.(type) {
	case int64:
		return float64(n), true
	case uint64:
		return float64(n), true
	case float64:
		return n, true
	}
	return 0, false
}

// A sortKey orders numbers before text, and text in any letter case.
type sortKey struct {
	isText bool
	number float64
	exact  uint64 // tells apart the integers that round to one float
	text   string
}

// sortKeyOf returns the key of a value of type t, which may be nil. Times and lengths count as numbers.
func sortKeyOf(v any, t *schema.Type) sortKey {
	var k sortKey
	if text, isText := v.(string); isText && t != nil {
		switch t.Format {
		case schema.DateTime:
			moment, _ := time.Parse(time.RFC3339Nano, text) // it was stored, so it is valid
			return sortKey{number: float64(moment.Unix()), exact: uint64(moment.Nanosecond())}
		case schema.Duration:
			length, _ := time.ParseDuration(text)
			v = int64(length)
		}
	}
	switch v := v.(type) {
	case int64:
		k.number, k.exact = float64(v), uint64(v)
	case uint64:
		k.number, k.exact = float64(v), v
	case float64:
		k.number = v
	case string:
		k.isText, k.text = true, strings.ToLower(v)
	default:
		k.isText, k.text = true, value.JSON(v)
	}
	return k
}

func (k *sortKey) compare(other *sortKey) int {
	switch {
	case k.isText && other.isText:
		return strings.Compare(k.text, other.text)
	case k.isText:
		return 1
	case other.isText:
		return -1
	}
	return cmp.Or(cmp.Compare(k.number, other.number), cmp.Compare(k.exact, other.exact))
}
