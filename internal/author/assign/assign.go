// Package assign changes single values of an item from text of the form
// PATH=VALUE, in the item's own record or in that of a layer.
package assign

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// An Assignment gives one part of an item a new value.
type Assignment struct {
	Path value.Path
	Text string // empty to remove the value
	Op   string // the relative change whose operand Text is, or "" for a plain value
	// More adds the entries to those that the record removes or appends already, where they would else take their place.
	More bool
}

// Parse reads PATH=VALUE, or PATH:OPERATION=VALUE.
func Parse(text string) (Assignment, error) {
	// An = may also stand inside a quoted key.
	for i, c := range text {
		if c != '=' {
			continue
		}
		target, op := text[:i], ""
		if colon := strings.LastIndexByte(target, ':'); colon > 0 && relative.CheckOp(target[colon+1:]) == nil {
			target, op = target[:colon], target[colon+1:]
		}
		if _, err := value.ParsePath(target); err == nil {
			path, err := value.ParseTarget(target)
			return Assignment{Path: path, Text: text[i+1:], Op: op}, err
		}
	}
	return Assignment{}, fmt.Errorf("%q is not PATH=VALUE, as in price=100 or recipe[0].count=3", text)
}

// JoinsTags reports whether it gives tags with a separator that a table's cell takes, and it does not.
func (a Assignment) JoinsTags() bool {
	return a.Op == "" && len(a.Path) == 1 && a.Path[0].Key == "tags" && !json.Valid([]byte(a.Text)) && strings.ContainsAny(a.Text, "|;")
}

// textsOf reads a JSON list of texts, or texts with commas between them.
func textsOf(text string) (texts []string, ok bool) {
	if strings.HasPrefix(text, "[") {
		err := json.Unmarshal([]byte(text), &texts)
		return texts, err == nil
	}
	for piece := range strings.SplitSeq(text, ",") {
		if piece = strings.TrimSpace(piece); piece != "" {
			texts = append(texts, piece)
		}
	}
	return texts, true
}

func (r *record) applyToHeader(a Assignment) (isField bool, err error) {
	def, text := &r.said, unquote(a.Text)
	switch first, single := a.Path[0].Key, len(a.Path) == 1; {
	case a.Op != "" && (single && (first == "kind" || first == "parent") || len(a.Path) <= 2 && (first == "label" || first == "labels")):
		return false, fmt.Errorf("%s takes only a plain value; a field of that name is fields.%[1]s", a.Path)
	case a.Op != "":
		return true, nil
	case single && first == "kind":
		def.Kind = text
	case single && first == "parent":
		names, ok := textsOf(text)
		if _, exists := r.tx.Get(text); exists || text != a.Text && text != "" { // a name may have a comma in it
			names = []string{text}
		} else if !ok {
			return false, fmt.Errorf("parent: %s is not a list of names", text)
		}
		def.SetParents(names)
	case single && first == "name":
		if _, has := def.Fields["name"]; !has {
			return false, fmt.Errorf("use 'itemreg rename' to change the item's name, label.en for its label, or fields.name for a field")
		}
		return true, nil
	case single && first == "tags":
		var ok bool
		if def.Tags, ok = textsOf(text); !ok {
			return false, fmt.Errorf("tags: %s is not a list of texts", text)
		}
		r.unremove(a.Path, nil, value.ListOf(def.Tags)...)
	case single && first == "label", len(a.Path) == 2 && (first == "label" || first == "labels"):
		lang := "en"
		if !single {
			lang = a.Path[1].Key
		}
		for have := range def.Labels {
			if strings.EqualFold(have, lang) {
				lang = have
			}
		}
		if def.Labels[lang] = text; text == "" {
			delete(def.Labels, lang)
		}
	default:
		return true, nil
	}
	return false, nil
}

// unquote returns the text of a JSON string, or else text itself.
func unquote(text string) string {
	if v, err := value.ParseJSON([]byte(text)); err == nil {
		if s, ok := v.(string); ok {
			return s
		}
	}
	return text
}

