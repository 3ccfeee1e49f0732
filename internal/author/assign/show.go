package assign

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/inherit"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// ErrNotRelative means that no relative change gives the value that is asked for. A plain one may.
var ErrNotRelative = errors.New("the change cannot stay relative")

// Show is [Scope.Apply] for the value that readers are to see. Where the record changes
// that value relatively it goes on doing so, with the shortest factor or addend that gives
// exactly the value, or with other entries to append and remove. If there is none, it
// changes nothing and fails with [ErrNotRelative]. A layer's tags are always a change to those below.
func (s *Scope) Show(name string, a Assignment) error {
	r, err := s.open(name)
	if err != nil {
		return err
	}
	isTags := len(a.Path) == 1 && a.Path[0].Key == "tags"
	if a.Op != "" || r.defines && len(r.said.Relative) == 0 {
		return s.Apply(name, []Assignment{a})
	}
	resolved, field := r.resolve(), a.inFields()
	has := func(path value.Path, ops ...string) bool {
		return slices.ContainsFunc(ops, func(op string) bool { return operand(r.said.Relative, op, path) != nil })
	}
	listEnd := len(field.Path)
	if i := slices.IndexFunc(field.Path, func(step value.Step) bool { return step.Index >= 0 }); i > 0 {
		listEnd = i
	}
	list := field.Path[:listEnd]
	switch {
	case isTags && (!r.defines || has(a.Path, relative.Remove, relative.Append)):
		err = r.showTags(a)
	case isTags:
		return s.Apply(name, []Assignment{a})
	case a.Text != "" && has(r.operandPath(field.Path), relative.Multiply, relative.Add):
		err = r.showNumber(field, resolved)
	case listEnd < len(field.Path) && fieldtype.IsKeyed(typeAt(r.kind, list)):
		return s.Apply(name, []Assignment{a}) // which changes the one entry
	case (a.Text != "" || listEnd < len(field.Path)) && has(list, relative.Remove, relative.Append):
		err = r.showList(field, list, resolved)
	default:
		return s.Apply(name, []Assignment{a})
	}
	if err != nil {
		return err
	}
	return r.put()
}

// wanted returns the item's fields as an assignment would make them, in the spelling of a result.
func (r *record) wanted(a Assignment, resolved map[string]any) (map[string]any, error) {
	fields := value.Clone(resolved).(map[string]any)
	if err := a.applyToFields(fields, resolved, r.kind, r.isTranslation); err != nil {
		return nil, err
	}
	return r.result(commit.Definition{Name: r.item.Name, Kind: r.seen().Kind, Template: r.item.Template, Fields: fields}).Fields, nil
}

// shows reports whether readers would see at a path what want has there.
func (r *record) shows(path value.Path, want map[string]any) bool {
	a, _ := path.Get(want)
	b, _ := path.Get(r.seen().Fields)
	return inherit.Identity(nil, a, schema.ConformOptions{}) == inherit.Identity(nil, b, schema.ConformOptions{})
}

func (r *record) cannot(a Assignment, why string) error {
	if o, found := r.Overruled(r.item.Name, a); found && !o.Relative {
		why = "the layer " + o.Layer + " gives it a value afterwards"
	}
	return fmt.Errorf("%s: %w, since %s", a.Path, ErrNotRelative, why)
}

// amountOf returns a number as it is written, or a duration in nanoseconds, or else nil.
func amountOf(v any) *big.Rat {
	if text, isText := v.(string); isText {
		if length, err := value.ParseDuration(text); err == nil {
			return new(big.Rat).SetInt64(int64(length))
		}
		return nil
	}
	x, _ := new(big.Rat).SetString(value.JSON(v))
	return x
}

// showNumber finds a new addend or, if the record has none, a new factor.
func (r *record) showNumber(a Assignment, resolved map[string]any) error {
	want, err := r.wanted(a, resolved)
	if err != nil || r.shows(a.Path, want) {
		return err
	}
	path, op := r.operandPath(a.Path), relative.Multiply
	if operand(r.said.Relative, relative.Add, path) != nil {
		op = relative.Add
	}
	v, _ := a.Path.Get(want)
	target := amountOf(v)
	if target == nil {
		return r.cannot(a, value.JSON(v)+" is no number or duration")
	}
	_ = r.putOperand(op, path, nil) // removing cannot fail
	before, later := r.upTo(r.said)
	for _, l := range slices.Backward(later) {
		if addend := amountOf(operand(l.Relative, relative.Add, path)); addend != nil {
			target.Sub(target, addend)
		}
		if factor := amountOf(operand(l.Relative, relative.Multiply, path)); factor != nil && factor.Sign() != 0 {
			target.Quo(target, factor)
		}
	}
	start := amountOf(r.valueAt(r.result(before).Fields, path))
	switch {
	case op == relative.Add && start != nil:
		target.Sub(target, start)
	case op == relative.Multiply && (start == nil || start.Sign() == 0):
		return r.cannot(a, "there is no value to multiply, or it is 0")
	case op == relative.Multiply:
		target.Quo(target, start)
	}
	_, isLength := v.(string)
	const mostDigits = 24
	for digits := range mostDigits {
		if err := r.putOperand(op, path, shortened(target, digits, isLength && op == relative.Add)); err != nil || r.shows(a.Path, want) {
			return err
		}
	}
	return r.cannot(a, fmt.Sprintf("no decimal to %s gives exactly %s", map[string]string{relative.Add: "add", relative.Multiply: "multiply by"}[op], value.JSON(v)))
}

