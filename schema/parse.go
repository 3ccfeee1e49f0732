package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/value"
)

// A ParseError holds all the problems of a schema's document.
type ParseError struct {
	Problems []ParseProblem
}

// A ParseProblem is one mistake in a schema's document.
type ParseProblem struct {
	Path       []string // keys from the document's top; a list index is in decimal
	Message    string
	Suggestion string // the nearest valid name or value, or ""
}

// Error returns the problems, one a line.
func (e *ParseError) Error() string {
	lines := make([]string, len(e.Problems))
	for i, f := range e.Problems {
		lines[i] = Problem{strings.Join(append([]string{"schema"}, f.Path...), "."), f.Message, f.Suggestion}.String()
	}
	return strings.Join(lines, "\n")
}

// Parse reads a schema from its JSON document. Its error is a [*ParseError].
// Rules are kept as text: an [Evaluator] finds the mistakes in them.
func Parse(json []byte) (*Schema, error) {
	p := parser{declarations: declarations{named: map[string]*Type{}, version: 1}, unions: map[*Type]bool{}}
	var s *Schema
	if !utf8.Valid(json) {
		p.failf(nil, "the document is not UTF-8")
	} else if doc, err := readDocument(json); err != nil {
		p.failf(nil, "the document can't be read as JSON: %v", err)
	} else {
		s = p.schema(doc)
	}
	if len(p.faults) > 0 {
		return nil, &ParseError{p.faults}
	}
	return s, nil
}

// A place is a path in the document.
type place []string

func (at place) in(key string) place { return append(slices.Clip(at), key) }

// A scope says which options a field can have where it stands.
type scope int

const (
	inKind   scope = iota // id and unique
	inRecord              // unique: a record written inside a kind
	repeated              // neither: in a list or a named record
)

type parser struct {
	declarations
	drafts   map[string]*kindDraft
	unions   map[*Type]bool
	defaults []placedField
	faults   []ParseProblem
}

type placedField struct {
	*Field
	at place
}

func (p *parser) fail(at place, err error) {
	var u unknownError
	errors.As(err, &u)
	p.faults = append(p.faults, ParseProblem{at, err.Error(), u.near})
}

func (p *parser) failf(at place, format string, args ...any) {
	p.faults = append(p.faults, ParseProblem{Path: at, Message: fmt.Sprintf(format, args...)})
}

func (p *parser) schema(doc any) *Schema {
	top := p.keyed(nil, doc, "description", "time_zone", "lang", "enums", "records", "unions", "fields", "rules", "indexes", "open", "kinds", "missing")
	s := &Schema{byName: map[string]*Kind{}}
	drafts, names := p.draftKinds(top["kinds"])
	if top["open"] != true {
		p.kinds = names
	}
	// Only a commit needs the zone, so a server can read the schema where no zones are installed.
	zone := p.text(place{"time_zone"}, top["time_zone"])
	p.zone = sync.OnceValues(func() (*time.Location, error) { return value.LoadZone(zone) })
	p.lang = p.text(place{"lang"}, top["lang"])
	s.types = p.namedTypes(top["enums"], top["records"], top["unions"])
	s.base = p.kind(nil, top, &Kind{})
	s.base.siblings = names
	p.indexes(nil, top["indexes"], s.base, &Kind{})
	for _, d := range drafts {
		s.kinds = append(s.kinds, p.declaredKind(s, d))
	}
	if s.version = p.version; p.usesZone {
		s.zone = zone
	}
	if p.usesLang && p.lang != "" && p.lang != language.Default {
		if s.lang = p.lang; !languageTag.MatchString(p.lang) {
			p.failf(place{"lang"}, "lang: %q is not a language: use a tag such as en or pt-BR", p.lang)
		}
	}
	seen := map[string]bool{}
	for _, name := range p.texts(place{"missing"}, top["missing"]) {
		if !seen[name] {
			s.missing, seen[name] = append(s.missing, name), true
		}
	}
	roots := append(s.Types(), s.base.record)
	for _, k := range s.kinds {
		roots = append(roots, k.record)
	}
	markReaches(roots)
	if len(p.faults) == 0 {
		p.checkKeyed()
		p.checkDefaults()
	}
	return s
}

