package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// usualKeys are the fields that can be the key without being named, best first.
var usualKeys = []string{unrealKey, "key", "identifier", "index", "name", "id"}

const unrealKey = "---"

// HasRole reports whether a column with this name is, or may be, something
// other than a field in a table whose key is "name".
func HasRole(column string) bool {
	first, _, _ := strings.Cut(strings.ToLower(column), ".")
	return first != "id" && slices.Contains(usualKeys, first) ||
		slices.Contains([]string{"kind", "parent", "template", "tags", "label", "labels", "fields"}, first)
}

// The roles of an input say which of its fields are something other than an item's fields.
type roles struct {
	Key, Kind, Parent, Template string
	Tags                        []string
	Labels                      []LabelPart
	TemplateHas                 string
	// Renamed has the names that the options give the keys of a document.
	Renamed map[string]string
	Ignored []string
	// Changes has the operation of each field that holds operands. OnUnfit and Layers hold the other [extras].
	Changes         map[string]string
	OnUnfit, Layers string
	// Prefix and ListSeparator are those of the options, for [Set.SplitParents].
	Prefix, ListSeparator string
	// Taken has each field with a role, and whether it is also an item's field
	// when the schema declares it, as a numeric id that serves as the key is.
	Taken map[string]bool
}

var nativeRoles = &roles{
	Key: "name", Kind: "kind", Parent: "parent", Template: "template",
	Tags: []string{"tags"}, Labels: []LabelPart{{Name: "labels"}},
}

// findName returns the name that is want, or else the first that differs only in letter case.
func findName(names []string, want string) string {
	if want == "" || slices.Contains(names, want) {
		return want
	}
	for _, name := range names {
		if strings.EqualFold(name, want) {
			return name
		}
	}
	return ""
}

// An outline is what choosing roles needs to know of an input.
type outline struct {
	names   []string
	isFlag  func(name string) bool // all its values are true or false
	place   func(name string) Place
	renamed map[string]string      // see roles.Renamed
	nested  func(path string) bool // some record has a value at a path such as "a.b"
}

// assignRoles gives each role its field. The input's key has been chosen.
func (r *reader) assignRoles(input *Input, in outline) *roles {
	o := r.opts
	ro := &roles{Key: input.Key, Taken: map[string]bool{}, Renamed: in.renamed, Prefix: o.Prefix, ListSeparator: o.ListSeparator}
	named := func(want string) string {
		name := o.find(in.names, want)
		if name == "" && in.nested != nil && in.nested(want) {
			name = want
		}
		r.out.Found[want] = r.out.Found[want] || name != ""
		return name
	}
	take := func(name, part string) string {
		if name != "" {
			ro.Taken[name] = !strings.EqualFold(name, part)
		}
		return name
	}
	if input.KeyParts != nil {
		ro.Key = input.KeyParts[0]
	} else if take(input.Key, "name"); input.Guessed {
		r.warnOfReserved(input.Key, "name", ro, in)
	}
	for _, name := range input.KeyChoices {
		take(name, "name")
	}
	ro.TemplateHas = take(named(o.TemplateHas), "template")
	if ro.TemplateHas == "" && o.Layer != "" { // a record with another of the keys is an item, whatever else its file has
		ro.TemplateHas = findName(input.KeyChoices, o.TemplateHas)
	}
	ro.Kind, ro.Parent = take(named(o.KindField), "kind"), take(named(o.Parent), "parent")
	ro.Template = take(named(o.TemplateField), "template")
	if name := take(named(o.Label), "label"); name != "" {
		ro.Labels = append(ro.Labels, LabelPart{name, o.lang()})
	}
	for _, want := range o.Tags {
		if name := take(named(want), "tags"); name != "" {
			ro.Tags = append(ro.Tags, name)
		}
	}
	for _, want := range o.Ignore {
		name := named(want)
		ro.Ignored = append(ro.Ignored, take(name, name))
	}
	r.takeChanges(input, ro, in.place)
	for _, name := range in.names {
		if _, taken := ro.Taken[name]; !taken && ro.takeByName(name, o, in) {
			ro.Taken[name] = false
			r.warnOfReserved(name, strings.ToLower(ro.nameOf(name)), ro, in)
		}
	}
	r.takeConditions(input, ro)
	r.warnOfBaselessChanges(input, ro, in.place)
	return ro
}

// nameOf returns the name that a column or key is read under.
func (ro *roles) nameOf(key string) string { return cmp.Or(ro.Renamed[key], key) }

