package subset

import (
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// keeps notes that some item has a language, and reports whether the list names it.
func (n *narrower) keeps(lang string) bool {
	have := language.Key(lang)
	n.labelled[have] = true
	return slices.ContainsFunc(n.languages, func(want string) bool { return language.Key(want) == have })
}

// texts returns encoded fields with only the listed languages in those of type text.
// A parent with no kind has the types of its descendants.
func (n *narrower) texts(h strhash.Hash, kind, fields string) string {
	if t := n.from.Schema().Kind(kind).Type(); t.HasTexts() {
		in := value.NewReader(fields)
		fields = string(n.appendTexts(nil, &in, t))
	}
	if kind == "" {
		done := map[string]bool{}
		for child := range n.from.Children(h) {
			if !done[child.Kind()] {
				fields, done[child.Kind()] = n.texts(child.Hash(), child.Kind(), fields), child.Kind() != ""
			}
		}
	}
	return fields
}

func (n *narrower) appendTexts(out []byte, in *value.Reader, t *schema.Type) []byte {
	start, peek := *in, *in
	head := peek.Next()
	switch {
	case !t.HasTexts():
	case head.Type == value.String && t.Format == schema.Text && !n.keeps(language.Default):
		in.Skip()
		return value.AppendMapHead(out, 0)
	case head.Type == value.List && t.Base == schema.List:
		out, *in = value.AppendListHead(out, int(head.N)), peek
		for range head.N {
			out = n.appendTexts(out, in, t.Elem)
		}
		return out
	case head.Type == value.Map:
		if *in = peek; t.Tag != "" && start.SeekKey(t.Tag) {
			tag, _ := start.Value(nil)
			t = t.For(map[string]any{t.Tag: tag})
		}
		return n.appendEntries(out, in, int(head.N), t)
	}
	return append(out, in.Raw()...)
}

func (n *narrower) appendEntries(out []byte, in *value.Reader, count int, t *schema.Type) []byte {
	var entries []byte
	kept := 0
	for range count {
		peek := *in
		name, key, inner := peek.Next().S, in.Raw(), t.Elem
		if f := t.Field(name); f != nil {
			inner = f.Type
		}
		if t.Format == schema.Text && !n.keeps(name) {
			in.Skip()
		} else {
			entries, kept = n.appendTexts(append(entries, key...), in, inner), kept+1
		}
	}
	return append(value.AppendMapHead(out, kept), entries...)
}

// losesRewording reports whether some child words a text in its own way, in a language that
// is left out. Without those words it would inherit the translations of its parent's.
func losesRewording(s *itemreg.Snapshot, languages []string) (loses bool) {
	for it := range s.All() {
		t := s.Schema().Kind(it.Kind()).Type()
		if !t.HasTexts() || it.Parent() == "" {
			continue
		}
		fields := it.Fields()
		for parent := lookup.Any(s, it.Parent()); parent != nil && !loses; parent = lookup.Any(s, parent.Parent()) {
			t.WalkTexts(parent.Fields(), func(inherited schema.Occurrence) {
				isOriginal := func(lang string) bool { return language.Same(lang, inherited.Type.Language()) }
				path, _ := value.ParsePath(inherited.Path()) // it is the text of one
				own, _ := path.Get(fields)
				loses = loses || !slices.ContainsFunc(languages, isOriginal) && commit.Rewords(inherited.Type, inherited.Value, own)
			})
		}
		if loses {
			break
		}
	}
	return loses
}
