package commit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// A subject is a record that is being made again. Each of its computed defaults is worked
// out when it is first needed, so two items may refer to each other as long as no value needs itself.
type subject struct {
	hash     strhash.Hash
	parts    record.Parts // with parents and plain defaults applied
	sound    bool         // no problem has come up in that
	kind     *schema.Kind
	program  *program   // nil for a template
	computed []computed // for each of the program's defaults
	waiting  map[string][]change
	followed bool // another item has read it, and more may
}

type computed struct {
	started, done, failed bool
	encoded               string // "" for no value
}

// A pending value is one whose formula is being evaluated.
type pending struct {
	*subject
	index int
}

// subjectOf returns the subject of a record that is to be made again.
func (r *resolver) subjectOf(h strhash.Hash, d *draft) *subject {
	s := r.subjects[h]
	if s == nil {
		s = &subject{hash: h}
		s.parts, s.sound = r.plain(d)
		s.waiting = r.waiting
		if s.kind = r.tx.schema.Kind(s.parts.Kind); d.isItem() && r.programs[s.kind] != nil {
			s.program = r.programs[s.kind]
			s.computed = make([]computed, len(s.program.defaults))
		}
		r.subjects[h] = s
	}
	return s
}

// complete returns the record of a draft with its computed defaults, and checks its rules.
func (r *resolver) complete(h strhash.Hash, d *draft) (p record.Parts, sound bool) {
	s := r.subjectOf(h, d)
	if p, sound = s.parts, s.sound; sound && s.program != nil {
		added, size := map[string]string{}, 0
		for i, def := range s.program.defaults {
			if _, given := encodedField(s.parts.Fields, def.Field.Name); given || size > value.MaxSize {
				continue
			}
			c := r.compute(s, i)
			if sound = sound && !c.failed; c.encoded != "" {
				added[def.Field.Name], size = c.encoded, size+len(c.encoded)
			}
			if def.Field.Type.HasRefs() {
				value.Refs(c.encoded, func(string, value.Ref) { p.Flags |= record.HasLinks })
			}
		}
		if p.Fields = value.WithEntries(p.Fields, added); len(added) > 0 && len(p.Fields) > value.MaxSize {
			r.report(Problem{Item: d.Name, Message: "with its defaults, " + value.TooLarge().Message})
		} else if sound && !r.tx.SkipRules {
			r.checkRules(s.program.rules, d.Name, p.Fields)
		}
	}
	if !s.followed {
		delete(r.subjects, h)
	}
	return p, sound
}

// encodedField returns a field of an encoded map.
func encodedField(fields, name string) (encoded string, present bool) {
	in := value.NewReader(fields)
	if !in.SeekKey(name) {
		return "", false
	}
	return in.Raw(), true
}

func decoded(encoded string) (v any) {
	if encoded != "" {
		v, _ = value.Decode(encoded, value.Ref.String)
	}
	return v
}

// field returns a subject's field, and computes it if need be.
func (r *resolver) field(s *subject, name string) any {
	encoded, given := encodedField(s.parts.Fields, name)
	if i := s.program.defaultOf(name); !given && i >= 0 {
		c := r.compute(s, i)
		encoded, r.unsound = c.encoded, r.unsound || c.failed
	}
	r.unsound = r.unsound || !s.sound
	return decoded(encoded)
}

// TagsField stands, in a call of a [Follow], for the tags of the item. No field has that name, which is not UTF-8.
const TagsField = "\xfftags"

// follow is the [Follow] of an item's conformed references.
func (r *resolver) follow(ref any, field string) any {
	name, _ := ref.(string)
	h := r.tx.hasher.Sum(name)
	if !r.marked(h) {
		if rec := r.tx.base.Record(h); rec.Flags()&record.Hidden == 0 && rec.Name() == name {
			encoded, _ := encodedField(rec.Fields(), field)
			if field == TagsField {
				encoded = rec.Tags()
			}
			return decoded(encoded)
		}
		return nil
	}
	s := r.subjects[h]
	if s == nil {
		d := r.tx.draft(h)
		if !d.isItem() {
			return nil
		}
		s = r.subjectOf(h, d)
	}
	if s.followed = true; s.parts.Name != name { // that is known to be missing, and has the same hash
		return nil
	} else if field == TagsField {
		return decoded(s.parts.Tags)
	}
	return r.field(s, field)
}