// warnOfReserved points out a declared field that has been taken for a part of the item because of its name alone.
func (r *reader) warnOfReserved(name, part string, ro *roles, in outline) {
	if ifDeclared, taken := ro.Taken[name]; !taken || ifDeclared || r.opts.Schema == nil || findName(in.names, "fields."+name) != "" {
		return
	}
	c := converter{reader: r, schema: r.opts.Schema}
	if f := declaredField(c.sourceType(), name); f != nil {
		r.warnf(in.place(name), "%q is taken as the item's %s, and not as the field that the schema declares: to keep it a field, give it the path %s with %s",
			name, part, value.JoinKey("fields", f.Name), r.opts.setting("column"))
	}
}

// takeConditions keeps out of the items what only the setting "where" has a use for, as the schema has no place for it.
func (r *reader) takeConditions(in *Input, ro *roles) {
	k := r.opts.Schema.Kind(r.opts.Kind)
	for _, want := range r.opts.whereFields() {
		name := r.opts.find(in.Fields, want)
		if _, taken := ro.Taken[name]; name != "" && !taken && r.opts.Schema != nil && (k == nil || !k.Open) && !slices.Contains(in.KeyParts, name) {
			ro.Taken[name], in.Conditions = true, append(in.Conditions, name)
		} else if name != "" && slices.Contains(ro.Ignored, name) {
			in.Conditions = append(in.Conditions, name)
		}
	}
}

func (o *Options) lang() string { return cmp.Or(o.Lang, "en") }

// takeByName gives a field the role that its name says, if any.
func (ro *roles) takeByName(name string, o *Options, in outline) bool {
	word, lang, dotted := strings.Cut(ro.nameOf(name), ".")
	lower := strings.ToLower(word)
	switch isLabel := lower == "label" || lower == "labels"; {
	case isLabel && dotted && lang != "":
		if word != lower {
			lang = strings.ToLower(lang) // the whole header is in capitals
		}
		ro.Labels = append(ro.Labels, LabelPart{name, lang})
	case dotted:
		return false
	case isLabel && o.Label == "":
		ro.Labels = append(ro.Labels, LabelPart{name, o.lang()})
	case lower == "tags" || strings.HasPrefix(lower, "tags[") && allDigits(strings.TrimSuffix(lower[len("tags["):], "]")):
		ro.Tags = append(ro.Tags, name)
	case lower == "kind" && o.KindField == "" && ro.Kind == "":
		ro.Kind = name
	case lower == "parent" && o.Parent == "" && ro.Parent == "":
		ro.Parent = name
	case lower == "template" && o.TemplateField+o.TemplateHas == "" && ro.Template == "" && in.isFlag(name):
		ro.Template = name
	default:
		return false
	}
	return true
}

// isField reports whether the input's field is one of an item of the given type.
func (ro *roles) isField(name string, t *schema.Type) bool {
	ifDeclared, taken := ro.Taken[name]
	return !taken || ifDeclared && declaredField(t, ro.nameOf(name)) != nil
}

// pathOf returns a locator's path for a part of an item.
func (ro *roles) pathOf(part string) value.Path {
	var name string
	switch word, lang, _ := strings.Cut(part, "."); word {
	case "name":
		name = ro.Key
	case "kind":
		name = ro.Kind
	case "parent":
		name = ro.Parent
	case "template":
		name = ro.Template
	case "tags":
		if len(ro.Tags) > 0 {
			name = ro.Tags[0]
		}
	case "labels":
		for _, l := range ro.Labels {
			if name == "" || l.Lang == lang {
				name = l.Name
			}
		}
	}
	return value.Path{partStep, {Key: name, Index: -1}}
}

// A getter returns the value of one of a record's fields. A blank cell or an absent key is Null.
type getter func(name string) parse.Node

// parts fills in all of a record but its fields. It reports whether the record is sound enough to keep.
func (c *converter) parts(rec *Record, get getter) bool {
	o, ro := c.opts, rec.Input.roles
	errs := len(c.out.Errors)
	c.tags, c.labels, c.extras = c.tags[:0], c.labels[:0], extras{}
	if rec.Name == "" {
		rec.Name = c.key(rec.Input, get)
	}
	named := len(c.out.Errors) == errs
	if rec.Name != "" {
		rec.Name = o.Prefix + rec.Name
	}
	c.item = rec.Name
	if rec.Kind = c.kindName(o.Kind); ro.Kind != "" {
		n := get(ro.Kind)
		kind := c.partText(&n, "a kind")
		if !rec.Input.Native && !c.cells {
			kind = strings.TrimSpace(kind)
		}
		if kind != "" {
			// The commit refuses a kind that the schema does not allow.
			if rec.Kind = c.kindName(kind); c.schema == nil || c.schema.CheckKind(rec.Kind) == nil {
				c.noteWord("kind", rec.Kind, &n)
			}
		}
	}
	if ro.Parent != "" {
		n := get(ro.Parent)
		c.readParents(rec, &n)
	}
	c.readExtras(ro, get)
	if rec.Template = o.Templates; ro.Template != "" {
		n := get(ro.Template)
		rec.Template = c.isTemplate(&n) || o.Templates
	}
	if ro.TemplateHas != "" && get(ro.TemplateHas).Kind != parse.Null {
		rec.Template = true
	}
	for _, name := range ro.Tags {
		n := get(name)
		c.tags = c.appendTags(c.tags, &n)
	}
	for _, l := range ro.Labels {
		n := get(l.Name)
		c.addLabels(&n, l.Lang)
	}
	return named
}