// shortened returns an amount with so many digits after the point, or as a duration.
func shortened(x *big.Rat, digits int, isLength bool) any {
	text := x.FloatString(digits)
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && isLength {
		return value.FormatDuration(time.Duration(n))
	} else if err == nil {
		return n
	}
	f, _ := strconv.ParseFloat(text, 64) // one that is too large does not give the value
	return f
}

// valueAt returns the value that the operand at a path changes, or nil.
func (r *record) valueAt(fields map[string]any, path value.Path) any {
	var v any = fields
	for n, step := range path {
		switch in := v.(type) {
		case map[string]any:
			v = in[step.Key]
		case []any:
			t := typeAt(r.kind, path[:n])
			i := slices.IndexFunc(in, func(entry any) bool { return keyText(t, entry) == step.Key })
			if i < 0 {
				return nil
			}
			v = in[i]
		default:
			return nil
		}
	}
	return v
}

// showList finds what to remove from the list at a path, and what to append to it.
func (r *record) showList(a Assignment, path value.Path, resolved map[string]any) error {
	want, err := r.wanted(a, resolved)
	if err != nil || r.shows(path, want) {
		return err
	}
	t, list, under := typeAt(r.kind, path, resolved), listAt(want, path), listAt(r.under().Fields, path)
	var hidden []any // what later layers remove may stay
	_, later := r.upTo(r.said)
	for _, l := range later {
		list = r.lacking(t, list, r.lacking(t, listAt(l.Relative[relative.Append], path), under))
		hidden = append(hidden, listAt(l.Relative[relative.Remove], path)...)
	}
	under = r.lacking(t, under, hidden)
	// As many entries as can stay in their order do, and the others are appended.
	for stay := min(len(list), len(under)); stay >= 0; stay-- {
		gone := r.lacking(t, under, list[:stay])
		kept := r.lacking(t, under, gone)
		if len(kept) != stay {
			continue
		}
		var changed []any
		for i, entry := range kept {
			if fieldtype.IsKeyed(t) && value.JSON(entry) != value.JSON(list[i]) {
				changed = append(changed, list[i])
			}
		}
		for i, entry := range gone {
			gone[i] = keyOf(t, entry)
		}
		err := errors.Join(r.putEntries(relative.Remove, path, gone), r.putEntries(relative.Append, path, append(changed, list[stay:]...)))
		if err != nil || r.shows(path, want) {
			return err
		}
	}
	return r.cannot(a, "removing and appending entries does not give that")
}

// showTags makes the record add and remove what it takes for the item to have just some tags.
func (r *record) showTags(a Assignment) error {
	want, ok := textsOf(unquote(a.Text))
	if !ok {
		return fmt.Errorf("tags: %s is not a list of texts", a.Text)
	}
	seen, below := r.seen().Tags, r.below().Tags
	gone := func(tag string) bool { return slices.Contains(seen, tag) && !slices.Contains(want, tag) }
	isWanted := func(tag any) bool { return slices.Contains(want, textOf(tag)) }
	appended := slices.DeleteFunc(listAt(r.said.Relative[relative.Append], a.Path), func(tag any) bool { return gone(textOf(tag)) })
	removed := slices.DeleteFunc(listAt(r.said.Relative[relative.Remove], a.Path), isWanted)
	r.said.Tags = slices.DeleteFunc(r.said.Tags, gone)
	for _, tag := range below {
		if gone(tag) && !slices.Contains(removed, any(tag)) {
			removed = append(removed, tag)
		}
	}
	appends := operand(r.said.Relative, relative.Append, a.Path) != nil
	for _, tag := range want {
		switch {
		case slices.Contains(seen, tag), slices.Contains(below, tag), slices.Contains(r.said.Tags, tag):
		case appends:
			appended = append(appended, tag)
		default:
			r.said.Tags = append(r.said.Tags, tag)
		}
	}
	if err := errors.Join(r.putEntries(relative.Append, a.Path, appended), r.putEntries(relative.Remove, a.Path, removed)); err != nil {
		return err
	}
	if got := r.seen().Tags; !slices.Equal(slices.Sorted(slices.Values(got)), slices.Compact(slices.Sorted(slices.Values(want)))) {
		o, _ := r.Overruled(r.item.Name, a)
		return fmt.Errorf("tags: a later layer adds or removes some of these: change them in %s", cmp.Or(o.Layer, "that one"))
	}
	return nil
}