// valuesPerStack keeps a chain of any length from overflowing the stack of one goroutine.
const valuesPerStack = 1000

// compute returns one of a subject's computed defaults.
func (r *resolver) compute(s *subject, i int) computed {
	c := &s.computed[i]
	if c.done {
		return *c
	} else if c.started {
		r.reportCircle(r.pending[slices.Index(r.pending, pending{s, i}):])
		return computed{failed: true}
	}
	outer := r.unsound
	c.started, r.unsound, r.pending = true, false, append(r.pending, pending{s, i})
	if len(r.pending)%valuesPerStack == 0 {
		var deeper sync.WaitGroup
		deeper.Go(func() { c.encoded = r.evaluate(s, &s.program.defaults[i]) })
		deeper.Wait()
	} else {
		c.encoded = r.evaluate(s, &s.program.defaults[i])
	}
	c.done, c.failed = true, r.unsound
	r.unsound, r.pending = outer, r.pending[:len(r.pending)-1]
	return *c
}

// evaluate returns the conformed and encoded result of a formula, or "". A fault sets r.unsound.
func (r *resolver) evaluate(s *subject, def *Default) (encoded string) {
	f := def.Field
	if def.Compute == nil {
		encoded, _ = encodedField(r.tx.base.Record(s.hash).Fields(), f.Name)
		return encoded
	} else if r.exhausted {
		r.unsound = true
		return ""
	}
	fields := make(map[string]any, len(def.Own))
	for _, name := range def.Own {
		fields[name] = r.field(s, name)
	}
	v, err := def.Compute(fields, r.follow)
	if err == nil && len(s.waiting[f.Name]) > 0 {
		v = r.changeDefault(s, f.Name, v)
	}
	var problems []schema.Problem
	switch {
	case err != nil:
	case v != nil:
		if v, problems = f.Type.Conform(v, schema.ConformOptions{Resolve: r.reference}); problems == nil {
			encoded, err = value.Encode(v)
		}
		for i, p := range problems {
			inside, _ := value.ParsePath(p.Path) // none for the value itself
			problems[i].Path = append(value.Path{{Key: f.Name, Index: -1}}, inside...).String()
		}
	case f.Required:
		problems = []schema.Problem{{Path: value.JoinKey("", f.Name), Message: "a value is required, and this gives none"}}
	}
	if err != nil {
		r.exhausted = r.exhausted || errors.Is(err, ErrTooManySteps) && !r.lenient
		problems = []schema.Problem{{Path: value.JoinKey("", f.Name), Message: err.Error()}}
	}
	if !r.unsound { // or the cause has been reported
		for _, p := range problems {
			r.report(Problem{Item: s.parts.Name, Path: p.Path, Message: fmt.Sprintf("its default (%s): %s", f.Formula, p.Message), Suggestion: p.Suggestion})
		}
	}
	r.unsound = r.unsound || problems != nil
	return encoded
}

// changeDefault makes the relative changes that have waited for a computed value.
func (r *resolver) changeDefault(s *subject, name string, v any) any {
	fields := map[string]any{name: v}
	for _, c := range s.waiting[name] {
		var fits bool
		fields, fits = r.apply(c, s.kind.Type(), fields)
		r.unsound = r.unsound || !fits
	}
	return fields[name]
}

// reportCircle blames the same value wherever the circle was entered.
func (r *resolver) reportCircle(ring []pending) {
	const most = 10
	names := make([]string, len(ring))
	for i, p := range ring {
		names[i] = p.program.defaults[p.index].Field.Name + " of " + p.parts.Name
	}
	first := slices.Index(names, slices.Min(names))
	shown := slices.Concat(names[first:], names[:first+1])
	if len(shown) > most {
		shown = append(shown[:most-2], "…", names[first])
	}
	at := ring[first]
	r.report(Problem{
		Item: at.parts.Name, Path: value.JoinKey("", at.program.defaults[at.index].Field.Name),
		Message: "the defaults need one another in a circle, " + strings.Join(shown, " → ") + ": give one of them a value",
	})
}

// Results returns a function that reads the fields which a commit would give the items, or for an
// item with problems as many as can be resolved. It is valid until the next change.
func (tx *Tx) Results() Follow {
	_, follow := tx.Foresee(true)
	return follow
}
