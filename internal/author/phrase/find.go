package phrase

import (
	"iter"
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A Phrase is a label or a text field as readers see it, with what it inherits.
type Phrase struct {
	ID
	Owner       *itemreg.Item // the item or template that ID names
	Description string        // of the field
	Plain       bool          // it is not a map of languages, as in a template with no kind

	texts   map[string]string // by language
	shape   string            // the path without its indexes and keys, by which it is known wherever its entry moves
	of      *schema.Type      // of all the owner's fields
	records []said            // the owner's own, and those of layers; none if it has just one and inherits nothing
}

// said is the texts that one record of an item states.
type said struct {
	layer string
	texts map[saidKey][]string
}

type saidKey struct{ shape, lang string }

// In returns the text in just that language, or "", and the language as the phrase spells it.
func (p *Phrase) In(lang string) (text, spelt string) {
	if text, ok := p.texts[lang]; ok {
		return text, lang
	}
	for have, text := range p.texts {
		if len(have) == len(lang) && language.Key(have) == language.Key(lang) {
			return text, have
		}
	}
	return "", lang
}

// Languages returns the languages that the phrase has a text in, sorted.
func (p *Phrase) Languages() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.texts)), func(lang string) bool { return p.texts[lang] == "" })
}

// statedBy returns the last of the owner's records that gives the text in a language, or -1.
func (p *Phrase) statedBy(lang string) int {
	text, _ := p.In(lang)
	if p.records == nil && text != "" {
		return 0
	}
	for i, r := range slices.Backward(p.records) {
		if slices.Contains(r.texts[saidKey{p.shape, language.Key(lang)}], text) {
			return i
		}
	}
	return -1
}

// A Finder finds the phrases of a snapshot. It is for one goroutine.
type Finder struct {
	Snapshot *itemreg.Snapshot
	From     string // the language that is translated from
	// Only, if set, chooses the phrases that Each looks at, of the items that it is given.
	Only func(*Phrase) bool

	ancestors map[ancestor]map[saidText]*Phrase
	found     map[*itemreg.Item]map[string]*Phrase
}

type ancestor struct {
	*itemreg.Item
	of *schema.Type
}

type saidText struct {
	saidKey
	text string
}

// Of returns the phrases of an item: its label first, then its fields as they are declared.
func (f *Finder) Of(it *itemreg.Item) []*Phrase {
	return phrasesOf(it, f.Snapshot.Schema().Kind(it.Kind()).Type())
}

func phrasesOf(it *itemreg.Item, t *schema.Type) (phrases []*Phrase) {
	if labels := it.Labels(); len(labels) > 0 {
		phrases = append(phrases, &Phrase{texts: labels})
	}
	if t.HasTexts() {
		walk(t, it.Fields(), Phrase{}, func(p Phrase) { phrases = append(phrases, &p) })
	}
	if phrases == nil {
		return nil
	}
	var records []said
	if def := it.Definition(); t.HasTexts() || len(def.Layers) > 0 {
		records = recordsOf(commit.Definition(def), t)
	}
	for _, p := range phrases {
		p.Item, p.Owner, p.of, p.records = it.Name(), it, t, records
	}
	return phrases
}

func recordsOf(def commit.Definition, t *schema.Type) (records []said) {
	def.Map(func(layer string, d commit.Definition) commit.Definition {
		r := said{layer, map[saidKey][]string{}}
		add := func(p Phrase) {
			for lang, text := range p.texts {
				if key := (saidKey{p.shape, language.Key(lang)}); text != "" {
					r.texts[key] = append(r.texts[key], text)
				}
			}
		}
		add(Phrase{texts: d.Labels})
		walk(t, d.Fields, Phrase{}, add)
		walk(t, d.Relative[relative.Append], Phrase{}, add)
		records = append(records, r)
		return d
	})
	return records
}

