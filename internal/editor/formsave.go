package editor

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// putForm saves what a client has changed in the form of an item, or creates one.
func (e *Editor) putForm(r *http.Request) (any, error) {
	var body struct {
		Was  form            `json:"was"`
		Now  form            `json:"now"`
		From *sentDefinition `json:"from"` // of which Was is the form, if the new item is a copy
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	return e.replace(r, body.Now.Name, body.From != nil, func(tx *itemreg.Tx, old *itemreg.Item) error {
		sv, err := newSaver(r, tx)
		if err != nil {
			return err
		}
		switch {
		case old == nil && body.From == nil && body.Was.Name != "":
			return failf(http.StatusBadRequest, `a copy needs "from", the definition of %s`, body.Was.Name)
		case old == nil:
			err = sv.create(body.Now.Name, commit.Definition(cmp.Or(body.From, new(sentDefinition)).def))
			sv.picked = nil // each value of a copy is in the record where the original has it
		case body.Was.Name == "":
			return failf(http.StatusBadRequest, `send the form that was changed as "was"`)
		}
		if err != nil {
			return err
		}
		return sv.saveForm(&body.Was, &body.Now)
	})
}

// create adds an item with the records of another, or with none. The first goes to the layer that is picked.
func (sv *saver) create(name string, def commit.Definition) error {
	from := project.Definer(def, lookup.Any(sv.tx.Base(), def.Name), sv.origin)
	if def.Name = name; sv.picked == nil || *sv.picked == from {
		return sv.tx.Put(itemreg.Definition(def))
	}
	said, _ := def.In(from)
	rest := commit.Definition{Name: name, Template: def.Template, Layers: def.Without(from).Layers}
	if on := sv.origin.On(); rest.Layers != nil && slices.Index(on, rest.Layers[0].Name) <= slices.Index(on, *sv.picked) {
		return failf(http.StatusUnprocessableEntity, "the original has records in %s and %s, which cannot both go to %s: save the copy to where the values come from",
			placeName(from), rest.Layers[0].Name, *sv.picked)
	}
	return sv.tx.Put(itemreg.Definition(rest.With(*sv.picked, said, sv.origin.On())))
}

// amend changes the record that defines an item.
func (sv *saver) amend(sub *subject, change func(said *commit.Definition)) error {
	def, _ := sv.get(sub.def.Name)
	said, _ := def.In(sub.definer)
	change(&said)
	return sv.tx.Put(itemreg.Definition(def.With(sub.definer, said, sv.origin.On())))
}

// saveForm reports every value that is refused, and not just the first.
func (sv *saver) saveForm(was, now *form) error {
	name := now.Name
	var problems []itemreg.Problem
	note := func(path string, err error) {
		if err != nil {
			problems = append(problems, itemreg.Problem{Item: name, Path: path, Message: err.Error()})
		}
	}
	// A value that one record gives is stored as it was sent, and any other by what has changed in it.
	save := func(path string, c column, whole func(said *commit.Definition), inParts func() error) {
		if sub := sv.subject(name); whole != nil && sv.isSimple(sub, c) {
			note(path, sv.amend(sub, whole))
		} else {
			note(path, inParts())
		}
	}
	header := func(path string, c column, text string, whole func(said *commit.Definition)) {
		save(path, c, whole, func() error { return sv.put(name, c, text) })
	}
	if was.Template != now.Template {
		note("$template", sv.amend(sv.subject(name), func(said *commit.Definition) { said.Template = now.Template }))
	}
	if was.Kind != now.Kind {
		header("$kind", column{header: "kind"}, quoted(now.Kind), func(said *commit.Definition) { said.Kind = now.Kind })
	}
	if parents := now.parents(); !slices.Equal(was.parents(), parents) {
		text, _ := json.Marshal(parents) // they are texts
		header("$parent", column{header: "parent"}, string(text), func(said *commit.Definition) { said.SetParents(parents) })
	}
	for _, lang := range value.SortedKeys(was.Labels, now.Labels) {
		if label := now.Labels[lang]; label != was.Labels[lang] {
			header("$labels."+lang, column{header: "label", lang: lang}, quoted(label), func(said *commit.Definition) {
				said.Labels = withMember(said.Labels, lang, label, label != "")
			})
		}
	}
	for _, layer := range value.SortedKeys(was.Changes, now.Changes) {
		for _, op := range value.SortedKeys(was.Changes[layer], now.Changes[layer]) {
			for _, path := range value.SortedKeys(was.Changes[layer][op], now.Changes[layer][op]) {
				if text := now.Changes[layer][op][path]; text != was.Changes[layer][op][path] {
					note(commit.OperandPath(op, path), sv.putOperand(name, layer, op, path, text))
				}
			}
		}
	}
	if !slices.Equal(was.Tags, now.Tags) {
		save("$tags", column{header: "tags"}, func(said *commit.Definition) { said.Tags = now.Tags },
			func() error { return sv.retag(name, without(now.Tags, was.Tags), without(was.Tags, now.Tags)) })
	}
	for _, field := range value.SortedKeys(was.Fields, now.Fields) {
		before, after, path := member(was.Fields, field), member(now.Fields, field), value.Path{}.WithKey(field)
		if isSame(before, after) {
			continue
		}
		sub := sv.subject(name)
		whole := func(said *commit.Definition) { said.Fields = withMember(said.Fields, field, after, after != absent{}) }
		t := assign.TypeAt(sub.kind, path)
		if hasSum(sub, path, t, after) {
			whole = nil
		}
		save(path.String(), fieldColumn(path), whole, func() error { return sv.change(name, path, t, before, after) })
	}
	return sv.refusal(problems)
}

func quoted(text string) string {
	if text == "" {
		return ""
	}
	return value.JSON(text)
}

// withMember returns a map, which may be nil, with a key or without it.
func withMember[V any](m map[string]V, key string, v V, has bool) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	if m[key] = v; !has {
		delete(m, key)
	}
	return m
}

// hasSum reports whether a [sum] has been typed anywhere in a value.
func hasSum(sub *subject, path value.Path, t *schema.Type, v any) bool {
	switch v := v.(type) {
	case string:
		if sum.MatchString(v) {
			shown, _ := sub.shown(path)
			return isSum(v, t, shown)
		}
	case []any:
		return fieldtype.IsKeyed(t) && slices.ContainsFunc(v, func(entry any) bool { return hasSum(sub, path, t.Elem, entry) })
	case map[string]any:
		for key, inner := range v {
			if hasSum(sub, path.WithKey(key), fieldtype.Inner(t.For(v), key), inner) {
				return true
			}
		}
	}
	return false
}

// putOperand gives a layer's record a relative change, or with no text takes it out.
func (sv *saver) putOperand(name, layer, op, pathText, text string) error {
	path, err := value.ParsePath(pathText)
	if err = cmp.Or(relative.CheckOp(op), err); err != nil || len(path) == 0 {
		return cmp.Or(err, errors.New("a relative change needs a field"))
	}
	sub, c := sv.subject(name), fieldColumn(path)
	if layer == "" {
		layer = sub.definer
	}
	if t := sub.touches(c); text != "" && len(t) > 0 && t[len(t)-1].op == "" && sub.rank(t[len(t)-1].layer) > sub.rank(layer) {
		if err := sv.admit(sub, c, layer); err != nil {
			return err
		}
	}
	if pathText != "tags" {
		path = c.target()
	}
	return sv.in(layer).Apply(name, []assign.Assignment{{Path: path, Op: op, Text: text}})
}
