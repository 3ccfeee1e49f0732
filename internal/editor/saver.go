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
	"github.com/itemreg/itemreg/internal/fieldtype"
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
	firm   bool            // insisting would not get past it
	scopes map[string]*assign.Scope
	asked  map[[2]string]float64 // the numbers that are to show in the end, by item and path
}

func newSaver(r *http.Request, tx *itemreg.Tx) (*saver, error) {
	query := r.URL.Query()
	sv := &saver{tx: tx, scopes: map[string]*assign.Scope{}, asked: map[[2]string]float64{}}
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
	return &subject{def, project.Definer(def, stored, sv.origin), sv.origin.On(), sv.tx.Schema().Kind(kind), shown, sv.get}
}

// isSimple reports whether a value is for the record that defines its item, and only plain values make it.
func (sv *saver) isSimple(sub *subject, c column) bool {
	if sv.picked != nil && *sv.picked != sub.definer {
		return false
	}
	parents := sub.def.FinalParents()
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
	return fieldtype.IsKeyed(t) || hasKeyedList(t.Elem, outer) || slices.ContainsFunc(t.Fields, func(f *schema.Field) bool { return hasKeyedList(f.Type, outer) })
}

// layerFor returns where an edit of a value goes. A reset goes to the item's
// last record that sets or changes the value.
func (sv *saver) layerFor(sub *subject, c column, resets bool) string {
	if sv.picked != nil {
		return *sv.picked
	}
	return sub.destination(slices.DeleteFunc(sub.touches(c), func(t touch) bool { return resets && t.inherited }))
}

func placeName(layer string) string { return cmp.Or(layer, "the base files") }

// inTheWay refuses an edit because of a layer, and notes that layer so that the client can offer to save there.
func (sv *saver) inTheWay(sub *subject, layer, format string, args ...any) error {
	if sub.rank(layer) > sub.rank(sv.hider) {
		sv.hider = layer
	}
	return fmt.Errorf(format, args...)
}

// onlyIn is [saver.inTheWay] for an edit that no earlier record can take, however the request insists.
func (sv *saver) onlyIn(sub *subject, layer, format string, args ...any) error {
	sv.firm = true
	return sv.inTheWay(sub, layer, format, args...)
}

// admit refuses an edit in a layer unless it will show as it was typed, or the request insists.
func (sv *saver) admit(sub *subject, c column, layer string) error {
	if sub.rank(layer) < sub.rank(sub.definer) {
		return sv.onlyIn(sub, sub.definer, "the layer %s adds this item, so it is not in %s", sub.definer, placeName(layer))
	}
	touches := sub.touches(c)
	// A plain value hides what layers do to an ancestor, and a factor or an addend does not.
	follows := says(touches, layer, relative.Multiply, relative.Add)
	for _, t := range touches {
		switch {
		case sv.anyway || t.inherited && !follows || sub.rank(t.layer) <= sub.rank(layer):
		case t.op == "":
			return sv.inTheWay(sub, t.layer, "the layer %s gives its own value, which would hide one in %s", t.layer, placeName(layer))
		default:
			return sv.inTheWay(sub, t.layer, "the layer %s changes this by %s, so a value in %s would not show as you typed it", t.layer, changeText(t.op, t.operand), placeName(layer))
		}
	}
	return nil
}

// says reports whether the item's own record in a layer has one of some operations, where "" is a plain value.
func says(touches []touch, layer string, ops ...string) bool {
	return slices.ContainsFunc(touches, func(t touch) bool { return t.layer == layer && !t.inherited && slices.Contains(ops, t.op) })
}

// A hiddenError is a refusal that saving to a later layer would get past.
type hiddenError struct {
	error
	layer string
	firm  bool
}

func (h hiddenError) Unwrap() error { return h.error }

