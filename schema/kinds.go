package schema

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/itemreg/itemreg/internal/value"
)

// A kindDraft is a kind's declaration, before its fields are read.
type kindDraft struct {
	name, extends string
	keys          map[string]any
}

// draftKinds reads which kind extends which, since references need to know that.
func (p *parser) draftKinds(node any) (drafts []*kindDraft, names []string) {
	p.drafts, p.heirs = map[string]*kindDraft{}, map[string][]string{}
	for _, m := range p.members(place{"kinds"}, node) {
		at := place{"kinds", m.key}
		d := &kindDraft{name: m.key, keys: p.keyed(at, m.value, "description", "fields", "rules", "open", "extends", "single", "ordered", "saved", "unique", "indexes")}
		d.extends = p.text(at.in("extends"), d.keys["extends"])
		drafts, names, p.drafts[d.name] = append(drafts, d), append(names, d.name), d
	}
	for _, d := range drafts {
		if d.extends != "" && p.drafts[d.extends] == nil {
			p.fail(place{"kinds", d.name, "extends"}, unknown("kind", d.extends, names, ""))
			d.extends = ""
		}
	}
	for _, d := range drafts {
		for above, depth := d.extends, 0; above != ""; above, depth = p.drafts[above].extends, depth+1 {
			if above == d.name || depth == maxDepth {
				p.failf(place{"kinds", d.name, "extends"}, "the kinds extend one another in a circle, or more than %d deep: remove one extends", maxDepth)
				d.extends = ""
				break
			}
			p.heirs[above] = append(p.heirs[above], d.name)
		}
	}
	return drafts, names
}

// declaredKind reads a kind, after the one that it extends.
func (p *parser) declaredKind(s *Schema, d *kindDraft) *Kind {
	if k := s.byName[d.name]; k != nil {
		return k
	}
	at, base := place{"kinds", d.name}, s.base
	if d.extends != "" {
		base = p.declaredKind(s, p.drafts[d.extends])
	}
	k := p.kind(at, d.keys, base)
	k.Name, k.Extends = d.name, d.extends
	k.Single, k.Ordered = p.flag(at.in("single"), d.keys["single"]), p.flag(at.in("ordered"), d.keys["ordered"])
	k.Unsaved = d.keys["saved"] != nil && !p.flag(at.in("saved"), d.keys["saved"])
	k.ownSets = p.uniqueSets(at.in("unique"), d.keys["unique"], k)
	k.sets = slices.Concat(base.sets, k.ownSets)
	p.indexes(at, d.keys["indexes"], k, base)
	if k.Extends != "" || k.Single || k.Ordered || k.Unsaved || k.ownSets != nil {
		p.version = 2
	}
	s.byName[k.Name] = k
	return k
}

// kind reads a kind's fields and rules, which lie over those of base.
func (p *parser) kind(at place, keys map[string]any, base *Kind) *Kind {
	k := &Kind{
		Description: p.text(at.in("description"), keys["description"]),
		Open:        p.flag(at.in("open"), keys["open"]),
		Fields:      slices.Clone(base.Fields),
		ownRules:    p.texts(at.in("rules"), keys["rules"]),
	}
	k.Rules = slices.Concat(base.Rules, k.ownRules)
	at = at.in("fields")
	for _, m := range p.members(at, keys["fields"]) {
		if isOption(m.key) {
			p.failf(at.in(m.key), `a kind's options stand beside "fields", without "$"; a field of this name is written $%s`, m.key)
			continue
		}
		f := p.field(at.in(m.key), m, inKind)
		k.ownFields = append(k.ownFields, f)
		if i := slices.Index(base.Fields, base.Field(f.Name)); i >= 0 {
			k.Fields[i] = f
		} else {
			k.Fields = append(k.Fields, f)
		}
	}
	for _, f := range k.Fields {
		if f.ID && k.ID == "" {
			k.ID = f.Name
		} else if f.ID && len(k.ownFields) > 0 {
			p.failf(at.in(f.Name), "%q is already the id: an item has one, so mark other numberings unique", k.ID)
		}
	}
	k.record = &Type{Base: Record, Open: k.Open}
	k.record.setFields(k.Fields)
	k.unique = uniquePaths(nil, k.record)
	return k
}

func uniquePaths(at value.Path, t *Type) (paths []string) {
	for _, f := range t.Fields {
		here := at.WithKey(f.Name)
		if f.Unique {
			paths = append(paths, here.String())
		} else if f.Type.inline() {
			paths = append(paths, uniquePaths(here, f.Type)...)
		}
	}
	return paths
}

// uniqueSets reads a list of lists of fields. A flat list of fields is one set.
func (p *parser) uniqueSets(at place, node any, k *Kind) (sets [][]string) {
	list, isList := node.([]any)
	if node != nil && (!isList || len(list) > 0 && !slices.ContainsFunc(list, func(v any) bool { _, nested := v.([]any); return nested })) {
		list = []any{node}
	}
	for i, entry := range list {
		at := at.in(strconv.Itoa(i))
		set := p.texts(at, entry)
		if _, isList := entry.([]any); len(set) == 0 && (isList || entry == nil) {
			p.failf(at, "expected the fields whose values must differ together, such as [npc, item]")
		}
		for j, text := range set {
			set[j] = p.uniquePath(at, k.record, text)
		}
		sets = append(sets, set)
	}
	return sets
}

// uniquePath returns the usual spelling of the path to a single value.
func (p *parser) uniquePath(at place, t *Type, text string) string {
	path, err := value.ParsePath(text)
	if err != nil || t.Field(text) != nil {
		path = value.Path{{Key: text, Index: -1}}
	}
	for _, step := range path {
		if t.Field(step.Key) == nil {
			p.fail(at, unknown("field", cmp.Or(step.Key, text), t.fieldNames(), ""))
			return text
		}
		t = t.Field(step.Key).Type
	}
	if err := checkOptions(&Field{Type: t, Unique: true}, inKind); err != nil {
		p.fail(at, err)
	}
	return path.String()
}

func (r renamer) kind(k *Kind) (o object) {
	o.add("description", k.Description)
	o.add("extends", k.Extends)
	o.add("open", k.Open)
	o.add("single", k.Single)
	o.add("ordered", k.Ordered)
	if k.Unsaved {
		o = append(o, member{"saved", false})
	}
	o.add("fields", r.fields(k.ownFields))
	if k.ownSets != nil {
		sets := make([]any, len(k.ownSets))
		for i, set := range k.ownSets {
			sets[i] = set
		}
		o.add("unique", sets)
	}
	o.add("indexes", ownIndexes(k))
	o.add("rules", k.ownRules)
	return o
}