func (a Assignment) applyToFields(own, resolved map[string]any, kind *schema.Kind, isTranslation func(lang string) bool) error {
	// A list is inherited whole, so a change inside it starts from a copy.
	for n := 1; n < len(a.Path); n++ {
		list, _ := a.Path[:n].Get(resolved)
		if _, says := a.Path[:n].Get(own); !says && isList(list) {
			if err := a.Path[:n].Set(own, list); err != nil {
				return err
			}
		}
	}
	// A text that was given plain is in English, and needs its languages before one can change.
	for n := 1; n <= len(a.Path); n++ {
		v, _ := a.Path[:n].Get(own)
		if plain, isPlain := v.(string); isPlain {
			if t := typeAt(kind, a.Path[:n], own, resolved); t != nil && t.Format == schema.Text {
				_ = a.Path[:n].Set(own, map[string]any{"en": plain}) // the path leads to a value
			}
		}
	}
	if a.Text == "" {
		a.Path.Unset(own)
		outer := a.Path[:len(a.Path)-1]
		v, _ := outer.Get(own)
		texts, isMap := v.(map[string]any)
		if t := typeAt(kind, outer, own, resolved); isMap && len(texts) == 0 && t != nil && t.Format == schema.Text && outer[len(outer)-1].Index < 0 {
			outer.Unset(own) // it has lost its last language
		}
		return nil
	}
	t := typeAt(kind, a.Path, own, resolved)
	if t != nil && t.Format == schema.Text && a.Text != "null" && (a.Text[0] != '{' || !json.Valid([]byte(a.Text))) {
		lang := mainLanguage(t, a.Path, own, resolved)
		if lang != t.Language() && isTranslation(lang) {
			lang = t.Language()
		}
		a.Path, t = a.Path.WithKey(lang), t.Elem
	}
	v, err := a.value(t)
	if err != nil {
		return fmt.Errorf("%s: %w", a.Path, err)
	}
	old, _ := a.Path.Get(own)
	return a.Path.Set(own, keepTranslations(t, old, v))
}

// isTranslation reports whether a language is known to be that of no source.
func (r *record) isTranslation(lang string) bool {
	origin, built := project.Built(r.tx.Base(), "")
	return built && !origin.HasSourceIn(lang)
}

func isList(v any) bool {
	_, ok := v.([]any)
	return ok
}

// mainLanguage returns the language that plain text is in: the only one that the text at a path has, or else that of its type.
func mainLanguage(t *schema.Type, path value.Path, own, resolved map[string]any) string {
	v, says := path.Get(own)
	if !says {
		v, _ = path.Get(resolved)
	}
	if texts, _ := v.(map[string]any); len(texts) == 1 {
		for lang := range texts {
			return lang
		}
	}
	return t.Language()
}

// value reads the text as JSON, or else as a table's cell of type t, which may be nil.
func (a Assignment) value(t *schema.Type) (any, error) {
	switch {
	case t == nil:
	case t.Format == schema.Date || t.Format == schema.DateTime:
		return source.ReadCell(unquote(a.Text), t, "")
	case t.Base == schema.String || t.Base == schema.Enum:
		return unquote(a.Text), nil
	}
	v, err := value.ParseJSON([]byte(a.Text))
	if err == nil {
		return v, nil
	}
	// A slip in a list, a map or a number must not become text unnoticed.
	if strings.ContainsAny(a.Text[:1], "[{") || json.Valid([]byte(a.Text)) {
		return nil, fmt.Errorf(`%w (write JSON, or put text in "quotes")`, err)
	}
	if t != nil && (t.Elem != nil || t.Base == schema.Record) {
		return source.ReadCell(a.Text, t, "")
	}
	return a.Text, nil
}

// TypeAt returns the declared type of the value at a path, or nil.
func TypeAt(kind *schema.Kind, path value.Path) *schema.Type { return typeAt(kind, path) }

// typeAt takes each union on the way as the case that the first of some fields to name one does.
func typeAt(kind *schema.Kind, path value.Path, fields ...map[string]any) *schema.Type {
	if kind == nil {
		return nil
	}
	t := kind.Type()
	for i, step := range path {
		for _, m := range fields {
			if t.Tag != "" && step.Key != t.Tag {
				v, _ := path[:i].Get(m)
				t = t.For(v)
			}
		}
		if t.Elem != nil {
			t = t.Elem
		} else if f := t.Field(step.Key); f != nil {
			t = f.Type
		} else {
			return nil
		}
	}
	return t
}

// checkHeading says what to write in place of a field that the schema would refuse, if that is the heading
// under which the item's source has its key, its label or the like.
func (r *record) checkHeading(a Assignment) error {
	if r.Sources == nil || len(a.Path) != 1 || a.Text == "" {
		return nil
	}
	heading, rec := a.Path[0].Key, r.Sources.Find(r.item.Name)
	if rec == nil {
		return nil
	} else if k := r.Sources.Project.Schema.Kind(cmp.Or(r.said.Kind, r.Sources.KindOf(rec))); k == nil || k.Open || k.Field(heading) != nil {
		return nil
	}
	parts := rec.Input.Parts(r.Sources.SourceOf(rec.Input).Options)
	paths := map[string]string{parts.Kind: "kind", parts.Parent: "parent"}
	for _, name := range parts.Tags {
		paths[name] = "tags"
	}
	for _, label := range parts.Labels {
		paths[label.Name] = "label." + label.Lang
	}
	if heading == rec.Input.Key {
		return fmt.Errorf("%s holds the item's name in %s: use 'itemreg rename' to change that", heading, rec.Input.File)
	} else if path := paths[heading]; path != "" && heading != "" {
		return fmt.Errorf("%s is no field: to change what that heading holds in %s, write %s=VALUE", heading, rec.Input.File, path)
	}
	return nil
}
