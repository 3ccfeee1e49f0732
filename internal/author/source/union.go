package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// caseMember stands for the tag of any union. Over a record, its column says whether there is one.
const caseMember = "$type"

// IsTag reports whether a column or key with a name holds the tag of the union t.
func IsTag(t *schema.Type, name string) bool {
	return name == caseMember || name == "__type__" || t.Tag != "" && strings.EqualFold(name, t.Tag) && declaredField(t, name) == t.Fields[0]
}

// caseOf returns the case that text names, perhaps after a namespace as in "shapes.circle", or nil.
func caseOf(t *schema.Type, text string) *schema.Type {
	text = strings.TrimSpace(text)
	if chosen := t.Case(text); chosen != nil || readNumeral(text).valid() {
		return chosen
	}
	return t.Case(text[strings.LastIndexByte(text, '.')+1:])
}

// unionOfMap reads a union that is written with the names of its fields.
func (c *converter) unionOfMap(items []parse.Node, t *schema.Type) any {
	m, chosen := map[string]any{}, t
	tag := slices.IndexFunc(items, func(n parse.Node) bool { return IsTag(t, n.Key) })
	if tag >= 0 {
		m[t.Tag] = c.value(&items[tag], t.Fields[0].Type)
		if named := caseOf(t, items[tag].Text); named != nil {
			m[t.Tag], chosen = named.Name, named
		}
	}
	for i := range items {
		if i != tag {
			c.entry(m, &items[i], chosen)
		}
	}
	return m
}

// chooseCase returns the case that values in order name, by the first or as "type=heal",
// and spells that as declared. With no such case it returns nil, and what stands for the tag.
func chooseCase(items []parse.Node, t *schema.Type) (chosen *schema.Type, tag string) {
	at, tag := 0, items[0].Text
	for i := range items {
		if key, rest, keyed := cutPair(items[i].Text, "=:"); keyed && t.Case(items[0].Text) == nil && IsTag(t, key) {
			at, tag = i, rest
		}
	}
	if chosen = caseOf(t, tag); chosen != nil {
		items[at].Text, items[at].Kind = t.Tag+"="+chosen.Name, parse.Plain
	}
	return chosen, tag
}

// foreignFields returns the places of the values that are given by a name which the record, or the chosen case
// of the union t, lacks: that of another case's field, or any name where a value in order is not to be expected.
func (c *converter) foreignFields(items []parse.Node, t, chosen *schema.Type) (places []int) {
	startsWithTag := t.Tag != ""
	if t == c.caseFields {
		t = c.union
	}
	isByName := func(item parse.Node) bool { return isNamed(&item, chosen) }
	for i := range items {
		name, _, keyed := cutPair(items[i].Text, "=:")
		if !keyed || items[i].Kind != parse.Plain || IsTag(t, name) || isByName(items[i]) {
			continue
		}
		hasPlace := i < len(chosen.Fields)
		if hasPlace && (t.Tag == "" || i == 0 && startsWithTag || isRecord(chosen.Fields[i].Type) || chosen.Fields[i].Type.Base == schema.Map) {
			continue
		}
		ofOtherCase := t.Tag != "" && declaredField(t, name) != nil
		if ofOtherCase || assignment.MatchString(items[i].Text) && slices.ContainsFunc(items, isByName) {
			places = append(places, i)
		}
	}
	return places
}

var assignment = regexp.MustCompile(`^[\pL_][\pL\pN_]*\s*=`)

// afterCase returns the separator that follows the case at the start of text, as in "heal,5", or "".
func afterCase(text string, t *schema.Type) string {
	for i, r := range text {
		if strings.ContainsRune(":#", r) || slices.Contains(listSeparators, string(r)) {
			return onlyIf(caseOf(t, text[:i]) != nil, string(r))
		}
	}
	return ""
}

// flagsOfMap reads flags that are written as {fire: true, ice: false}.
func (c *converter) flagsOfMap(items []parse.Node) any {
	set := []any{}
	for i := range items {
		if c.isSet(&items[i]) {
			set = append(set, items[i].Key)
		}
	}
	return set
}

// FlagMark reads the cell of a column that stands for one flag.
func FlagMark(text string) (set, ok bool) {
	if slices.Contains([]string{"x", "✓", "✔", "√", "○", "●"}, strings.ToLower(text)) {
		return true, true
	}
	set, ok = boolWord(text)
	return set, ok || text == ""
}

func (c *converter) isSet(n *parse.Node) bool {
	set, ok := FlagMark(n.Text)
	if n.Kind != parse.Null && (!ok || !n.IsScalar()) {
		c.failf(n, "expected true, 1 or x for a flag that is set, and false, 0 or nothing for one that is not, not %s", n.Describe())
	}
	return set
}
