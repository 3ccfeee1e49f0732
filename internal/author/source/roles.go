package source

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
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
	key, kind, parent, template string
	tags                        []string
	labels                      []labelField
	// taken has each field with a role, and whether it is also an item's field
	// when the schema declares it, as a numeric id that serves as the key is.
	taken map[string]bool
}

type labelField struct{ name, lang string }

var nativeRoles = &roles{
	key: "name", kind: "kind", parent: "parent", template: "template",
	tags: []string{"tags"}, labels: []labelField{{name: "labels"}},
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

// keyAmong returns the key field, or "".
func (o *Options) keyAmong(names []string) string {
	if o.Key != "" {
		return findName(names, o.Key)
	}
	for _, key := range usualKeys {
		if name := findName(names, key); name != "" {
			return name
		}
	}
	return ""
}

func (o *Options) noKey(at Place, names []string) Problem {
	if o.Key == "" {
		return parse.Errorf(at, "no field is called key, identifier, index, name or id: say with %s which of %s names the items, or use %s",
			o.setting("key"), listOf(names), o.setting("keyless"))
	}
	p := parse.Errorf(at, "there is no key field %q among %s", o.Key, listOf(names))
	p.Suggestion = suggest.Nearest(o.Key, names)
	return p
}

// An outline is what choosing roles needs to know of an input.
type outline struct {
	names  []string
	isFlag func(name string) bool // all its values are true or false
	nested func(path string) bool // some record has a value at a path such as "a.b"
}

// assignRoles gives each role its field. The key is the caller's to choose.
func (r *reader) assignRoles(key string, in outline) *roles {
	o := r.opts
	ro := &roles{key: key, taken: map[string]bool{}}
	named := func(want string) string {
		name := findName(in.names, want)
		if name == "" && in.nested != nil && in.nested(want) {
			name = want
		}
		r.found[want] = r.found[want] || name != ""
		return name
	}
	take := func(name, part string) string {
		if name != "" {
			ro.taken[name] = !strings.EqualFold(name, part)
		}
		return name
	}
	take(key, "name")
	ro.kind, ro.parent = take(named(o.KindField), "kind"), take(named(o.Parent), "parent")
	ro.template = take(named(o.TemplateField), "template")
	if name := take(named(o.Label), "label"); name != "" {
		ro.labels = append(ro.labels, labelField{name, o.lang()})
	}
	for _, want := range o.Tags {
		if name := take(named(want), "tags"); name != "" {
			ro.tags = append(ro.tags, name)
		}
	}
	for _, want := range o.Ignore {
		name := named(want)
		take(name, name)
	}
	for _, name := range in.names {
		if _, taken := ro.taken[name]; !taken && ro.takeByName(name, o, in) {
			ro.taken[name] = false
		}
	}
	return ro
}

func (o *Options) lang() string { return cmp.Or(o.Lang, "en") }

// takeByName gives a field the role that its name says, if any.
func (ro *roles) takeByName(name string, o *Options, in outline) bool {
	word, lang, dotted := strings.Cut(name, ".")
	lower := strings.ToLower(word)
	switch isLabel := lower == "label" || lower == "labels"; {
	case isLabel && dotted && lang != "":
		if word != lower {
			lang = strings.ToLower(lang) // the whole header is in capitals
		}
		ro.labels = append(ro.labels, labelField{name, lang})
	case dotted:
		return false
	case isLabel && o.Label == "":
		ro.labels = append(ro.labels, labelField{name, o.lang()})
	case lower == "tags" || strings.HasPrefix(lower, "tags[") && allDigits(strings.TrimSuffix(lower[len("tags["):], "]")):
		ro.tags = append(ro.tags, name)
	case lower == "kind" && o.KindField == "" && ro.kind == "":
		ro.kind = name
	case lower == "parent" && o.Parent == "" && ro.parent == "":
		ro.parent = name
	case lower == "template" && o.TemplateField == "" && ro.template == "" && in.isFlag(name):
		ro.template = name
	default:
		return false
	}
	return true
}

// isField reports whether the input's field is one of an item of the given type.
func (ro *roles) isField(name string, t *schema.Type) bool {
	ifDeclared, taken := ro.taken[name]
	return !taken || ifDeclared && declaredField(t, name) != nil
}

// pathOf returns a locator's path for a part of an item.
func (ro *roles) pathOf(part string) value.Path {
	var name string
	switch word, lang, _ := strings.Cut(part, "."); word {
	case "name":
		name = ro.key
	case "kind":
		name = ro.kind
	case "parent":
		name = ro.parent
	case "template":
		name = ro.template
	case "tags":
		if len(ro.tags) > 0 {
			name = ro.tags[0]
		}
	case "labels":
		for _, l := range ro.labels {
			if name == "" || l.lang == lang {
				name = l.name
			}
		}
	}
	return value.Path{partStep, {Key: name, Index: -1}}
}

// A getter returns the value of one of a record's fields. A blank cell or an absent key is Null.
type getter func(name string) parse.Node

// parts fills in all of a record but its fields. It reports whether the record is fit to keep.
func (c *converter) parts(rec *Record, get getter) bool {
	o, ro := c.opts, rec.Input.roles
	errs := len(c.set.Errors)
	if ro.key != "" {
		n := get(ro.key)
		if rec.Name = strings.TrimSpace(c.partText(&n, "a name")); rec.Name == "" && len(c.set.Errors) == errs {
			c.failf(&n, "the key %q is blank: every item needs a name", ro.key)
		} else if !c.keyIsText && isShortened(&n) {
			c.failf(&n, "%s %s", parse.Quote(n.Text), shortenedAdvice)
		}
	}
	named := len(c.set.Errors) == errs
	if rec.Name != "" {
		rec.Name = o.Prefix + rec.Name
	}
	c.item = rec.Name
	if rec.Kind = c.kindName(o.Kind); ro.kind != "" {
		n := get(ro.kind)
		kind := c.partText(&n, "a kind")
		if !rec.Input.Native && !c.cells {
			kind = strings.TrimSpace(kind)
		}
		if kind != "" {
			// The commit refuses a kind that the schema does not allow.
			if rec.Kind = c.kindName(kind); c.schema == nil || c.schema.CheckKind(rec.Kind) == nil {
				c.warnOfWord(&c.set.kinds, "kind", rec.Kind, &n)
			}
		}
	}
	if ro.parent != "" {
		n := get(ro.parent)
		if rec.Parent = strings.TrimSpace(c.partText(&n, "a parent's name")); rec.Parent != "" {
			rec.Parent = o.Prefix + rec.Parent
		}
	}
	if rec.Template = o.Templates; ro.template != "" {
		n := get(ro.template)
		rec.Template = c.isTemplate(&n) || o.Templates
	}
	for _, name := range ro.tags {
		n := get(name)
		rec.Tags = c.appendTags(rec.Tags, &n)
	}
	for _, l := range ro.labels {
		n := get(l.name)
		c.addLabels(rec, &n, l.lang)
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
				c.warnOfWord(&c.set.tags, "tag", tag, item)
			}
		case item.Kind != parse.Bool:
			c.failf(item, "a map gives tags only if its values are true or false, and %q is %s", item.Key, item.Describe())
		case strings.EqualFold(item.Text, "true"):
			tags = append(tags, item.Key)
		}
	}
	return tags
}

