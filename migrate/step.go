package migrate

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// The steps, by the key that a file gives them.
const (
	opRename    = gate.Rename
	opMerge     = gate.Merge
	opRetire    = gate.Retire
	opFree      = gate.Free
	opUndecided = "undecided"
	opSet       = "set"
	opUnset     = "unset"
	opMove      = "move"
	opConvert   = "convert"
	opAddTag    = "add_tag"
	opRemoveTag = "remove_tag"
	opSchema    = "schema"
)

// A stepForm lists the keys that a step takes beside its own.
type stepForm struct {
	oneOf    []string // exactly one of these is needed
	optional []string
}

var stepForms = map[string]stepForm{
	opRename:    {oneOf: []string{"to"}},
	opMerge:     {oneOf: []string{"into"}},
	opRetire:    {optional: []string{"replacement"}},
	opFree:      {},
	opUndecided: {optional: []string{"candidates"}},
	opSet:       {oneOf: []string{"to", "expr"}, optional: []string{"where", "templates"}},
	opUnset:     {optional: []string{"where"}},
	opMove:      {oneOf: []string{"to"}, optional: []string{"where"}},
	opConvert:   {oneOf: []string{"to", "expr"}, optional: []string{"where"}},
	opAddTag:    {optional: []string{"where", "templates"}},
	opRemoveTag: {optional: []string{"where"}},
	opSchema:    {},
}

// A step is one entry of a migration file.
type step struct {
	op string
	at parse.Place

	names []string // items, or tags
	to    string   // an item, or the type to convert to

	path, dest  value.Path
	value       any
	expr, where string
	templates   bool

	schema *schema.Schema
}

func (s *step) movesNames() bool {
	return s.op == opRename || s.op == opMerge || s.op == opRetire || s.op == opFree
}

// fail puts an error at the step's line.
func (s *step) fail(err error) error { return &stepError{s.at, err} }

// A stepError keeps its cause for [errors.Is], and is [parse.Problems] too.
type stepError struct {
	at  parse.Place
	err error
}

func (e *stepError) Error() string { return e.at.String() + ": " + e.err.Error() }

func (e *stepError) Unwrap() []error {
	return []error{e.err, parse.Problems{parse.Errorf(e.at, "%v", e.err)}}
}

// undecided returns an error for each name whose fate the migrations leave open.
func undecided(list []Migration) error {
	var problems parse.Problems
	for _, m := range list {
		for _, s := range m.steps {
			if s.op == opUndecided {
				problems = append(problems, parse.Errorf(s.at,
					"%q is undecided: replace this step with a rename, a merge or a retire", strings.Join(s.names, ", ")))
			}
		}
	}
	return problems.Err()
}

type stepReader struct {
	file     string
	problems parse.Problems
}

func (r *stepReader) place(n *parse.Node) parse.Place {
	return parse.Place{File: r.file, Line: int(n.Line)}
}

func (r *stepReader) errorf(n *parse.Node, format string, args ...any) {
	r.problems = append(r.problems, parse.Errorf(r.place(n), format, args...))
}

func (r *stepReader) check(n *parse.Node, err error) {
	if err != nil {
		r.problems = append(r.problems, parse.AsProblems(err, r.place(n))...)
	}
}

func readSteps(file, text string) ([]step, error) {
	docs, err := parse.YAML(file, text)
	if err != nil {
		return nil, err
	}
	if len(docs) != 1 || docs[0].Kind != parse.Map {
		return nil, errors.New(`a migration is one YAML map with a list under "steps:"; write "steps: []" to raise only the version`)
	}
	r := stepReader{file: file}
	var steps []step
	found := false
	for _, n := range docs[0].Items() {
		switch {
		case n.Key == "description":
		case n.Key != "steps":
			r.errorf(&n, "unknown key %q: a migration has steps and a description%s", n.Key,
				suggest.Hint(suggest.Nearest(n.Key, []string{"steps", "description"})))
		case n.Kind != parse.List:
			r.errorf(&n, `steps must be a list, each entry starting with "- ", not %s`, n.Describe())
		default:
			found = true
			for _, entry := range n.Items() {
				steps = append(steps, r.step(&entry))
			}
		}
	}
	if !found && len(r.problems) == 0 {
		r.errorf(&docs[0], `there is no "steps:"; write "steps: []" to raise only the version`)
	}
	return steps, r.problems.Err()
}

