package editor

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A saver puts each edited value into the record where it belongs: that of the layer which the
// request picks, or else the one that the value comes from. Of a value that several records
// make, it saves only the parts that were edited, so that no result is written as a plain value.
type saver struct {
	tx     *itemreg.Tx
	origin *project.Origin // nil unless the registry is built
	picked *string         // "" is the project's own files
	anyway bool            // go on where a later layer hides the value
	hider  string          // the last layer that has been in the way
	scopes map[string]*assign.Scope
}

func newSaver(r *http.Request, tx *itemreg.Tx) (*saver, error) {
	query := r.URL.Query()
	sv := &saver{tx: tx, scopes: map[string]*assign.Scope{}}
	sv.origin, _ = project.Built(tx.Base(), "")
	var err error
	if sv.anyway, err = strconv.ParseBool(cmp.Or(query.Get("anyway"), "false")); err != nil {
		return nil, failf(http.StatusBadRequest, "anyway must be true or false")
	}
	if layer := query.Get("layer"); layer != "" && !slices.Contains(sv.origin.On(), layer) {
		return nil, failf(http.StatusConflict, "the layer %q is not on: switch it on, or save to another", layer)
	} else if query.Has("layer") {
		sv.picked = &layer
	}
	return sv, nil
}

func (sv *saver) in(layer string) *assign.Scope {
	if sv.scopes[layer] == nil {
		sv.scopes[layer] = assign.In(sv.tx, layer)
	}
	return sv.scopes[layer]
}

func (sv *saver) get(name string) (commit.Definition, bool) { return commit.Of(sv.tx).Get(name) }

// subject returns an item as the transaction has it by now.
func (sv *saver) subject(name string) *subject {
	def, _ := sv.get(name)
	stored := lookup.Any(sv.tx.Base(), name)
	var result *commit.Definition
	resolve := func() *commit.Definition {
		if result == nil {
			tried, _ := commit.Of(sv.tx).Try(def) // it has been put, so it can be encoded
			result = &tried
		}
		return result
	}
	var kind string
	if stored != nil && def.Kind == stored.Kind() && def.Layers == nil {
		kind = def.Kind
	} else {
		kind = resolve().Kind
	}
	shown := func(path value.Path) (any, bool) { return path.Get(resolve().Fields) }
	return &subject{def, definerOf(def, stored, sv.origin), sv.origin.On(), sv.tx.Schema().Kind(kind), shown, sv.get}
}

// isSimple reports whether a value is for the record that defines its item, and only plain values make it.
func (sv *saver) isSimple(sub *subject, c column) bool {
	if sv.picked != nil && *sv.picked != sub.definer {
		return false
	}
	parents := finalParents(sub.def)
	if c.header == "" && parents != nil && hasKeyedList(assign.TypeAt(sub.kind, c.path[:1]), nil) || c.header == "tags" && len(parents) > 1 {
		return false
	}
	return !slices.ContainsFunc(sub.touches(c), func(t touch) bool { return t.op != "" || sub.rank(t.layer) > sub.rank(sub.definer) })
}

// hasKeyedList reports whether a list that merges by key is in values of a type. outer has the types around it.
func hasKeyedList(t *schema.Type, outer []*schema.Type) bool {
	if t == nil || slices.Contains(outer, t) {
		return false
	}
	outer = append(outer, t)
	return isKeyed(t) || hasKeyedList(t.Elem, outer) || slices.ContainsFunc(t.Fields, func(f *schema.Field) bool { return hasKeyedList(f.Type, outer) })
}

// layerFor returns where an edit of a value goes. A reset is for the item's own last word on it.
func (sv *saver) layerFor(sub *subject, c column, resets bool) string {
	if sv.picked != nil {
		return *sv.picked
	}
	return sub.destination(slices.DeleteFunc(sub.touches(c), func(t touch) bool { return resets && t.inherited }))
}

func placeName(layer string) string { return cmp.Or(layer, "the base files") }

// inTheWay refuses an edit on account of a layer, and notes that as a place to offer in its stead.
func (sv *saver) inTheWay(sub *subject, layer, format string, args ...any) error {
	if sub.rank(layer) > sub.rank(sv.hider) {
		sv.hider = layer
	}
	return fmt.Errorf(format, args...)
}

// admit refuses an edit in a layer unless it will show as it was typed, or the request insists.
func (sv *saver) admit(sub *subject, c column, layer string) error {
	if sub.rank(layer) < sub.rank(sub.definer) {
		return sv.inTheWay(sub, sub.definer, "the layer %s adds this item, so it is not in %s", sub.definer, placeName(layer))
	}
	for _, t := range sub.touches(c) {
		switch {
		case sv.anyway || t.inherited || sub.rank(t.layer) <= sub.rank(layer):
		case t.op == "":
			return sv.inTheWay(sub, t.layer, "the layer %s gives its own value, which would hide one in %s", t.layer, placeName(layer))
		default:
			return sv.inTheWay(sub, t.layer, "the layer %s changes this by %s, so a value in %s would not show as you typed it", t.layer, changeText(t.op, t.operand), placeName(layer))
		}
	}
	return nil
}

