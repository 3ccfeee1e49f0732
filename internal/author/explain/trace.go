package explain

import (
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A tracer follows one item's values down from its ancestors.
type tracer struct {
	splitter
	snapshot *itemreg.Snapshot
	item     *itemreg.Item
	kind     *schema.Kind
	sources  *sources
	changes  map[operand][]commit.Step
	lines    map[*itemreg.Item]*line
	serial   int
}

// An operand is what one record has for a top-level field under one operation.
type operand struct{ item, layer, op, field string }

// A line is what an item has from its ancestors, itself and its layers.
type line struct {
	fields, kind trail
	tags         []string
	tagSteps     []Step
	// These are not inherited.
	parents, labels trail
}

func newTracer(s *itemreg.Snapshot, it *itemreg.Item, steps []commit.Step, from *sources) *tracer {
	t := &tracer{
		splitter: newSplitter(s), snapshot: s, item: it, kind: s.Schema().Kind(it.Kind()), sources: from,
		changes: map[operand][]commit.Step{}, lines: map[*itemreg.Item]*line{},
	}
	seen := map[[4]string]bool{} // an ancestor is traced once for each kind that it serves
	for _, step := range steps {
		isPlain := step.Op == commit.Set || step.Op == relative.Append && step.Result == nil && step.Unfit == ""
		if id := [...]string{step.Item, step.Layer, step.Op, step.Path}; !isPlain && !seen[id] {
			top, _, _ := value.CutStep(step.Path, true)
			key := operand{step.Item, step.Layer, step.Op, top.Key}
			seen[id], t.changes[key] = true, append(t.changes[key], step)
		}
	}
	return t
}

// numbered returns a step as one of its own.
func (t *tracer) numbered(s Step) Step {
	t.serial++
	s.serial = t.serial
	return s
}

func (t *tracer) lineOf(it *itemreg.Item) *line {
	if l := t.lines[it]; l != nil {
		return l
	}
	l := new(line)
	t.lines[it] = l
	for _, name := range slices.Backward(it.Parents()) {
		if parent := lookup.Any(t.snapshot, name); parent != nil && !t.snapshot.Stripped() {
			from := t.lineOf(parent)
			l.fields.inherit(&from.fields, t.kind.Type())
			l.kind.inherit(&from.kind, nil)
			l.tags, l.tagSteps = withTags(from.tags, l.tags), append(l.tagSteps, without(from.tagSteps, l.tagSteps)...)
		}
	}
	if t.kind != nil && t.kind.ID != "" {
		delete(l.fields.parts, t.kind.ID)
	}
	commit.Definition(it.Definition()).Map(func(layer string, said commit.Definition) commit.Definition {
		t.follow(l, t.sources.statement(it, layer, said))
		return said
	})
	return l
}

func withTags(tags, more []string) []string {
	has := make(map[string]bool, len(tags)+len(more))
	return slices.DeleteFunc(slices.Concat(tags, more), func(tag string) (repeated bool) {
		repeated, has[tag] = has[tag], true
		return repeated
	})
}

// follow adds what one record does.
func (t *tracer) follow(l *line, s *statement) {
	setPart := func(to *trail, v any, at source.Place) {
		t.set(to, nil, v, "", func(string) Step { return s.step(Set, at) })
	}
	if s.Kind != "" {
		setPart(&l.kind, s.Kind, s.placeOfPart("kind"))
	}
	if parents := s.Parents(); len(parents) > 0 {
		setPart(&l.parents, parentValue(parents), s.placeOfPart("parent"))
	}
	for lang, label := range s.Labels {
		setPart(l.labels.at(t.member(nil, lang)), label, s.placeOfLabel(lang))
	}
	if len(s.Fields) > 0 {
		t.set(&l.fields, t.kind.Type(), s.Fields, "", func(path string) Step { return s.step(Set, s.placeOf(path)) })
	}
	t.addTags(l, s)
	for _, op := range relative.Ops() {
		for _, field := range slices.Sorted(maps.Keys(s.Relative[op])) {
			t.changeField(l, s, op, field)
		}
	}
}

// parentValue is the name of one parent, or a list of several.
func parentValue(names []string) any {
	if len(names) == 1 {
		return names[0]
	}
	return value.ListOf(names)
}

// addTags adds a step for each place that gives plain tags.
func (t *tracer) addTags(l *line, s *statement) {
	for tags := s.Tags; len(tags) > 0; {
		at, n := s.placeOfTag(tags[0]), 1
		for n < len(tags) && s.placeOfTag(tags[n]) == at {
			n++
		}
		step := s.step(relative.Append, at)
		l.tags = withTags(l.tags, tags[:n])
		step.Operand, step.Result = diff.Optional(value.ListOf(tags[:n])), diff.Optional(value.ListOf(l.tags))
		l.tagSteps, tags = append(l.tagSteps, t.numbered(step)), tags[n:]
	}
}

// set lays a plain value over a trail. by returns the step that gives the part at a path.
func (t *tracer) set(to *trail, of *schema.Type, v any, path string, by func(path string) Step) {
	if _, isPlain := v.(string); isPlain && isText(of) {
		to.overrideAll()
		v = map[string]any{language.Default: v}
	}
	parts, merges := t.split(of, v)
	if len(parts) == 0 && (!merges || !to.hasParts()) {
		step := by(path)
		step.Result, step.translations = &diff.Value{V: v}, translationsIn(of, v, path, by)
		to.overrideAll()
		to.steps, to.holds, to.hollow, to.given = append(to.steps, t.numbered(step)), true, merges, to.given || step.Op == Set
		return
	}
	if m, isMap := v.(map[string]any); isMap && of != nil {
		to.changeCase(of, m[of.Tag])
	}
	if isText(of) && commit.Rewords(of, to.languages(), v) {
		to.disinherit(by(path).Item)
	}
	if len(parts) > 0 && to.holds {
		to.override()
	}
	for _, p := range parts {
		inner := to.at(p)
		t.set(inner, p.of, p.value, p.in(path), by)
		to.given = to.given || inner.given
	}
}

// translationsIn returns the texts in the list at a path that stand in another table than it does.
func translationsIn(of *schema.Type, list any, path string, by func(path string) Step) (found []Value) {
	of.WalkTexts(list, func(text schema.Occurrence) {
		own := by(path).Place
		languages, _ := text.Value.(map[string]any)
		for _, lang := range slices.Sorted(maps.Keys(languages)) {
			inner := value.JoinKey(text.Path(), lang)
			if step := by(path + inner); step.Place.File != own.File || step.Place.Sheet != own.Sheet {
				step.Result = diff.Optional(languages[lang])
				found = append(found, Value{Path: inner, Result: step.Result, Steps: []Step{step}})
			}
		}
	})
	return found
}

// changeField adds what a record's operation does to one top-level field, or to the tags.
func (t *tracer) changeField(l *line, s *statement, op, field string) {
	changes, given := t.changes[operand{s.Name, s.layer, op, field}], s.Relative[op][field]
	isTags := field == "tags" && t.kind.Field(field) == nil && !l.fields.parts[field].filled()
	if changes == nil && given != nil {
		// It waited for a default that was never computed, or for a descendant's kind to say whether it fits.
		step := s.step(op, s.placeOf(commit.OperandPath(op, value.JoinKey("", field))))
		step.Operand = diff.Optional(given)
		if step = t.numbered(step); isTags {
			l.tagSteps = append(l.tagSteps, step)
		} else {
			to := l.fields.at(t.member(nil, field))
			to.steps = append(to.steps, step)
		}
	}
	for _, c := range changes {
		step := s.step(op, s.placeOf(commit.OperandPath(op, c.Path)))
		step.Operand, step.Result = diff.Optional(c.Operand), diff.Optional(c.Result)
		if step.Skipped, step.Unfit = c.Unfit, c.Unfit != ""; c.Result == nil && c.Unfit == "" {
			step.Skipped = "there is no value to change"
		}
		if isTags {
			t.changeTags(l, step, c)
		} else {
			t.changeValue(&l.fields, field, step, c)
		}
	}
}

func (t *tracer) changeTags(l *line, step Step, c commit.Step) {
	if list, changed := c.Result.([]any); changed {
		texts := make([]string, len(list))
		for i, tag := range list {
			texts[i], _ = tag.(string)
		}
		l.tags = withTags(texts, nil)
	}
	step.Result = diff.Optional(value.ListOf(l.tags))
	l.tagSteps = append(l.tagSteps, t.numbered(step))
}

func (t *tracer) changeValue(fields *trail, field string, step Step, c commit.Step) {
	to, of := fields, t.kind.Type()
	path, _ := value.ParsePath(c.Path) // the commit wrote it
	for _, key := range path {
		p := t.named(to, of, key.Key)
		to, of = to.at(p), p.of
	}
	if c.Old != nil && !to.filled() {
		t.set(to, of, c.Old, "", func(string) Step { return t.defaultOf(field, fields.parts[field]) })
	}
	if step.Skipped != "" || !t.changeParts(to, of, c.Old, c.Result, step) {
		to.steps = append(to.steps, t.numbered(step))
	}
}

// defaultOf returns the step by which the schema fills in a part of a top-level field, whose trail may be nil.
func (t *tracer) defaultOf(field string, top *trail) Step {
	if f := t.kind.Field(field); f != nil && f.Formula != "" && (top == nil || !top.given) {
		return Step{Op: Computed, Formula: f.Formula}
	}
	return Step{Op: Default}
}

// changeParts adds a relative change to the trail of each part in which two values differ, and reports whether there is one.
func (t *tracer) changeParts(to *trail, of *schema.Type, old, now any, step Step) (differ bool) {
	if old != nil && now != nil && value.JSON(old) == value.JSON(now) {
		return false
	}
	before, _ := t.split(of, old)
	after, merges := t.split(of, now)
	if len(after) == 0 && (now != nil || len(before) == 0) {
		if step.Result = diff.Optional(now); now == nil {
			to.override()
		}
		to.steps, to.holds, to.hollow = append(to.steps, t.numbered(step)), now != nil, merges
	} else if to.holds {
		to.override()
	}
	was := make(map[string]any, len(before))
	for _, p := range before {
		was[p.id] = p.value
	}
	for _, p := range after {
		t.changeParts(to.at(p), p.of, was[p.id], p.value, step)
		delete(was, p.id)
	}
	for _, p := range before {
		if _, gone := was[p.id]; gone {
			t.changeParts(to.at(p), p.of, p.value, nil, step)
		}
	}
	return true
}
