package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/formula/change"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// The kinds of [Violation].
const (
	broken    = "rule"      // an item breaks a rule
	exceeded  = "limit"     // too many items change
	undecided = "undecided" // a rule cannot be evaluated
)

// A Violation is one way in which a release goes against a [Rule]. Package fleet describes the fields.
type Violation struct {
	Kind     string                     `json:"kind"`
	Item     string                     `json:"item,omitempty"`
	Rule     string                     `json:"rule"`
	RuleName string                     `json:"rule_name,omitempty"`
	RuleAt   string                     `json:"rule_at"`
	Old      map[string]json.RawMessage `json:"old,omitempty"`
	New      map[string]json.RawMessage `json:"new,omitempty"`
	Items    []string                   `json:"items,omitempty"`
	Message  string                     `json:"message"`
}

// String returns the violation as one line.
func (v Violation) String() string { return Break{Item: v.Item, Message: v.Message}.String() }

func (r Rule) violation(kind, format string, args ...any) Violation {
	return Violation{Kind: kind, Rule: r.String(), RuleName: r.Name, RuleAt: r.At, Message: fmt.Sprintf(format, args...)}
}

func (r Rule) unusable(why any) Violation {
	return r.violation(undecided, "%s cannot be evaluated: %v", r.title(), why)
}

var errNoEvaluator = errors.New("there is no evaluator: set Rules to rules.New() in the options")

// Apply returns the violations of the rules between two releases, rule by rule and then by name.
// The warnings tell where a rule had nothing to compare. Rules with a text need the evaluator of
// package rules. Beyond a quick pass over both releases, only the items that differ are decoded.
func (rules Rules) Apply(old, next *itemreg.Snapshot, evaluator schema.Evaluator) (violations []Violation, warnings []string) {
	if len(rules) == 0 {
		return nil, nil
	}
	g := New(old, next)
	a := &applier{pairing: g.pair(), evaluator: evaluator, oldKinds: countKinds(old), nextKinds: countKinds(next)}
	for _, r := range rules {
		switch {
		case r.Withheld:
			a.warnings = append(a.warnings, fmt.Sprintf("the rule at %s is not applied: it did not come with the release, since it may name what that leaves out", r.At))
		case !g.sameHasher && old.Stripped():
			a.violations = append(a.violations, r.unusable("the releases hash names differently, so their items cannot be paired"))
		case !a.findsItsNames(r):
		case r.Text != "":
			a.applyText(r)
		default:
			a.applyLimits(r)
		}
	}
	return a.violations, a.warnings
}

type applier struct {
	*pairing
	evaluator           schema.Evaluator
	oldKinds, nextKinds map[string]int
	violations          []Violation
	warnings            []string
}

// findsItsNames reports a kind or a field that neither release knows, since a rule about it
// could never fail. Where a misspelling is ruled out, as by a closed schema when the project
// loaded, this build only lacks the name, and a warning is enough.
func (a *applier) findsItsNames(r Rule) bool {
	s := a.next.Schema()
	kinds, paths := r.unknown(a.evaluator, a.next, a.old)
	open := false
	for kind := range a.nextKinds {
		open = open || r.covers(kind) && (s.Kind(kind) == nil || s.Kind(kind).Open)
	}
	switch {
	case len(kinds) > 0 && !r.Sound && s.CheckKind(kinds[0]) == nil:
		a.violations = append(a.violations, r.unusable("neither release has "+kindList(kinds)))
		return false
	case len(kinds) > 0 && len(kinds) == len(r.Kinds):
		a.warnings = append(a.warnings, fmt.Sprintf("%s is not applied: neither release has %s", r.title(), kindList(kinds)))
		return false
	case len(paths) > 0 && !r.Sound && open:
		a.violations = append(a.violations, r.unusable(fmt.Sprintf("none of its items has the field %q in either release", paths[0])))
		return false
	case len(paths) > 0:
		a.warnings = append(a.warnings, fmt.Sprintf("%s reads %s, which neither release has", r.title(), strings.Join(paths, ", ")))
	}
	return true
}

// concerns reports whether an item is or was of the rule's kinds, so that it cannot slip out by changing its own.
func (a *applier) concerns(r Rule, it *itemreg.Item) bool {
	return r.covers(it.Kind()) || r.covers(a.earlier[it].Kind())
}

// A program is a rule's text, compiled for items that had one kind and have another or the same.
type program struct {
	change.Rule
	err      error
	newField string // one that the rule reads and the old release does not have at all
}

func (a *applier) compile(compiler change.Compiler, r Rule, oldKind, kind string) (p program) {
	p.Rule, p.err = compiler.CompileChange(r.Text, change.Types{Schema: a.old.Schema(), Kind: oldKind}, change.Types{Schema: a.next.Schema(), Kind: kind})
	for _, read := range p.Reads {
		if !has(a.old, oldKind, read) && has(a.next, kind, read) && !has(a.old, kind, read) {
			p.newField = read.Path
		}
	}
	return p
}

