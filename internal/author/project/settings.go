package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/strhash"
)

// Setting gives the project file's key for a flag of the import command.
func Setting(flag string) string {
	switch flag {
	case "sheet", "type", "column", "change":
		flag += "s"
	case "key-parts", "key-first-of":
		flag = "key"
	}
	return "`" + strings.ReplaceAll(flag, "-", "_") + ":`"
}

func (d *decoder) top(root *parse.Node) {
	p := d.project
	hasher := func() *strhash.Hasher {
		p.hasher = cmp.Or(p.hasher, &strhash.Hasher{})
		return p.hasher
	}
	defaults := source.Options{Setting: Setting}
	var releaseRules []parse.Node
	var sources, translations, tags []parse.Node
	var layers *parse.Node
	p.root, p.language = root, languageOf(root)
	isMap := d.each(root, "the project", keys{
		"sources":        func(n *parse.Node) { sources = entries(n) },
		"translations":   func(n *parse.Node) { translations = entries(n) },
		"tags":           func(n *parse.Node) { tags = entries(n) },
		"defaults":       func(n *parse.Node) { d.each(n, "defaults", d.changeKeys(&defaults, d.notationKeys(&defaults))) },
		"schema":         d.schema,
		"layers":         func(n *parse.Node) { layers = n },
		"targets":        d.targets,
		"release_rules":  func(n *parse.Node) { releaseRules = entries(n) },
		"time_zone":      d.checkZone,
		"migrations":     func(n *parse.Node) { p.migrations = slashed(d.scalar(n.Key, n)) },
		"on_duplicate":   d.onDuplicate(&p.onDuplicate),
		"case_sensitive": func(n *parse.Node) { d.flag(&hasher().CaseSensitive)(n) },
		"max_inherited": func(n *parse.Node) {
			var mib int
			d.count(&mib)(n)
			p.MaxInherited = int64(mib) << 20
		},
		"hash": func(n *parse.Node) {
			var err error
			if hasher().Algorithm, err = strhash.ParseAlgorithm(n.Text); err != nil {
				d.failf(n, "%v", err)
			}
		},
	})
	if isMap && len(sources) == 0 && len(d.problems) == 0 {
		d.failf(root.Descend("sources"), "the project has no sources: list the files of items, as in `sources: [items.csv]`")
	}
	for i := range sources {
		p.Sources = append(p.Sources, d.source(&sources[i], defaults))
	}
	if p.joins = d.joins(translations, tags, defaults); layers != nil {
		d.layers(layers, defaults)
	}
	d.releaseRules(releaseRules)
}

// languageOf returns the `lang` of a project's first source, or "". The schema needs it before the sources are decoded.
func languageOf(root *parse.Node) string {
	tables := []parse.Node{*root.Descend("defaults")}
	if sources := entries(root.Descend("sources")); len(sources) > 0 {
		tables = []parse.Node{sources[0], tables[0]}
	}
	for i := range tables {
		if lang := tables[i].Descend("lang"); lang != &tables[i] && lang.IsScalar() {
			return lang.Text
		}
	}
	return ""
}

func (d *decoder) joins(translations, tags []parse.Node, defaults source.Options) (joins []*join) {
	for i := range translations {
		joins = append(joins, d.translations(&translations[i], defaults))
	}
	for i := range tags {
		joins = append(joins, d.tags(&tags[i], defaults))
	}
	return joins
}

func (d *decoder) onDuplicate(to *source.OnDuplicate) func(*parse.Node) {
	return func(n *parse.Node) { *to = source.OnDuplicate(d.choice(n, "error", "first", "last")) }
}

// checked decodes one option, and reports at its line what is wrong with it taken alone.
func (d *decoder) checked(o *source.Options, decode func(o *source.Options) func(*parse.Node)) func(*parse.Node) {
	return func(n *parse.Node) {
		before, alone := len(d.problems), source.Options{Setting: Setting}
		if decode(&alone)(n); len(d.problems) > before {
			return
		}
		if err := alone.Check(); err != nil {
			d.failf(n, "%v", err)
		} else {
			decode(o)(n)
		}
	}
}

// notationKeys are those that say how a team writes its files, and so can have defaults.
func (d *decoder) notationKeys(o *source.Options) keys {
	type handler = func(*parse.Node)
	return keys{
		"encoding":       d.checked(o, func(o *source.Options) handler { return d.text(&o.Encoding) }),
		"separator":      d.checked(o, func(o *source.Options) handler { return d.text(&o.Separator) }),
		"dialect":        d.checked(o, func(o *source.Options) handler { return d.text(&o.Dialect) }),
		"decimal":        d.checked(o, func(o *source.Options) handler { return d.text(&o.Decimal) }),
		"date_order":     d.checked(o, func(o *source.Options) handler { return d.text((*string)(&o.DateOrder)) }),
		"header_rows":    d.checked(o, func(o *source.Options) handler { return d.count(&o.HeaderRows) }),
		"header_start":   d.count(&o.HeaderStart),
		"list_separator": d.text(&o.ListSeparator),
		"null":           d.texts(&o.Null),
		"lang":           d.text(&o.Lang),
	}
}

