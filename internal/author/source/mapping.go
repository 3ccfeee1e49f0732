package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A keySurvey counts the values that the records of a document have for one key.
type keySurvey struct {
	values, numbers, bools, texts int
	quoted                        int // texts that would be numbers without their quotes
	first, firstText              parse.Node
	watch                         textWatch
	slips                         Problems
}

// document reads the records of a JSON, YAML, TOML or XML file.
func (r *reader) document(in *Input, text string) error {
	d := &document{in: in, opts: r.opts, text: text}
	err := d.load()
	if r.out.Warnings, r.out.Choices, r.out.Sections = append(r.out.Warnings, d.warnings...), d.choices, d.sections; err != nil {
		return err
	}
	c := &converter{reader: r, schema: r.opts.Schema, cells: in.Format == XML, unreal: r.opts.Dialect == Unreal, notation: notation{declared: r.opts.Decimal}}
	c.place = func(line int32, _ uint16) Place { return Place{File: in.File, Line: int(line)} }
	c.orderAround = c.fieldOrders(d)
	if c.exported = d.header != nil; c.exported {
		if h := r.registryHeader(in.File, d.header); h.schema != nil {
			c.schema = h.schema
		}
	}
	c.filterRecords(d)
	keys := surveyKeys(d)
	if err := r.chooseRoles(d, keys); err != nil {
		return err
	}
	in.locator, c.exact = func() locator { return d }, in.Native
	r.out.Inputs = append(r.out.Inputs, in)
	r.out.records = slices.Grow(r.out.records, len(d.records))
	fields := map[string]any{}
	for i := range d.records {
		if clear(fields); !isGap(d.records[i]) && !d.excluded[i] {
			c.documentRecord(d, i, fields)
		}
	}
	if !in.Native {
		c.warnOfKeys(d, keys)
	}
	d.records, in.locator = nil, d.locator() // they are parsed again if a place is asked for
	return nil
}

func surveyKeys(d *document) map[string]*keySurvey {
	keys := map[string]*keySurvey{}
	for i := range d.records {
		if d.records[i].Kind != parse.Map || d.excluded[i] {
			continue
		}
		for _, n := range d.records[i].Items() {
			s := keys[n.Key]
			if s == nil {
				s = &keySurvey{first: n}
				keys[n.Key], d.in.Fields = s, append(d.in.Fields, n.Key)
			}
			s.values++
			switch n.Kind {
			case parse.Number:
				s.numbers++
			case parse.Bool, parse.Null:
				s.bools++
			case parse.Plain:
				if isTrueOrFalse(n.Text) {
					s.bools++
				}
			case parse.String:
				if s.texts++; s.texts == 1 {
					s.firstText = n
				}
				if s.quoted == s.values-1 && parse.YAMLKind(n.Text) == parse.Number {
					s.quoted++
				}
				if slip := s.watch.see(n.Text); slip != "" && len(s.slips) < warningsPerColumn {
					s.slips = append(s.slips, Problem{Place: d.place(&n), Path: n.Key, Message: slip})
				}
			default:
			}
		}
	}
	return keys
}

func (r *reader) chooseRoles(d *document, keys map[string]*keySurvey) error {
	in, o := d.in, r.opts
	foreign := slices.IndexFunc(in.Fields, func(key string) bool { return !o.isNativeKey(key) })
	place := func(name string) Place { return d.place(&keys[name].first) }
	ignored := map[string]bool{}
	for _, want := range o.Ignore {
		ignored[o.find(in.Fields, want)] = true
	}
	if err := r.misspeltChanges(in, ignored, place); err != nil {
		return err
	}
	shaped := foreign < 0 && d.keyed == (keys["name"] == nil)
	remapping := r.remapping(in.Fields)
	named := len(o.keyFields()) > 0
	in.Native = shaped && !named && !o.Keyless && remapping == "" && len(o.Columns) == 0
	if s := keys["fields"]; shaped && !in.Native && s != nil && s.first.Kind == parse.Map {
		if !named && !o.Keyless {
			return parse.Errorf(d.place(&d.records[0]), "the records are native, and taken as they are: leave out %s, or give %s name to make every key a field",
				o.setting(cmp.Or(remapping, "column")), o.setting("key"))
		}
		r.warnf(d.place(&s.first), `the records look native, but "fields" becomes one field of that name: leave out %s to take them as they are`,
			o.setting(cmp.Or(onlyIf(o.Keyless, "keyless"), "key")))
	}
	// A hash is a field like any other unless something else shows the record to be native.
	if hash := keys["hash"]; hash != nil && !strings.HasPrefix(hash.first.Text, "0x") {
		in.Native = false
	}
	if in.Native || len(d.records) == len(d.excluded) {
		ro := *nativeRoles
		ro.Key = onlyIf(!d.keyed, ro.Key)
		ro.Prefix, ro.ListSeparator = o.Prefix, o.ListSeparator
		r.takeChanges(in, &ro, place)
		in.roles, in.Key, in.Native = &ro, ro.Key, true
		return nil
	}
	nested := func(path string) bool {
		return strings.Contains(path, ".") && slices.ContainsFunc(d.records, func(n parse.Node) bool { return descend(n.Items(), path) != nil })
	}
	if (!d.keyed || named) && len(in.Fields) > 0 {
		if err := o.chooseKey(in, d.place(&d.records[0]), nested); err != nil {
			return err
		}
	} else if !o.Keyless && !d.keyed {
		in.Key = "name"
	}
	if s := keys["fields"]; s != nil && s.first.Kind == parse.Map && foreign >= 0 && !named && in.Key == "name" {
		odd := &keys[in.Fields[foreign]].first
		p := parse.Errorf(d.place(odd), `the records have "name" and "fields" as native ones do, but %q is no key of those: move it into "fields", or give %s name to make every key a field`,
			odd.Key, o.setting("key"))
		p.Suggestion = suggest.Nearest(odd.Key, nativeKeys)
		if p.Suggestion != "" || keys["fields"].values > keys[odd.Key].values {
			return p
		}
		r.out.Warnings = append(r.out.Warnings, p)
	}
	renamed, err := r.renameKeys(in.Fields, place)
	if err != nil {
		return err
	}
	in.roles = r.assignRoles(in, outline{names: in.Fields, nested: nested, place: place, renamed: renamed, isFlag: func(name string) bool {
		return keys[name].bools == keys[name].values
	}})
	return nil
}