// namedTypes declares every name first, so that records can use each other in any order.
func (p *parser) namedTypes(enums, records, unions any) (types []*Type) {
	declare := func(at place, base Base) *Type {
		t := &Type{Base: base, Name: at[1]}
		switch {
		case !isWord(t.Name):
			p.failf(at, "a type's name is one word, with none of %s", punctuation)
		case slices.Contains(builtins, t.Name) || p.named[t.Name] != nil:
			p.failf(at, "there is already a type named %q: choose another name", t.Name)
		default:
			p.named[t.Name] = t
		}
		types = append(types, t)
		return t
	}
	for _, m := range p.members(place{"enums"}, enums) {
		at := place{"enums", m.key}
		p.enum(at, m.value, declare(at, Enum))
	}
	first, bodies := len(types), p.members(place{"records"}, records)
	for _, m := range bodies {
		declare(place{"records", m.key}, Record)
	}
	unionBodies := p.members(place{"unions"}, unions)
	for _, m := range unionBodies {
		p.unions[declare(place{"unions", m.key}, Record)] = true
	}
	for i, m := range bodies {
		at, t := place{"records", m.key}, types[first+i]
		var f Field
		p.record(at, m.value, t, &f, repeated)
		if t.Description = f.Description; f.Required {
			p.failf(at.in("$required"), "a named record is required where it is used, as in %q", t.Name+" required")
		}
	}
	for i, m := range unionBodies {
		p.union(place{"unions", m.key}, m.value, types[first+len(bodies)+i])
	}
	return types
}

func isOption(key string) bool { return strings.HasPrefix(key, "$") && !strings.HasPrefix(key, "$$") }

// record reads a map of fields into t, and its options into t and f.
func (p *parser) record(at place, node any, t *Type, f *Field, sc scope) {
	var fields []*Field
	for _, m := range p.members(at, node) {
		switch at := at.in(m.key); {
		case !isOption(m.key):
			fields = append(fields, p.field(at, m, sc))
		case m.key == "$description":
			f.Description = p.text(at, m.value)
		case m.key == "$required":
			f.Required = p.flag(at, m.value)
		case m.key == "$open":
			t.Open = p.flag(at, m.value)
		default:
			p.fail(at, unknown("option", m.key, []string{"$description", "$required", "$open"},
				"use $description, $required or $open; a field of this name is written $"+m.key))
		}
	}
	t.setFields(fields)
}

func (p *parser) field(at place, m member, sc scope) *Field {
	f := &Field{Name: strings.TrimPrefix(m.key, "$")}
	text, ok := m.value.(string)
	if !ok {
		f.Type = p.inlineType(at, m.value, f, max(sc, inRecord))
		return f
	}
	s := scanner{text, at, &p.declarations}
	err := s.field(f)
	if err == nil {
		err = checkOptions(f, sc)
	}
	if err != nil {
		p.fail(at, err)
		return &Field{Name: f.Name, Type: &Type{Base: Any}}
	}
	if f.Default != nil {
		p.defaults = append(p.defaults, placedField{f, at})
	}
	f.Unique = f.Unique && !f.ID
	return f
}

// inlineType reads a record written in place, or a list of them.
func (p *parser) inlineType(at place, node any, f *Field, sc scope) *Type {
	switch node := node.(type) {
	case object:
		t := &Type{Base: Record}
		p.record(at, node, t, f, sc)
		return t
	case []any:
		if len(node) == 1 {
			if _, isText := node[0].(string); !isText {
				return &Type{Base: List, Elem: p.inlineType(at.in("0"), node[0], f, repeated)}
			}
		}
		p.failf(at, "a list here holds one map, the fields of its records: write other lists as list<int>, and choices as enum(a, b)")
	default:
		p.failf(at, `expected a type such as "int" or "string required", or a map of fields`)
	}
	return &Type{Base: Any}
}