// A hiddenError is a refusal that saving to a later layer would get past.
type hiddenError struct {
	error
	layer string
}

func (h hiddenError) Unwrap() error { return h.error }

// refusal returns the error for some problems, with those that a commit would find too.
func (sv *saver) refusal(problems []itemreg.Problem) error {
	if problems == nil {
		return nil
	}
	_, err := sv.tx.Preview()
	if invalid, ok := errors.AsType[*itemreg.InvalidError](err); ok {
		problems = append(problems, invalid.Problems...)
	}
	return hiddenError{&itemreg.InvalidError{Problems: problems}, sv.hider}
}

// upTo returns a definition without the records of the layers after one, and those.
func (sub *subject) upTo(def commit.Definition, layer string) (commit.Definition, []commit.Layer) {
	n := slices.IndexFunc(def.Layers, func(l commit.Layer) bool { return sub.rank(l.Name) > sub.rank(layer) })
	if n < 0 {
		return def, nil
	}
	later := def.Layers[n:]
	def.Layers = def.Layers[:n:n]
	return def, later
}

// liesUnder reports whether a layer after one has a record for the item or an ancestor.
func (sub *subject) liesUnder(layer string) bool {
	return slices.ContainsFunc(sub.lineage(), func(def commit.Definition) bool {
		_, later := sub.upTo(def, layer)
		return later != nil
	})
}

// lineage returns the item, and each that one of its records or of theirs names as a parent.
func (sub *subject) lineage() []commit.Definition {
	line, seen := []commit.Definition{sub.def}, map[string]bool{}
	for i := 0; i < len(line); i++ {
		for _, layer := range records(line[i]) {
			said, _ := line[i].In(layer)
			for _, name := range said.Parents() {
				if parent, exists := sub.find(name); exists && !seen[name] {
					line, seen[name] = append(line, parent), true
				}
			}
		}
	}
	return line
}

// stage returns what an item would come to with the layers after one off.
func (sv *saver) stage(sub *subject, layer string) (commit.Definition, error) {
	engine := commit.Of(sv.tx)
	scratch := commit.Begin(engine.Base(), engine.Options)
	defer scratch.End()
	for _, ancestor := range sub.lineage()[1:] {
		if def, later := sub.upTo(ancestor, layer); later != nil {
			if err := scratch.Put(def); err != nil {
				return def, err
			}
		}
	}
	def, _ := sub.upTo(sub.def, layer)
	return scratch.Try(def)
}

// beneathLater makes a change to an item while it has no records of the layers after one.
func (sv *saver) beneathLater(sub *subject, layer string, change func() error) error {
	def, later := sub.upTo(sub.def, layer)
	if later == nil {
		return change()
	} else if err := sv.tx.Put(itemreg.Definition(def)); err != nil {
		return err
	}
	err := change()
	def, _ = sv.get(def.Name)
	def.Layers = append(def.Layers, later...)
	return cmp.Or(err, sv.tx.Put(itemreg.Definition(def)))
}

// target returns the path of a column as package assign takes it.
func (c column) target() value.Path {
	switch c.header {
	case "":
		return append(below(nil, "fields"), c.path...)
	case "label":
		return below(below(nil, "label"), c.lang)
	}
	return below(nil, c.header)
}

// put gives one value its text as for package assign, which is empty to reset it. A relative change stays one.
func (sv *saver) put(name string, c column, text string) error {
	sub := sv.subject(name)
	layer, a := sv.layerFor(sub, c, text == ""), assign.Assignment{Path: c.target(), Text: text}
	if err := sv.admit(sub, c, layer); err != nil {
		return err
	}
	show := func() error { return sv.in(layer).Show(name, a) }
	var err error
	switch {
	case c.header == "tags" && text == "":
		err = sv.in(layer).Apply(name, []assign.Assignment{a, {Path: a.Path, Op: relative.Remove}, {Path: a.Path, Op: relative.Append}})
	case c.wholeList().text != c.text: // the index counts in the list as it is shown
		err = show()
	default:
		err = sv.beneathLater(sub, layer, show)
	}
	if errors.Is(err, assign.ErrNotRelative) && shapeOf(valueOf(text)) == anyType {
		return fmt.Errorf("%w: type =%s to give a plain value in its place", err, text)
	}
	return err
}

// valueOf returns the value that a text is as JSON, or else the text.
func valueOf(text string) any {
	if v, err := value.ParseJSON([]byte(text)); err == nil {
		return v
	}
	return text
}