// remapping returns the first option that gives one of these keys another meaning than it has in a native record, or "".
func (r *reader) remapping(keys []string) (setting string) {
	usual := map[string]string{"parent": "parent", "kind-field": "kind", "template-field": "template", "tags": "tags"}
	for _, named := range r.opts.namedFields() {
		first, _, _ := strings.Cut(named.field, ".")
		switch {
		case findName(keys, first) == "":
		case strings.EqualFold(named.field, usual[named.setting]):
			r.out.Found[named.field] = true
		default:
			setting = cmp.Or(setting, named.setting)
		}
	}
	return setting
}

// descend returns the value with a key, or else at the path that the key spells.
func descend(items []parse.Node, key string) *parse.Node {
	if n := child(items, key); n != nil {
		return n
	}
	if first, rest, ok := strings.Cut(key, "."); ok {
		if n := child(items, first); n != nil && n.Kind == parse.Map {
			return descend(n.Items(), rest)
		}
	}
	return nil
}

func (c *converter) documentRecord(d *document, index int, fields map[string]any) {
	n, in := &d.records[index], d.in
	if c.item = ""; n.Kind != parse.Map {
		c.failf(n, "expected a record with keys and values, not %s", n.Describe())
		return
	}
	rec := Record{Input: in, index: int32(index), line: n.Line}
	if d.keyed && in.Key == "" {
		if rec.Name = strings.TrimSpace(n.Key); rec.Name == "" {
			c.failf(n, "the key is blank: every item needs a name")
			return
		}
	}
	items := n.Items()
	var stands []string // the keys of this record that have a role, in whatever letter case
	named := c.parts(&rec, func(name string) parse.Node {
		found := descend(items, name)
		if found == nil {
			return parse.Node{Kind: parse.Null, Line: n.Line}
		}
		if found.Key != name && strings.EqualFold(found.Key, name) {
			stands = append(stands, found.Key)
		}
		return *found
	})
	typ := c.typeOf(&rec)
	if !in.Native {
		for i := range items {
			if !in.roles.isField(items[i].Key, typ) || slices.Contains(stands, items[i].Key) {
				continue
			}
			item := items[i]
			if name, ok := in.roles.Renamed[item.Key]; ok {
				item.Key = fieldName(name)
			}
			if t := cmp.Or(c.namedType(items[i].Key), c.namedType(item.Key)); t != nil {
				c.strict = true
				c.entry(fields, &item, &schema.Type{Base: schema.Map, Elem: t})
				c.strict = false
			} else {
				c.entry(fields, &item, typ)
			}
		}
	} else if own := child(items, "fields"); own != nil && own.Kind == parse.Map {
		c.entries(fields, own.Items(), typ)
	} else if own != nil && own.Kind != parse.Null {
		c.failf(own, `expected "fields" to be a map of names and values, not %s`, own.Describe())
	}
	for i := 0; in.roles.Changes != nil && i < len(items); i++ {
		if op := in.roles.Changes[items[i].Key]; op != "" {
			c.documentChanges(op, &items[i], typ)
		}
	}
	encoded, err := value.Encode(fields)
	c.keep(&rec, named, encoded, err)
}

// warnOfKeys points out what looks like a slip in records that no schema checks.
func (c *converter) warnOfKeys(d *document, keys map[string]*keySurvey) {
	if c.schema != nil {
		return
	}
	for _, key := range d.in.Fields {
		if !d.in.roles.isField(key, nil) || strings.EqualFold(key, d.in.Key) || c.namedType(key) != nil {
			continue
		}
		s := keys[key]
		c.noteField(d.place(&s.first), key)
		c.item, c.path = "", value.Path{{Key: key, Index: -1}}
		switch text := &s.firstText; {
		case s.texts > 0 && s.numbers >= s.texts:
			s.slips = append(s.slips, c.problem(text, "%s stays text, while other records have a number here", text.Describe()))
		case s.quoted > 0 && s.quoted == s.values:
			s.slips = append(s.slips, c.problem(text, "numbers in quotes, such as %s, stay text: leave out the quotes, or declare the field in a schema", text.Describe()))
		}
		c.out.Warnings = append(c.out.Warnings, s.slips...)
	}
}