func (a *applier) applyText(r Rule) {
	compiler, ok := a.evaluator.(change.Compiler)
	if !ok {
		a.violations = append(a.violations, r.unusable(errNoEvaluator))
		return
	}
	programs, steps := map[[2]string]program{}, 0
	programFor := func(oldKind, kind string) program {
		p, ok := programs[[2]string{oldKind, kind}]
		if !ok {
			p = a.compile(compiler, r, oldKind, kind)
			programs[[2]string{oldKind, kind}] = p
		}
		return p
	}
	replaced := a.replaced()
	for _, kind := range slices.Sorted(maps.Keys(a.nextKinds)) {
		if !r.covers(kind) {
			continue
		}
		p := programFor(kind, kind)
		steps = max(steps, len(p.Far))
		if replaced[kind] > 0 && (len(p.Reads) == 0 || slices.ContainsFunc(p.Reads, func(read change.Read) bool { return has(a.old, kind, read) })) {
			a.violations = append(a.violations, r.unusable(fmt.Sprintf("of the kind %q, %s with no key changed, and cannot be paired with the old ones: "+
				"give their source a `key:`, or the rule other kinds", kind, counted(replaced[kind], "record"))))
		}
	}
	start, spared := len(a.violations), map[string]int{}
	for _, it := range a.within(steps) {
		if !a.concerns(r, it) {
			continue
		}
		p := programFor(a.earlier[it].Kind(), it.Kind())
		verdict := change.Verdict{Err: p.err}
		if p.err == nil && p.NeedsNames && IsHash(it.Name()) {
			verdict.Err = errors.New("it reads names, and the new release has only hashes")
		} else if p.err == nil {
			verdict = p.Check(a.sides(it))
		}
		switch {
		case verdict.Passed:
		case verdict.Undecided && p.newField != "" && !slices.ContainsFunc(verdict.Values, func(v change.Value) bool { return v.Old != nil && v.New == nil }):
			spared[p.newField]++
		default:
			a.violations = append(a.violations, r.itemViolation(it, verdict))
		}
	}
	slices.SortFunc(a.violations[start:], func(a, b Violation) int { return cmp.Compare(a.Item, b.Item) })
	for _, field := range slices.Sorted(maps.Keys(spared)) {
		a.warnings = append(a.warnings, fmt.Sprintf("%s is not applied to %s: the old release has no field %q", r.title(), counted(spared[field], "item"), field))
	}
}

func (r Rule) itemViolation(it *itemreg.Item, verdict change.Verdict) Violation {
	v := r.violation(broken, "breaks %s", r.title())
	if verdict.Err != nil {
		v = r.unusable(verdict.Err)
	} else if verdict.Undecided {
		v = r.unusable("a value is absent; to allow that, test for nil or use ??")
	}
	v.Item, v.Old, v.New = it.Name(), map[string]json.RawMessage{}, map[string]json.RawMessage{}
	var shown []string
	for _, read := range verdict.Values {
		before, after := show(v.Old, read.Path, read.Old), show(v.New, read.Path, read.New)
		if string(v.Old[read.Path]) == string(v.New[read.Path]) {
			shown = append(shown, read.Path+" is "+after)
		} else {
			shown = append(shown, read.Path+" "+before+" → "+after)
		}
	}
	if len(shown) > 0 {
		v.Message = strings.Join(shown, ", ") + ": " + v.Message
	}
	return v
}

// show adds a value to a violation's, unless it is absent, and returns it for the message.
func show(values map[string]json.RawMessage, path string, v any) string {
	const most = 60
	if v == nil {
		return "(none)"
	}
	text := value.JSON(v)
	if values[path] = json.RawMessage(text); len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}

func (a *applier) applyLimits(r Rule) {
	total, replaced := 0, a.replaced()
	for kind, n := range a.oldKinds {
		if r.covers(kind) {
			total += n
		}
	}
	// A key-less record that was replaced counts once, as changed.
	split := func(items []*itemreg.Item) (plain, stillThere []*itemreg.Item) {
		left := maps.Clone(replaced)
		for _, it := range slices.SortedFunc(slices.Values(items), func(a, b *itemreg.Item) int { return cmp.Compare(a.Hash(), b.Hash()) }) {
			switch kind := it.Kind(); {
			case !r.covers(kind):
			case a.keyless[it] && left[kind] > 0:
				left[kind]--
				stillThere = append(stillThere, it)
			default:
				plain = append(plain, it)
			}
		}
		return plain, stillThere
	}
	removed, _ := split(a.removed)
	added, changed := split(a.added)
	verb := "changed"
	if r.Field != "" {
		verb += " in " + r.Field
		changed = slices.DeleteFunc(changed, func(it *itemreg.Item) bool {
			return !holds(it, fieldRead(r.Field).Path) && !has(a.old, it.Kind(), fieldRead(r.Field))
		})
	}
	for _, it := range a.touched {
		if r.MaxChanged != "" && a.concerns(r, it) && a.differs(it, r.Field) {
			changed = append(changed, it)
		}
	}
	a.count(r, r.MaxChanged, verb, changed, total)
	a.count(r, r.MaxRemoved, "removed", removed, total)
	a.count(r, r.MaxAdded, "added", added, total)
}

func (a *applier) count(r Rule, limit Limit, verb string, items []*itemreg.Item, total int) {
	const examples = 3
	if limit == "" || int64(len(items)) <= limit.of(total) {
		return
	}
	names := make([]string, len(items))
	for i, it := range items {
		names[i] = a.spell(it.Name())
		if IsHash(names[i]) {
			names[i] = it.Name()
		}
	}
	slices.Sort(names)
	some := strings.Join(names[:min(examples, len(names))], ", ")
	if len(names) > examples {
		some += ", …"
	}
	v := r.violation(exceeded, "%s %s, where %s allows %d of %d: %s", counted(len(items), "item"), verb, r.title(), limit.of(total), total, some)
	v.Items = names
	a.violations = append(a.violations, v)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