func (r *stepReader) step(n *parse.Node) step {
	s := step{at: r.place(n)}
	if n.Kind != parse.Map {
		r.errorf(n, "a step is a map, such as {rename: old_name, to: new_name}, not %s", n.Describe())
		return s
	}
	keys := n.Items()
	if s.op = r.form(n, keys); s.op == "" {
		return s
	}
	for i := range keys {
		switch k := &keys[i]; k.Key {
		case s.op:
			r.subject(&s, k)
		case "to", "into", "replacement":
			r.target(&s, k)
		case "expr":
			s.expr = r.text(k)
		case "where":
			s.where = r.text(k)
		case "templates":
			if s.templates = strings.EqualFold(k.Text, "true"); k.Kind != parse.Bool {
				r.errorf(k, "templates must be true or false, not %s", k.Describe())
			}
		}
	}
	return s
}

// form returns which step the keys make, or "" if they make none.
func (r *stepReader) form(n *parse.Node, keys []parse.Node) string {
	ops := slices.Sorted(maps.Keys(stepForms))
	var op, nearest string
	for _, k := range keys {
		switch _, isOp := stepForms[k.Key]; {
		case isOp && op != "":
			r.errorf(&k, `%s and %s are in one step: start each with "- "`, op, k.Key)
			return ""
		case isOp:
			op = k.Key
		case nearest == "":
			nearest = suggest.Nearest(k.Key, ops)
		}
	}
	if op == "" {
		r.errorf(n, "a step needs one of the keys %s%s", strings.Join(ops, ", "), suggest.Hint(nearest))
		return ""
	}
	form, faults, given := stepForms[op], len(r.problems), 0
	allowed := slices.Concat(form.oneOf, form.optional)
	for _, k := range keys {
		if slices.Contains(form.oneOf, k.Key) {
			given++
		} else if k.Key != op && len(allowed) == 0 {
			r.errorf(&k, "%s takes no other key, so not %q", op, k.Key)
		} else if k.Key != op && !slices.Contains(allowed, k.Key) {
			r.errorf(&k, "%s takes %s, not %q", op, strings.Join(allowed, ", "), k.Key)
		}
	}
	if len(r.problems) == faults && len(form.oneOf) > 0 && given != 1 {
		r.errorf(n, "%s needs one more key, on a line of its own: %s", op, strings.Join(form.oneOf, " or else "))
	}
	if len(r.problems) > faults {
		return ""
	}
	return op
}

// subject reads the value of the step's own key.
func (r *stepReader) subject(s *step, n *parse.Node) {
	switch s.op {
	case opSet, opUnset, opMove, opConvert:
		s.path = r.path(n)
	case opRename:
		s.names = []string{r.name(n)}
	case opSchema:
		s.schema = r.schema(n)
	default:
		entries := []parse.Node{*n}
		if n.Kind == parse.List && len(n.Items()) > 0 {
			entries = n.Items()
		}
		for _, e := range entries {
			if e.Key = n.Key; s.op == opAddTag || s.op == opRemoveTag || s.op == opUndecided {
				s.names = append(s.names, r.text(&e))
			} else {
				s.names = append(s.names, r.name(&e))
			}
		}
	}
}

func (r *stepReader) target(s *step, n *parse.Node) {
	switch s.op {
	case opSet:
		var err error
		s.value, err = n.Value(r.file)
		r.check(n, err)
	case opMove:
		s.dest = r.path(n)
	case opConvert:
		if s.to = r.text(n); s.to != "" && !slices.Contains(convertTypes, s.to) {
			r.errorf(n, "cannot convert to %q: use one of %s, or an expr", s.to, strings.Join(convertTypes, ", "))
		}
	default:
		s.to = r.name(n)
	}
}

func (r *stepReader) text(n *parse.Node) string {
	if !n.IsScalar() || n.Kind == parse.Null || strings.TrimSpace(n.Text) == "" {
		r.errorf(n, "%s needs text, not %s", n.Key, n.Describe())
		return ""
	}
	return n.Text
}

func (r *stepReader) name(n *parse.Node) string {
	name := r.text(n)
	if name != "" {
		r.check(n, strhash.CheckName(name))
	}
	return name
}

func (r *stepReader) path(n *parse.Node) value.Path {
	text := r.text(n)
	if text == "" {
		return nil
	}
	p, err := value.ParsePath(text)
	r.check(n, err)
	return p
}

// schema returns nil for "schema: null", which removes the schema. A key with
// nothing after it is more likely a slip of indentation.
func (r *stepReader) schema(n *parse.Node) *schema.Schema {
	if n.Kind == parse.Null {
		if n.Text == "" {
			r.errorf(n, `schema is empty: indent the whole new schema under it, or write "schema: null" to remove it`)
		}
		return nil
	}
	text, err := n.JSON(r.file)
	if err != nil {
		r.check(n, err)
		return nil
	}
	s, err := schema.Parse(text)
	if faults, ok := errors.AsType[*schema.ParseError](err); ok {
		for _, f := range faults.Problems {
			r.errorf(n.Descend(f.Path...), "%s%s", f.Message, suggest.Hint(f.Suggestion))
		}
		return nil
	}
	r.check(n, err)
	return s
}