// walk visits the texts in a value, which need not have been conformed to its type. at says where the value stands.
func walk(t *schema.Type, v any, at Phrase, visit func(Phrase)) {
	if !t.HasTexts() || v == nil {
		return
	}
	inner := func(field, shape string) Phrase {
		return Phrase{ID: ID{Field: field}, shape: at.shape + shape, Description: at.Description}
	}
	m, _ := v.(map[string]any)
	switch plain, isPlain := v.(string); {
	case t.Format == schema.Text:
		if at.texts, at.Plain = map[string]string{}, isPlain; isPlain {
			at.texts[language.Default] = plain
		}
		for lang, text := range m {
			at.texts[lang], _ = text.(string)
		}
		visit(at)
	case t.Base == schema.List:
		list, isList := v.([]any)
		if !isList {
			list = []any{v} // one entry to append
		}
		for i, entry := range list {
			walk(t.Elem, entry, inner(value.JoinIndex(at.Field, i), "[]"), visit)
		}
	case t.Base == schema.Map:
		for _, key := range slices.Sorted(maps.Keys(m)) {
			walk(t.Elem, m[key], inner(value.JoinKey(at.Field, key), "[]"), visit)
		}
	default:
		for _, field := range t.For(v).Fields {
			if field.Type.HasTexts() {
				p := inner(value.JoinKey(at.Field, field.Name), "."+field.Name)
				if field.Description != "" {
					p.Description = field.Description
				}
				walk(field.Type, m[field.Name], p, visit)
			}
		}
	}
}

// origin returns the phrase of the nearest ancestor that states what p has in a language, or nil.
func (f *Finder) origin(p *Phrase, lang string) *Phrase {
	text, _ := p.In(lang)
	want := saidText{saidKey{p.shape, language.Key(lang)}, text}
	seen := map[*itemreg.Item]bool{nil: true}
	for next := []*itemreg.Item{p.Owner}; len(next) > 0; {
		it := next[len(next)-1]
		if next = next[:len(next)-1]; seen[it] {
			continue
		}
		if seen[it] = true; it != p.Owner {
			if found := f.stated(ancestor{it, p.of}); found[want.at(p.Field)] != nil {
				return found[want.at(p.Field)]
			} else if found[want] != nil {
				return found[want]
			}
		}
		for _, name := range slices.Backward(it.Parents()) {
			next = append(next, lookup.Any(f.Snapshot, name))
		}
	}
	return nil
}

// at narrows a text to one field, for the entries of a list that say the same.
func (s saidText) at(field string) saidText {
	s.shape = field
	return s
}

// stated returns the phrases of an ancestor by each text that it states itself.
func (f *Finder) stated(a ancestor) map[saidText]*Phrase {
	if found, ok := f.ancestors[a]; ok {
		return found
	}
	found := map[saidText]*Phrase{}
	for _, p := range phrasesOf(a.Item, a.of) {
		for lang, text := range p.texts {
			if key := (saidText{saidKey{p.shape, language.Key(lang)}, text}); p.statedBy(lang) >= 0 {
				found[key], found[key.at(p.Field)] = p, p
			}
		}
	}
	if f.ancestors == nil {
		f.ancestors = map[ancestor]map[saidText]*Phrase{}
	}
	f.ancestors[a] = found
	return found
}

// A Translation is a phrase in one language, with its source.
type Translation struct {
	*Phrase
	Lang, Text   string // Text is "" if it is missing
	From, Source string
	Layer        string // whose record a new text belongs in, or ""

	// under is the source that a parent or an earlier record has beside this text, where the item has its own.
	under string
}