func checkOptions(f *Field, sc scope) error {
	switch b := f.Type.Base; {
	case f.ID && b != Int && b != Uint:
		return fmt.Errorf("the id is an integer, not %s: mark other keys unique", f.Type)
	case f.ID && sc != inKind:
		return errors.New("the id is a field of the item itself, not of a record in it")
	case f.Unique && (b == List || b == Map || b == Record || b == Any):
		return fmt.Errorf("%s can't be unique: only numbers, strings, bools, enums and references can", f.Type)
	case f.Unique && sc == repeated:
		return errors.New("a field in a list or a named record can't be unique, as an item can hold it many times")
	case f.Formula != "" && sc != inKind:
		return errors.New("only a field of the item itself can be computed, not one of a record in it")
	case f.Formula != "" && f.ID:
		return errors.New("the id can't be computed, since saved games may hold it: remove the default")
	case f.Default != nil && f.Required:
		return errors.New("a field with a default is never absent: remove required or the default")
	case f.Default != nil && (f.ID || f.Unique):
		return errors.New("items would share the default of a field that must differ: remove the default")
	}
	return nil
}

// checkDefaults conforms each default to its type, once all types are complete.
func (p *parser) checkDefaults() {
	for _, d := range p.defaults {
		var full checker
		full.value(d.Type, d.Default)
		for _, pr := range full.problems {
			p.faults = append(p.faults, ParseProblem{d.at, strings.TrimSpace("default "+pr.Path) + ": " + pr.Message, pr.Suggestion})
		}
		if len(full.problems) == 0 {
			bare := checker{ConformOptions: ConformOptions{Partial: true}}
			d.Default = bare.value(d.Type, d.Default)
		}
	}
}

// members returns a map's members. Null, which YAML gives for an empty section, has none.
func (p *parser) members(at place, node any) (list object) {
	obj, ok := node.(object)
	if !ok && node != nil {
		p.failf(at, `expected a map, with one "name: value" for each entry`)
	}
	seen := map[string]bool{}
	for _, m := range obj {
		switch {
		case m.key == "":
			p.failf(at.in(m.key), "a name can't be empty")
		case seen[m.key]:
			p.failf(at.in(m.key), "%q is declared twice: keep one", m.key)
		default:
			list, seen[m.key] = append(list, m), true
		}
	}
	return list
}

// keyed returns a map whose keys must be among valid.
func (p *parser) keyed(at place, node any, valid ...string) map[string]any {
	keys, advice := map[string]any{}, "use "+oneOf(valid)
	if slices.Contains(valid, "fields") {
		advice += `; a field goes under "fields"`
	}
	for _, m := range p.members(at, node) {
		if !slices.Contains(valid, m.key) {
			p.fail(at.in(m.key), unknown("key", m.key, valid, advice))
		}
		keys[m.key] = m.value
	}
	return keys
}

// text returns a scalar as it was written, since YAML turns a value such as 1 into a number.
func (p *parser) text(at place, node any) string {
	switch node := node.(type) {
	case nil:
	case string, json.Number, bool:
		return fmt.Sprint(node)
	default:
		p.failf(at, `expected text: put it in quotes if it holds ": " or starts with a bracket`)
	}
	return ""
}

func (p *parser) texts(at place, node any) (texts []string) {
	list, ok := node.([]any)
	if !ok && node != nil {
		p.failf(at, "expected a list, such as [a, b]")
	}
	for i, v := range list {
		at := at.in(strconv.Itoa(i))
		if v == nil {
			p.failf(at, "the entry is empty: remove it, or put its text in quotes")
		}
		texts = append(texts, p.text(at, v))
	}
	return texts
}

func (p *parser) flag(at place, node any) bool {
	on, ok := node.(bool)
	if !ok && node != nil {
		p.failf(at, "expected true or false")
	}
	return on
}
