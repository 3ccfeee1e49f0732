package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// A Target is one entry under "targets": the part of a registry that one sort of reader gets.
// Loading checks only its form, since its names depend on the registry: see [Target.Check].
type Target struct {
	Name string

	project *Project
	at      source.Place
	kinds   []word // nil keeps all, as does each of the others
	where   *word
	fields  []fieldList
	byKind  bool // else fields has one list, for all kinds
	langs   []word
}

// A word is a text of the project file, with its place.
type word struct {
	text string
	at   source.Place
}

func textsOf(words []word) (texts []string) {
	for _, w := range words {
		texts = append(texts, w.text)
	}
	return texts
}

// A fieldList names the fields that a kind keeps.
type fieldList struct {
	kind  word
	paths []word
	all   bool
}

// allFields stands in place of a list for every field.
const allFields = "*"

// Targets returns the targets in the order of the file.
func (p *Project) Targets() []*Target { return slices.Clone(p.targets) }

// Target returns the target with a name.
func (p *Project) Target(name string) (*Target, error) {
	var names []string
	for _, t := range p.targets {
		if names = append(names, t.Name); t.Name == name {
			return t, nil
		}
	}
	if names == nil {
		return nil, fmt.Errorf("%s has no targets: declare %q under `targets:`", p.Path, name)
	}
	return nil, fmt.Errorf("%s has no target %q, only %s%s", p.Path, name, strings.Join(names, ", "), suggest.Hint(suggest.Nearest(name, names)))
}

func (d *decoder) targets(n *parse.Node) {
	if n.Kind != parse.Map && len(entries(n)) > 0 {
		d.failf(n, "targets takes names and what each keeps, as in {client: {kinds: [item]}}, not %s", n.Describe())
		return
	}
	for _, item := range n.Items() {
		t := &Target{Name: item.Key, project: d.project, at: d.place(&item)}
		d.each(&item, "a target", keys{
			"kinds":  func(n *parse.Node) { t.kinds = d.someWords(n) },
			"langs":  func(n *parse.Node) { t.langs = d.someWords(n) },
			"where":  func(n *parse.Node) { t.where = d.condition(n) },
			"fields": func(n *parse.Node) { d.targetFields(n, t) },
		})
		d.project.targets = append(d.project.targets, t)
	}
}

// words decodes a list, or one value. A key with no value is a mistake, so that it cannot decide what clients get.
func (d *decoder) words(n *parse.Node) (words []word) {
	list := n.Items()
	if n.Kind != parse.List {
		list = []parse.Node{*n}
	}
	for _, item := range list {
		words = append(words, word{d.scalar(n.Key, &item), d.place(&item)})
	}
	return words
}

func (d *decoder) someWords(n *parse.Node) []word {
	words := d.words(n)
	if len(words) == 0 {
		d.failf(n, "%s is empty: name what to keep, or remove the key to keep all", n.Key)
	}
	return words
}

func (d *decoder) condition(n *parse.Node) *word {
	before := len(d.problems)
	w := &word{d.scalar(n.Key, n), d.place(n)}
	if _, _, err := formula.CompileOpen(w.text, nil); err != nil && len(d.problems) == before {
		d.failf(n, "where: %v", err)
	}
	return w
}

func (d *decoder) targetFields(n *parse.Node, t *Target) {
	lists := []parse.Node{*n}
	if t.byKind = n.Kind == parse.Map; t.byKind {
		lists = n.Items()
	}
	t.fields = []fieldList{}
	for _, item := range lists {
		before := len(d.problems)
		list := fieldList{kind: word{item.Key, d.place(&item)}, paths: d.words(&item)}
		if list.all = len(list.paths) == 1 && list.paths[0].text == allFields; list.all || len(d.problems) > before {
			list.paths = nil
		}
		for _, path := range list.paths {
			if _, err := value.NewSelection([]string{path.text}); err != nil {
				d.problems = append(d.problems, parse.Errorf(path.at, "%v", err))
			}
		}
		t.fields = append(t.fields, list)
	}
}
