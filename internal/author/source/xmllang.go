package source

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// This file reads the languages of XML's texts.

// An xmlLanguage is what xml:lang says of a text.
type xmlLanguage struct {
	tag string
	own bool // it stands on the text's element, and not on one around it
}

// markLanguages takes xml:lang out of an element and all inside it. Each text that
// it holds for gets the language's place in d.languages, from 1, as its Column.
func (d *document) markLanguages(n *parse.Node, around string) {
	lang, items := xmlLanguage{tag: around}, n.Items()
	if i := slices.IndexFunc(items, func(m parse.Node) bool { return m.Key == parse.XMLLang }); i >= 0 {
		attribute := items[i]
		lang, items = xmlLanguage{attribute.Text, attribute.Text != ""}, slices.Delete(items, i, i+1)
		switch text := child(items, parse.XMLText); {
		case len(items) == 0:
			*n = parse.Node{Kind: parse.Null, Key: n.Key, Line: n.Line}
		case len(items) == 1 && text != nil && text.IsScalar():
			*n, items = parse.Node{Kind: text.Kind, Key: n.Key, Line: n.Line, Text: text.Text}, nil
		case text != nil && child(items, "lang") == nil && !d.hasKey(withItems(n, parse.Map, items)):
			attribute.Key = "lang" // a text with more attributes is a map of them all
			items = append(items, attribute)
			fallthrough
		default:
			*n = withItems(n, parse.Map, items)
		}
	}
	for i := range items {
		d.markLanguages(&items[i], lang.tag)
	}
	if n.IsScalar() && lang.tag != "" {
		if !slices.Contains(d.languages, lang) && len(d.languages) < math.MaxUint16 {
			d.languages = append(d.languages, lang)
		}
		n.Column = uint16(slices.Index(d.languages, lang) + 1)
	}
}

func (d *document) languageOf(n *parse.Node) xmlLanguage {
	if !n.IsScalar() || n.Column == 0 || int(n.Column) > len(d.languages) {
		return xmlLanguage{}
	}
	return d.languages[n.Column-1]
}

// isByLanguage reports whether a member, of type t, of an element with a shape is a text in one or more languages.
func (s *xmlSettler) isByLanguage(element, m *parse.Node, shape *xmlShape, t *schema.Type) bool {
	if shape == s.top {
		name := strings.ToLower(s.opts.NameOf(m.Key))
		isLabel := name == "label" || name == "labels"
		switch {
		case strings.EqualFold(m.Key, s.opts.Label) || isLabel && s.opts.Label == "":
			return true
		case len(s.languages) == 0:
		case HasRole(name) && name != "name" && !isLabel, findName(s.opts.Tags, m.Key) != "",
			!s.opts.Keyless && m.Key == s.opts.keyAmong(keysOf(element.Items())):
			return false
		}
	}
	if !untyped(t) && (t.Format != "" || t.Base != schema.Map && t.Base != schema.Record) {
		return t.Format == schema.Text
	}
	inner := shape.members[m.Key]
	for _, only := range inner.members {
		return len(inner.members) == 1 && only.translated && (only.repeats || isPlural(m.Key, firstKey(m))) && !inner.repeats
	}
	return inner.translated
}

func firstKey(n *parse.Node) string {
	if items := n.Items(); len(items) > 0 {
		return items[0].Key
	}
	return ""
}

// byLanguage makes a map by language of all the elements of one name. A text that says nothing of its language stays as it is.
func (s *xmlSettler) byLanguage(n *parse.Node) parse.Node {
	if n.IsScalar() && s.languageOf(n).tag == "" {
		return *n
	}
	return withItems(n, parse.Map, s.appendTexts(nil, n, ""))
}

// appendTexts appends the texts in some elements, with their languages as keys. lang, if not "", is that of one which names none.
func (s *xmlSettler) appendTexts(texts []parse.Node, n *parse.Node, lang string) []parse.Node {
	for _, e := range occurrences(n) {
		members := e.Items()
		text, named := child(members, parse.XMLText), child(members, "lang")
		switch {
		case s.isBlank(&e) || len(members) == 1 && named != nil:
		case e.IsScalar():
			said := s.languageOf(&e)
			e.Kind, e.Key = parse.String, cmp.Or(onlyIf(said.own, said.tag), lang, said.tag, s.opts.lang())
			texts = append(texts, e)
		case text != nil && named != nil && len(members) == 2 && text.IsScalar():
			texts = append(texts, parse.Node{Kind: parse.String, Key: cmp.Or(named.Text, lang, s.opts.lang()), Text: text.Text, Line: e.Line})
		case text != nil && len(members) == 1:
			texts = s.appendTexts(texts, text, lang)
		case text != nil || named != nil:
			s.errors = append(s.errors, parse.Errorf(s.place(&e), "<%s> is a text, which has no place for %s: keep only its language and the text",
				e.Key, listOf(slices.DeleteFunc(keysOf(members), func(key string) bool { return key == "lang" || key == parse.XMLText }))))
		default: // as in <label><de>Axt</de></label>, or around such texts
			for _, m := range members {
				texts = s.appendTexts(texts, &m, onlyIf(!isPlural(e.Key, m.Key) && m.Kind != parse.List, m.Key))
			}
		}
	}
	return texts
}
