package project

import (
	"encoding/json"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/release/subset"
	"github.com/itemreg/itemreg/internal/value"
)

// targetsNote is the key of the note in which a build leaves the project's targets, so
// that a copy of the registry can tell what its clients got after the project has moved on.
const targetsNote = "itemreg.targets"

// A notedTarget is a [Target] without places. Nil keeps all.
type notedTarget struct {
	Kinds  []string    `json:"kinds"`
	Where  string      `json:"where,omitempty"`
	Fields []notedList `json:"fields"`
	ByKind bool        `json:"by_kind,omitempty"`
}

type notedList struct {
	Kind  string   `json:"kind"`
	Paths []string `json:"paths,omitempty"`
	All   bool     `json:"all,omitempty"`
}

func (p *Project) targetsNote() string {
	if len(p.targets) == 0 {
		return ""
	}
	noted := map[string]notedTarget{}
	for _, t := range p.targets {
		n := notedTarget{Kinds: textsOf(t.kinds), ByKind: t.byKind}
		if t.where != nil {
			n.Where = t.where.text
		}
		if t.fields != nil {
			n.Fields = []notedList{}
		}
		for _, list := range t.fields {
			n.Fields = append(n.Fields, notedList{list.kind.text, textsOf(list.paths), list.all})
		}
		noted[t.Name] = n
	}
	text, _ := json.Marshal(noted) // only text and bools
	return string(text)
}

// targetIn returns a target from a note, or nil if the note lacks it.
func targetIn(note, name string) *Target {
	var noted map[string]*notedTarget
	if json.Unmarshal([]byte(note), &noted) != nil || noted[name] == nil {
		return nil
	}
	words := func(texts []string) (list []word) {
		for _, text := range texts {
			list = append(list, word{text: text})
		}
		return list
	}
	n := noted[name]
	t := &Target{Name: name, kinds: words(n.Kinds), byKind: n.ByKind}
	if n.Where != "" {
		t.where = &word{text: n.Where}
	}
	if n.Fields != nil {
		t.fields = []fieldList{}
	}
	for _, list := range n.Fields {
		t.fields = append(t.fields, fieldList{word{text: list.Kind}, words(list.Paths), list.All})
	}
	return t
}

// Shipped returns what the readers of a target got of an old release. That is old itself if it was
// made for a target, and else old cut by the target as its build noted it. Failing that it is cut by
// the target of s, the content of the registry at db, and then isGuess is set.
func Shipped(old, s *itemreg.Snapshot, db, name string) (_ *itemreg.Snapshot, isGuess bool, err error) {
	if old.Note(record.TargetNote) != "" {
		return old, false, nil
	}
	t := targetIn(old.Note(targetsNote), name)
	if isGuess = t == nil; isGuess {
		if t, _, err = targetOf(s, db, name); err != nil {
			return nil, false, err
		}
	}
	only := subset.Target{Lenient: true}
	if t.kinds != nil {
		only.Kinds = slices.DeleteFunc(textsOf(t.kinds), func(kind string) bool { return !hasKind(old, kind) })
	}
	if t.fields != nil {
		only.Fields = func(kind string) *value.Selection { return t.fieldsOf(old.Schema(), kind).selection() }
	}
	if t.where != nil {
		expr, err := t.compile(old.Schema(), old, old.All())
		if err != nil { // it names what only a later release has
			if expr, _, err = formula.CompileOpen(t.where.text, nil); err != nil {
				return nil, false, err
			}
		}
		only.Where = func(it *itemreg.Item) (bool, error) {
			keep, err := expr.Match(formula.Of(it))
			return keep || err != nil, nil
		}
	}
	r, err := only.Of(old)
	if err != nil {
		return nil, false, err
	}
	return r.Snapshot(), isGuess, nil
}

func hasKind(s *itemreg.Snapshot, kind string) bool {
	for range s.ByKind(kind) {
		return true
	}
	k := s.Schema().Kind(kind)
	return k != nil && k.Name == kind
}