// Translation returns a phrase in a language, at the item or template that a translator has to change for it.
// It reports false if there is nothing to translate: no source, or just a default of the schema.
func (f *Finder) Translation(p *Phrase, lang string) (Translation, bool) {
	t := Translation{Phrase: p, From: f.From}
	t.Source, _ = p.In(f.From)
	if t.Text, t.Lang = p.In(lang); t.Source == "" || language.Key(lang) == language.Key(f.From) {
		return t, false
	}
	source, text := p.statedBy(f.From), p.statedBy(lang)
	if p.records != nil && max(source, text) >= 0 {
		t.Layer = p.records[max(source, text)].layer
	}
	switch {
	case text < 0 && t.Text != "": // it is inherited
		above := f.origin(p, lang)
		if above == nil {
			return t, false
		}
		if t.under, _ = above.In(f.From); t.under == t.Source {
			return f.Translation(above, lang)
		} else if source < 0 {
			return f.fromAbove(t)
		}
	case text < 0 && source < 0:
		return f.fromAbove(t)
	case text >= 0 && text < source:
		for _, r := range p.records[:text+1] {
			if texts := r.texts[saidKey{p.shape, language.Key(f.From)}]; len(texts) == 1 && texts[0] != t.Source {
				t.under = texts[0]
			}
		}
	}
	return t, true
}

// fromAbove moves a translation to the ancestor that states its source.
func (f *Finder) fromAbove(t Translation) (Translation, bool) {
	above := f.origin(t.Phrase, f.From)
	if above == nil {
		return t, false
	}
	return f.Translation(above, t.Lang)
}

// Find returns the phrase with an ID, whose item may have been renamed since, or nil.
func (f *Finder) Find(id ID) *Phrase {
	it := lookup.Any(f.Snapshot, id.Item)
	if it == nil {
		return nil
	}
	return f.ByField(it)[id.Field]
}

// ByField returns the phrases of an item or a template. The caller must not change the map.
func (f *Finder) ByField(it *itemreg.Item) map[string]*Phrase {
	if f.found == nil {
		f.found = map[*itemreg.Item]map[string]*Phrase{}
	}
	if f.found[it] == nil {
		f.found[it] = map[string]*Phrase{}
		for _, t := range f.typesOf(it) {
			for _, p := range phrasesOf(it, t) {
				f.found[it][p.Field] = p
			}
		}
	}
	return f.found[it]
}

// typesOf returns the type of an item's fields and, for a template, those of its descendants, which may declare more.
func (f *Finder) typesOf(it *itemreg.Item) (types []*schema.Type) {
	seen := map[*itemreg.Item]bool{it: true}
	for next := []*itemreg.Item{it}; len(next) > 0; next = next[1:] {
		if t := f.Snapshot.Schema().Kind(next[0].Kind()).Type(); !slices.Contains(types, t) {
			types = append(types, t)
		}
		for child := range f.Snapshot.Children(next[0].Hash()) {
			if !seen[child] && it.IsTemplate() {
				seen[child], next = true, append(next, child)
			}
		}
	}
	return types
}

// Each visits the translations of some items into some languages, or with nil into all that each
// phrase has. One that several items inherit is visited once.
func (f *Finder) Each(items iter.Seq[*itemreg.Item], langs []string, visit func(Translation)) {
	type key struct {
		ID
		lang string
	}
	seen := map[key]bool{}
	for it := range items {
		for _, p := range f.Of(it) {
			wanted := langs
			if f.Only != nil && !f.Only(p) {
				continue
			} else if wanted == nil {
				wanted = p.Languages()
			}
			for _, lang := range wanted {
				t, ok := f.Translation(p, lang)
				if k := (key{t.ID, language.Key(lang)}); ok && !seen[k] {
					if visit(t); t.Field != "" { // labels are not inherited
						seen[k] = true
					}
				}
			}
		}
	}
}

// Languages returns the languages of each of an item's phrases, one after the other.
func (f *Finder) Languages(it *itemreg.Item) []string {
	langs := slices.Collect(maps.Keys(it.Labels()))
	if t := f.Snapshot.Schema().Kind(it.Kind()).Type(); t.HasTexts() {
		walk(t, it.Fields(), Phrase{}, func(p Phrase) { langs = append(langs, p.Languages()...) })
	}
	return langs
}