// changeKeys adds to some keys those that say how a source writes relative changes, which can have defaults too.
func (d *decoder) changeKeys(o *source.Options, others keys) keys {
	others["changes"] = d.checked(o, func(o *source.Options) func(*parse.Node) { return d.textMap(&o.Changes) })
	others["on_unfit"] = func(n *parse.Node) { o.SkipUnfit = d.choice(n, "error", "skip") == "skip" }
	return others
}

// table decodes what all tables have, and the keys of one sort of table. A
// pattern alone stands for a table with no other keys.
func (d *decoder) table(n *parse.Node, what string, t *table, own keys) {
	t.at, t.number = d.place(n), d.tables
	d.tables++
	if n.IsScalar() {
		if t.patterns = d.patterns(n); n.Kind == parse.Null && n.Text == "" {
			d.failf(n, "this entry is empty: name its files, or remove the -")
		}
		return
	}
	o := &t.Options
	// A message about a data file that blames a key also says where that key stands.
	places := map[string]source.Place{}
	for _, item := range n.Items() {
		places[Setting(item.Key)] = d.place(&item)
	}
	o.Setting = func(flag string) string {
		if at, given := places[Setting(flag)]; given {
			return Setting(flag) + " at " + at.String()
		}
		return Setting(flag)
	}
	known := d.notationKeys(o)
	maps.Copy(known, keys{
		"files":   func(n *parse.Node) { t.patterns = d.patterns(n) },
		"exclude": func(n *parse.Node) { t.exclude = d.patterns(n) },
		"sheets":  d.texts(&o.Sheets),
		"at":      d.text(&o.At),
		"format": func(n *parse.Node) {
			var err error
			if o.Format, err = source.ParseFormat(n.Text); err != nil {
				d.failf(n, "%v", err)
			}
		},
	})
	maps.Copy(known, own)
	before := len(d.problems)
	if d.each(n, what, known) && len(t.patterns) == 0 && len(d.problems) == before {
		d.failf(n, "%s needs `files:`, such as `files: items/*.csv`", what)
	}
}

func (d *decoder) patterns(n *parse.Node) (patterns []pattern) {
	before := len(d.problems)
	for _, item := range entries(n) {
		p, err := newPattern(d.scalar("files", &item), d.place(&item))
		if err == nil {
			patterns = append(patterns, p)
		} else if len(d.problems) == before {
			d.failf(&item, "%v", err)
		}
	}
	return patterns
}

func (d *decoder) source(n *parse.Node, defaults source.Options) *Source {
	s := &Source{table: table{Options: defaults}}
	o := &s.Options
	o.Schema = d.project.Schema
	d.table(n, "a source", &s.table, d.changeKeys(o, keys{
		"key":            d.key(o),
		"where":          d.checked(o, func(o *source.Options) func(*parse.Node) { return d.text(&o.Where) }),
		"keyless":        d.flag(&o.Keyless),
		"prefix":         d.text(&o.Prefix),
		"label":          d.text(&o.Label),
		"tags":           d.texts(&o.Tags),
		"parent":         d.text(&o.Parent),
		"kind":           d.kind(&o.Kind),
		"kind_field":     d.text(&o.KindField),
		"template_field": d.templateField(o),
		"templates":      d.flag(&o.Templates),
		"ignore":         d.texts(&o.Ignore),
		"types":          d.checked(o, func(o *source.Options) func(*parse.Node) { return d.textMap(&o.Types) }),
		"transpose":      d.flag(&o.Transpose),
		"continues":      d.texts(&o.Continues),
		"columns":        d.columnPatterns(&o.Columns),
		"mode":           d.mode(&s.Mode),
		"ref_by":         d.text(&s.RefBy),
		"on_duplicate":   d.onDuplicate(&s.onDuplicate),
	}))
	if err := o.Check(); err != nil {
		d.failf(n, "%v", err)
	} else if s.Mode != "" && o.Layer == "" {
		d.failf(n.Descend("mode"), "`mode:` is for a source of a layer: move this one under `layers:`")
	}
	return s
}

func (d *decoder) kind(to *string) func(*parse.Node) {
	return func(n *parse.Node) {
		*to = d.scalar(n.Key, n)
		if err := d.project.Schema.CheckKind(*to); err != nil {
			d.failf(n, "%v", err)
		}
	}
}

// join decodes what translation tables and tag tables share.
func (d *decoder) join(n *parse.Node, what string, j *join, defaults source.Options, own keys) {
	j.Options = defaults
	j.Options.Lang, j.Options.Types = "", map[string]string{"*": "string"}
	maps.Copy(own, keys{
		"item":       d.text(&j.Options.Key),
		"kind":       d.kind(&j.kind),
		"on_unknown": func(n *parse.Node) { j.skipUnknown = d.choice(n, "error", "skip") == "skip" },
	})
	d.table(n, what, &j.table, own)
	j.callKey("item")
	j.Options.Keyless = len(j.patterns) > 0 && j.isFlat()
}