func (c *converter) addLabels(rec *Record, n *parse.Node, lang string) {
	add := func(n *parse.Node, lang string) {
		text := c.partText(n, "a label")
		if old, ok := rec.Label(lang); ok && old != text && n.Kind != parse.Null {
			c.failf(n, "the label in %s is given twice, as %s and %s: remove one", lang, parse.Quote(old), parse.Quote(text))
		} else if n.Kind != parse.Null {
			rec.SetLabel(lang, text)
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

// keep adds a record with its fields to the set.
func (c *converter) keep(rec *Record, fields map[string]any, named bool) {
	if err := rec.SetFields(fields); err != nil {
		c.set.Errors = append(c.set.Errors, Problem{Place: rec.Place(), Item: rec.Name, Message: err.Error()})
	}
	if !named {
		return
	}
	if rec.Name == "" {
		rec.Name, rec.keyless = c.contentName(rec), true
	}
	rec.Input.Records++
	c.set.Records = append(c.set.Records, *rec)
	if n := len(c.set.Records); c.opts.Progress != nil && n%1024 == 0 {
		c.opts.Progress(rec.Input.File, n)
	}
}

// contentName names a key-less record. Equal records are numbered.
func (c *converter) contentName(rec *Record) string {
	content := fmt.Sprintf("%q %q %q %q %s", rec.Kind, rec.Parent, rec.Tags, rec.labels, rec.fields)
	name := fmt.Sprintf("%s%016x", cmp.Or(c.opts.Prefix, stem(rec.Input.File)+"_"), strhash.Hasher{CaseSensitive: true}.Fingerprint(content))
	if c.keyless[name]++; c.keyless[name] > 1 {
		return fmt.Sprintf("%s_%d", name, c.keyless[name])
	}
	return name
}

func stem(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }
