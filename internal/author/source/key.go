package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// KeySeparator stands between the parts of a composite key in a name.
const KeySeparator = "/"

// keyFields returns the fields that the options name as the key, as its parts or as choices for it.
func (o *Options) keyFields() []string {
	if o.Key != "" {
		return []string{o.Key}
	}
	return slices.Concat(o.KeyParts, o.KeyFirstOf)
}

// namesKey reports whether the options call the key, or a part of it, by a heading.
func (o *Options) namesKey(heading string) bool {
	name, _ := cutType(heading)
	return findName(o.keyFields(), name) != ""
}

// keyAmong returns the key field, or the first of several, or "".
func (o *Options) keyAmong(names []string) string {
	wanted := o.keyFields()
	for _, want := range wanted {
		if name := o.find(names, want); name != "" {
			return name
		}
	}
	if len(wanted) > 0 {
		return ""
	}
	single := o.singleKind()
	for _, key := range usualKeys {
		if name := findName(names, key); name != "" && (single == nil || declaredField(single.Type(), name) == nil && findName(o.Ignore, name) == "") {
			return name
		}
	}
	return ""
}

// singleKind returns the kind of the records if it has just one item and the options name no key, else nil.
func (o *Options) singleKind() *schema.Kind {
	if k := o.Schema.Kind(o.Kind); k != nil && k.Single && !o.Templates && len(o.keyFields()) == 0 {
		return k
	}
	return nil
}

// chooseKey says in the input how its records are named. nested, which may be
// nil, reports whether some record has a value at a path such as "a.b".
func (o *Options) chooseKey(in *Input, at Place, nested func(path string) bool) error {
	find := func(want string) string {
		name := o.find(in.Fields, want)
		if name == "" && nested != nil && nested(want) {
			return want
		}
		return name
	}
	for _, want := range o.KeyParts {
		if in.KeyParts = append(in.KeyParts, find(want)); find(want) == "" {
			return missingKeyField(at, want, in.Fields)
		}
		path, _ := o.FieldOf(find(want), nil)
		in.KeyPaths, in.KeyPrefix = append(in.KeyPaths, path), o.Prefix
	}
	for _, want := range o.KeyFirstOf {
		in.KeyChoices, in.Key = append(in.KeyChoices, cmp.Or(find(want), want)), cmp.Or(in.Key, find(want))
	}
	switch {
	case in.KeyParts != nil:
		in.Key = strings.Join(in.KeyParts, KeySeparator)
	case o.Key != "":
		in.Key = find(o.Key)
	case in.KeyChoices == nil && !o.Keyless:
		in.Key, in.Guessed = o.keyAmong(in.Fields), true
	}
	if in.Single = in.Key == "" && o.singleKind() != nil; in.Key == "" && !in.Single && !o.Keyless {
		return o.noKey(at, in.Fields)
	}
	return nil
}

func (o *Options) noKey(at Place, names []string) Problem {
	switch wanted := o.keyFields(); {
	case len(wanted) == 0:
		p := parse.Errorf(at, "no field is called key, identifier, index, name or id: say with %s which of %s names the items, or use %s",
			o.setting("key"), listOf(names), o.setting("keyless"))
		for _, name := range names {
			if meant := suggest.Nearest(name, usualKeys); len(meant) == len(name) && len(name) > len("id") && !strings.EqualFold(meant, name) {
				p.Message += fmt.Sprintf("; %q may be a misspelling of %q", name, meant)
				break
			}
		}
		return p
	case len(o.KeyFirstOf) > 0:
		return parse.Errorf(at, "none of the key fields %s is among %s", listOf(wanted), listOf(names))
	default:
		return missingKeyField(at, wanted[0], names)
	}
}

func missingKeyField(at Place, want string, names []string) Problem {
	p := parse.Errorf(at, "there is no key field %q among %s", want, listOf(names))
	p.Suggestion = suggest.Nearest(want, names)
	return p
}

// key returns the name that a record's key gives it, without the prefix. It is "" for a record that has no key.
func (c *converter) key(in *Input, get getter) string {
	switch key := in.roles.Key; {
	case in.Single:
		return c.opts.singleKind().Name
	case in.KeyParts != nil:
		parts := make([]string, len(in.KeyParts))
		for i, name := range in.KeyParts {
			if len(c.partTypes) == i {
				_, typ := c.opts.FieldOf(name, c.sourceType())
				c.partTypes = append(c.partTypes, typ)
			}
			n := get(name)
			parts[i] = c.keyPart(name, &n, c.partTypes[i])
		}
		return strings.Join(parts, KeySeparator)
	case key != "":
		n := get(key)
		for _, name := range in.KeyChoices {
			if choice := get(name); choice.Kind != parse.Null && (choice.Text != "" || !choice.IsScalar()) {
				return c.keyPart(name, &choice, nil)
			}
		}
		if in.KeyChoices != nil {
			c.failf(&n, "this has none of the key fields %s: every item needs a name", listOf(in.KeyChoices))
			return ""
		}
		return c.keyPart(key, &n, nil)
	}
	return ""
}

func (c *converter) keyPart(field string, n *parse.Node, t *schema.Type) string {
	errs := len(c.out.Errors)
	text := strings.TrimSpace(c.partText(n, "a name"))
	switch {
	case len(c.out.Errors) > errs:
	case text == "":
		c.failf(n, "the key %q is blank: every item needs a name%s", field, c.blankKeyHint)
	case !c.keyIsText && c.cells && lostDigits(n):
		c.failf(n, "%s %s", parse.Quote(n.Text), shortenedAdvice)
	case t != nil:
		return c.keyText(n, t)
	}
	return text
}

// sourceType returns the fields that all the input's records are known to have before one is read, or nil.
func (c *converter) sourceType() *schema.Type {
	if c.opts.Kind != "" && c.opts.KindField == "" {
		return c.schema.Kind(c.opts.Kind).Type()
	}
	if c.shared == nil && c.schema != nil {
		c.shared = agreedFields(c.schema)
	}
	return c.shared
}

// isSingle reports whether the members of a map are the fields of the one item of the source's kind.
func (d *document) isSingle(members []parse.Node) bool {
	single := d.opts.singleKind()
	return single != nil && slices.ContainsFunc(members, func(n parse.Node) bool { return declaredField(single.Type(), d.opts.NameOf(n.Key)) != nil })
}

// KeyFields returns the columns or keys that the names of the input's records come from.
func (in *Input) KeyFields() []string {
	if in.KeyParts == nil && in.KeyChoices == nil && in.Key != "" {
		return []string{in.Key}
	}
	return slices.Concat(in.KeyParts, in.KeyChoices)
}

// withCommentAsKey adds to the error of a table that has no key a column that was skipped for its #, and may be the key.
func (h *header) withCommentAsKey(err error, o *Options) error {
	p := parse.AsProblems(err, Place{})[0]
	for _, col := range h.columns {
		if bare := strings.TrimLeft(col.heading, "# "); col.comment && (o.keyAmong([]string{bare}) != "" || o.namesKey(bare)) {
			p.Message += fmt.Sprintf(". The column %q counts as a comment, unless %s names it with its #", col.heading, o.setting("key"))
			break
		}
	}
	return p
}

func (h *header) keyColumns(in *Input) (cols []int) {
	for _, key := range in.KeyFields() {
		if i := slices.IndexFunc(h.columns, func(col column) bool { return col.name == key }); i >= 0 {
			cols = append(cols, i)
		}
	}
	return cols
}

func (in *Input) isTable() bool { return in.Format == CSV || in.Format == TSV || in.Format == XLSX }

// withTransposeHint adds to the error of a table that has no key column the setting to give if its first column has the names.
func (h *header) withTransposeHint(err error, o *Options) error {
	var first []string
	for row := range h.table.Rows() {
		if first = append(first, row.Cell(0).Text); len(first) == headerSearch {
			break
		}
	}
	p := parse.AsProblems(err, Place{})[0]
	if h.table.Original == nil && o.keyAmong(first[1:]) != "" {
		p.Message += ". If the names run down the first column, give " + o.setting("transpose")
	}
	return p
}