// callKey makes messages use the word that this sort of table has for its key.
func (t *table) callKey(word string) {
	setting := t.Options.Setting
	t.Options.Setting = func(flag string) string {
		if flag == "key" {
			flag = word
		}
		return setting(flag)
	}
}

func (d *decoder) translations(n *parse.Node, defaults source.Options) *join {
	j := &join{}
	defaults.Translations = true
	field := func(n *parse.Node, word string) string {
		found := findText(d.project.Schema, "", word)
		if found.path == nil && !isLabelWord(word) {
			d.failf(n, "%s%s", notText("", word), suggest.Hint(found.near))
		} else if word == "label" {
			return ""
		}
		return found.text
	}
	d.join(n, "a translation table", j, defaults, keys{
		"field":        func(n *parse.Node) { j.field = field(n, d.scalar(n.Key, n)) },
		"field_column": d.text(&j.fieldColumn),
		"fuzzy":        func(n *parse.Node) { j.useFuzzy = d.choice(n, "skip", "use") == "use" },
		"text":         d.column(&j.value, defaults),
		"language":     d.column(&j.language, defaults),
		"ignore":       d.texts(&j.Options.Ignore),
		"lang": func(n *parse.Node) {
			if j.lang = d.scalar(n.Key, n); j.lang != langFromFile && !isLanguage(j.lang) {
				d.failf(n, "%s", notLanguage(j.lang))
			}
		},
		"languages": func(n *parse.Node) {
			j.languages = map[string]Slot{}
			for _, item := range entries(n) {
				pairs := item.Items()
				if item.IsScalar() {
					item.Key = item.Text
					pairs = []parse.Node{item}
				}
				for _, pair := range pairs {
					if word, lang := cutLanguage(pair.Text); lang != "" {
						j.languages[pair.Key] = Slot{source.FieldWord(field(&pair, word)), lang}
					} else if j.languages[pair.Key] = (Slot{Lang: pair.Text}); !isLanguage(pair.Text) {
						d.failf(&pair, "%s", notLanguage(pair.Text))
					}
				}
			}
		},
	})
	isPO := slices.ContainsFunc(j.patterns, func(pat pattern) bool { return j.Options.IsPO(pat.text) })
	switch {
	case isPO && (j.languages != nil || j.language.name+j.value.name+j.field+j.fieldColumn+j.Options.Key != ""):
		d.failf(n, "an entry of a PO file names its own item and field, so it takes none of `item:`, `field:`, `field_column:`, `text:`, `language:` and `languages:`")
	case j.field != "" && j.fieldColumn != "":
		d.failf(n, "give either `field_column:`, the column with each row's field, or `field:`, the field of all rows")
	case j.languages != nil && (j.language.name != "" || j.lang != "" || j.value.name != ""):
		d.failf(n, "`languages:` is for a table with a column for each language, and cannot go with `language:`, `lang:` or `text:`")
	case j.language.name != "" && j.lang != "":
		d.failf(n, "give either `language:`, the column with each row's language, or `lang:`, the language of all rows")
	case j.language.name != "" && j.value.name == "":
		d.failf(n, "`language:` needs `text:`, the column with the label")
	case j.value.name != "" && j.language.name == "" && j.lang == "":
		d.failf(n, "`text:` needs `language:`, the column with each row's language, or `lang:`, the language of all rows")
	}
	return j
}

func (d *decoder) tags(n *parse.Node, defaults source.Options) *join {
	j := &join{tags: true, value: column{name: "tag"}}
	d.join(n, "a tag table", j, defaults, keys{"tag": d.column(&j.value, defaults)})
	return j
}

// column decodes a column's name, or a map that also says where its values are looked up.
func (d *decoder) column(c *column, defaults source.Options) func(*parse.Node) {
	return func(n *parse.Node) {
		if n.IsScalar() {
			c.name = d.scalar(n.Key, n)
			return
		}
		defaults.Translations = false
		c.name, c.lookup = "", &lookup{table: table{Options: defaults}}
		o, before := &c.lookup.Options, len(d.problems)
		o.Types = map[string]string{"*": "string"}
		d.table(n, "a lookup", &c.lookup.table, keys{"column": d.text(&c.name), "from": d.text(&o.Key), "to": d.text(&c.lookup.to)})
		if len(d.problems) == before && (c.name == "" || o.Key == "" || c.lookup.to == "") {
			d.failf(n, "a lookup needs `column:`, `from:` and `to:`, as in {column: language_id, files: languages.csv, from: id, to: tag}")
		}
		c.lookup.callKey("from")
		c.name = cmp.Or(c.name, n.Key)
	}
}