// expect notes the value that an edit asks for. Only numbers are worked out and may come out otherwise.
func (sv *saver) expect(sub *subject, c column, layer string, v any) {
	key := [2]string{sub.def.Name, c.text}
	delete(sv.asked, key)
	// An index may come to mean another entry.
	if n, isNumber := asFloat(v); isNumber && c.header == "" && c.wholeList().text == c.text && (!sv.anyway || !sub.isChangedAfter(c, layer)) {
		sv.asked[key] = n
	}
}

// unmet returns a problem for each number that the transaction does not give as it was asked for.
func (sv *saver) unmet() (problems []itemreg.Problem) {
	if len(sv.asked) == 0 {
		return nil
	}
	next, err := sv.tx.Preview()
	if err != nil {
		return nil // the commit reports it
	}
	for key, want := range sv.asked {
		v, _ := lookup.Any(next, key[0]).Field(key[1])
		if got, isNumber := asFloat(v); isNumber && got != want && !isRounded(want, got) {
			message := fmt.Sprintf("together with the other changes this would show %s, not %s: save it on its own", value.JSON(v), strconv.FormatFloat(want, 'f', -1, 64))
			problems = append(problems, itemreg.Problem{Item: key[0], Path: key[1], Message: message})
		}
	}
	slices.SortFunc(problems, func(a, b itemreg.Problem) int {
		return cmp.Or(cmp.Compare(a.Item, b.Item), cmp.Compare(a.Path, b.Path))
	})
	return problems
}

// isRounded reports whether a number is what a float32 keeps of one that it cannot hold.
func isRounded(want, got float64) bool {
	return float32(got) == float32(want) && float64(float32(want)) != want
}

// refusal returns the error for some problems, with those that a commit would find too.
func (sv *saver) refusal(problems []itemreg.Problem) error {
	if problems == nil {
		problems = sv.unmet()
	}
	if problems == nil {
		return nil
	}
	_, err := sv.tx.Preview()
	if invalid, ok := errors.AsType[*itemreg.InvalidError](err); ok {
		problems = append(problems, invalid.Problems...)
	}
	return hiddenError{&itemreg.InvalidError{Problems: problems}, sv.hider, sv.firm}
}

// target returns the path of a column as package assign takes it.
func (c column) target() value.Path {
	switch c.header {
	case "":
		return append(value.Path{}.WithKey("fields"), c.path...)
	case "label":
		return value.Path{}.WithKey("label").WithKey(c.lang)
	}
	return value.Path{}.WithKey(c.header)
}

// put gives one value its text as for package assign, which is empty to reset it. A relative change stays one.
func (sv *saver) put(name string, c column, text string) error {
	sub := sv.subject(name)
	layer := sv.layerFor(sub, c, text == "")
	if _, err := sv.entryBeneath(sub, c, layer); err != nil {
		return err
	} else if err := sv.admit(sub, c, layer); err != nil {
		return err
	}
	if list := c.wholeList(); list.text != c.text && !fieldtype.IsKeyed(assign.TypeAt(sub.kind, list.path)) && sub.isChangedAfter(list, layer) {
		if err := sv.keepFollowing(sub, list, layer); err != nil {
			return err
		}
		sub = sv.subject(name)
	}
	sv.expect(sub, c, layer, valueOf(text))
	return sv.putIn(sub, c, layer, text)
}

// putIn is [saver.put] in a layer that has been admitted.
func (sv *saver) putIn(sub *subject, c column, layer, text string) error {
	c, err := sv.entryBeneath(sub, c, layer)
	name, a := sub.def.Name, assign.Assignment{Path: c.target(), Text: text}
	switch {
	case err != nil:
	case c.header == "tags" && text == "":
		err = sv.in(layer).Apply(name, []assign.Assignment{a, {Path: a.Path, Op: relative.Remove}, {Path: a.Path, Op: relative.Append}})
	default:
		err = sv.beneathLater(sub, layer, func() error { return sv.in(layer).Show(name, a) })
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