func (c *converter) partText(n *parse.Node, what string) string {
	switch {
	case n.Kind == parse.Null && n.Text == "Null":
		c.failf(n, "YAML reads %s as no value: put it in quotes if it is %s", n.Text, what)
	case n.Kind == parse.Null:
	case !n.IsScalar():
		c.failf(n, "expected %s, not %s", what, n.Describe())
	default:
		return n.Text
	}
	return ""
}

// kindName spells a kind as the schema does.
func (c *converter) kindName(kind string) string {
	if k := c.schema.Kind(kind); kind == "" || c.schema == nil || k != nil && k.Name == kind {
		return kind
	}
	for _, k := range c.schema.Kinds() {
		if strings.EqualFold(k.Name, kind) && c.schema.CheckKind(kind) != nil {
			return k.Name
		}
	}
	return kind
}

func (c *converter) isTemplate(n *parse.Node) bool {
	if n.Kind == parse.Null {
		return false
	}
	yes, ok := boolWord(n.Text)
	if !ok && n.IsScalar() && (strings.EqualFold(n.Text, "x") || strings.EqualFold(n.Text, "template")) {
		return true
	}
	if !ok {
		c.failf(n, "expected true or false to say whether this is a template, not %s", n.Describe())
	}
	return yes
}

func (c *converter) appendTags(tags []string, n *parse.Node) []string {
	if c.unreal {
		n = gameplayTags(n)
	}
	items := n.Items()
	if n.IsScalar() && n.Kind != parse.Null {
		items = c.splitTags(*n)
	}
	tags = slices.Grow(tags, len(items))
	for i := range items {
		item := &items[i]
		switch {
		case n.Kind == parse.List && n.Text == acrossCells:
			tags = c.appendTags(tags, item)
		case n.Kind != parse.Map:
			if tag := c.partText(item, "a tag"); tag != "" {
				tags = append(tags, tag)
				c.noteWord("tag", tag, item)
			}
		case item.Kind != parse.Bool:
			c.failf(item, "a map gives tags only if its values are true or false, and %q is %s", item.Key, item.Describe())
		case strings.EqualFold(item.Text, "true"):
			tags = append(tags, item.Key)
		}
	}
	return tags
}

func (c *converter) addLabels(n *parse.Node, lang string) {
	add := func(n *parse.Node, lang string) {
		text := c.partText(n, "a label")
		switch i := slices.IndexFunc(c.labels, func(l label) bool { return l.lang == lang }); {
		case n.Kind == parse.Null:
		case i < 0:
			c.labels = append(c.labels, label{lang, text})
		case c.labels[i].text != text:
			c.failf(n, "the label in %s is given twice, as %s and %s: remove one", lang, parse.Quote(c.labels[i].text), parse.Quote(text))
		}
	}
	if n.Kind != parse.Map {
		add(n, cmp.Or(lang, c.opts.lang()))
		return
	}
	items := n.Items()
	for i := range items {
		add(&items[i], items[i].Key)
	}
}

// keep adds a record to the file, with the tags and labels that parts found, and
// with its encoded fields or the error of encoding them.
func (c *converter) keep(rec *Record, named bool, fields string, err error) {
	if rec.fields = fields; err != nil {
		rec.fields = record.NoFields
		c.out.Errors = append(c.out.Errors, Problem{Place: rec.Place(), Item: rec.Name, Message: err.Error()})
	}
	if !named {
		return
	}
	if c.stateExtras(rec); rec.Name == "" {
		rec.Name, rec.keyless = c.contentName(rec), true
	}
	rec.labels = encodeLabels(c.labels)
	if rec.tags, err = commit.EncodeTags(c.tags); err != nil {
		c.errorf(rec.Place(), "item %q: %v", rec.Name, err)
	}
	rec.seal()
	c.add(rec)
}

// contentName names a key-less record. Released registries have these names, so the recipe must stay.
func (c *converter) contentName(rec *Record) string {
	content := fmt.Sprintf("%q %q %q %q %s", rec.Kind, rec.Parent, c.tags, c.labels, onlyIf(rec.fields != record.NoFields, rec.fields)) + rec.stated
	return fmt.Sprintf("%s%016x", cmp.Or(c.opts.Prefix, fspath.Stem(rec.Input.File)+"_"), strhash.Hasher{CaseSensitive: true}.Fingerprint(content))
}
