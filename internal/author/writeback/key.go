package writeback

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// setKey says under which column or key the record has its name, before and after.
func (j *job) setKey() error {
	in, has := j.in, j.options.TemplateHas
	switch {
	case in.Single && j.old.Name != j.def.Name:
		return errors.New("this has no key, and is named after its kind")
	case in.KeyParts != nil && j.over && j.rec != nil && j.old.Name != j.def.Name && reflect.DeepEqual(j.keyFields(j.was.fields), j.keyFields(j.now.fields)):
		return fmt.Errorf("the layer %s names the item by these fields too: change them in both records in a text editor, then run 'itemreg rename'", j.layer)
	case in.Single || in.KeyParts != nil: // the fields say it
		j.was.key, j.now.key = "", ""
	}
	isMark := func(name string) bool { return strings.EqualFold(name, has) }
	if i := slices.IndexFunc(in.KeyChoices, func(name string) bool { return j.text.part(name) != nil }); i >= 0 {
		j.was.keyField, j.now.keyField = in.KeyChoices[i], in.KeyChoices[i]
	}
	if j.rec != nil && j.def.Template == j.old.Template {
		return nil
	}
	// The mark of a template may be the field that has its key.
	if i := slices.IndexFunc(in.KeyChoices, func(name string) bool { return isMark(name) == j.def.Template }); i >= 0 {
		j.now.keyField = in.KeyChoices[i]
	}
	if has != "" && !isMark(j.now.keyField) && !isMark(j.was.keyField) && !j.options.Templates {
		j.set(has, unlessZero(j.def.Template))
	}
	return nil
}

// keyFields returns the values of the fields that make up the record's composite key.
func (j *job) keyFields(fields map[string]any) (values []any) {
	for _, p := range keyParts(j.in, j.options, j.typeOf(j.edit.now)) {
		values = append(values, p.in(fields))
	}
	return values
}

// A keyKeeper keeps the names of records with composite keys in step with their
// fields: a change to either, as when an item that one refers to is renamed, changes the other.
type keyKeeper struct {
	*session
	tx      *itemreg.Tx
	renamed map[string]string // the names that it has changed, and what they are now
}

// keepKeys completes a change. It returns the records that it renamed for a change to their own fields.
func (s *session) keepKeys(tx *itemreg.Tx) (map[string]string, error) {
	if !s.hasCompositeKeys() {
		return nil, nil
	}
	k := &keyKeeper{s, tx, map[string]string{}}
	edits := commit.Of(tx).Edits()
	for _, e := range edits.Items {
		if err := k.fillParts(e); err != nil {
			return nil, err
		}
	}
	// A key may refer to a record whose key refers to another, but no further than this.
	for round, changed := 0, true; changed && round < value.MaxDepth; round++ {
		want, err := tx.Preview()
		if err != nil {
			return nil, nil // the caller will meet it again, and knows what to say
		}
		w := newWriter(s, &intent{base: tx.Base(), want: want}, false)
		changed = false
		for _, e := range commit.Of(tx).Edits().Items {
			did, err := k.rename(w, withHash(tx.Base(), e.Old), withHash(want, e.Now))
			if changed = changed || did; err != nil {
				return nil, err
			}
		}
	}
	if len(edits.Redirects) > 0 {
		return nil, nil
	}
	return k.renamed, nil
}

func (s *session) hasCompositeKeys() bool {
	return slices.ContainsFunc(s.project.Sources, func(from *project.Source) bool { return from.Options.KeyParts != nil })
}

// composite returns the record of an item, which may be nil, if it has a composite key.
func (s *session) composite(it *itemreg.Item) *source.Record {
	if it == nil {
		return nil
	}
	if rec := s.checkout.Find(it.Name()); rec != nil && rec.Input.KeyParts != nil {
		return rec
	}
	return nil
}

// A keyPart is one field of a composite key.
type keyPart struct {
	name string // of its column or key
	path value.Path
	typ  *schema.Type // nil if it is not declared
}

func keyParts(in *source.Input, opts source.Options, t *schema.Type) []keyPart {
	parts := make([]keyPart, len(in.KeyParts))
	for i, name := range in.KeyParts {
		path, typ := opts.FieldOf(name, t)
		parts[i] = keyPart{name, path, typ}
	}
	return parts
}

func (p keyPart) in(fields map[string]any) any {
	v, _ := p.path.Get(fields)
	return v
}

// keyTexts returns the parts of a record's name.
func (w *writer) keyTexts(rec *source.Record, parts []keyPart, fields map[string]any) ([]string, error) {
	opts := w.checkout.SourceOf(rec.Input).Options
	texts := strings.Split(strings.TrimPrefix(rec.Name, opts.Prefix), source.KeySeparator)
	if len(texts) == len(parts) {
		return texts, nil
	}
	text, err := w.record(rec.Input, opts, rec, false)
	if err != nil {
		return nil, refuse(rec.Place(), rec.Name, err)
	}
	texts = make([]string, len(parts))
	for i, p := range parts {
		if texts[i] = textOf(p.in(fields)); p.typ == nil || p.typ.Base == schema.Ref {
			texts[i] = strings.TrimSpace(textOf(text.part(p.name)))
		}
	}
	return texts, nil
}

// rename gives a record the name that its fields make, unless the change itself has given it one.
func (k *keyKeeper) rename(w *writer, old, now *itemreg.Item) (changed bool, err error) {
	rec := k.composite(old)
	if rec == nil || now == nil || k.isPassedOver(rec.Input) || now.Name() != cmp.Or(k.renamed[old.Name()], old.Name()) {
		return false, nil
	}
	oldSaid, _ := saidBy(old, rec.Layer())
	said, _ := saidBy(now, rec.Layer())
	opts, t := k.checkout.SourceOf(rec.Input).Options, w.typeOf(now)
	parts, ids := keyParts(rec.Input, opts, t), usesIDs(oldSaid, t)
	was, is := w.spell(w.base, oldSaid.Fields, t, ids), w.spell(w.want, said.Fields, t, ids)
	texts, err := w.keyTexts(rec, parts, oldSaid.Fields)
	if err != nil {
		return false, err
	}
	for i, p := range parts {
		if v := p.in(is); reflect.DeepEqual(v, p.in(was)) {
			continue
		} else if texts[i] = strings.TrimSpace(textOf(v)); texts[i] == "" || !value.IsScalar(v) {
			return false, refuse(rec.PlaceOf(p.path.String()), rec.Name, fmt.Errorf("%s is a part of the key, and needs a value", p.path))
		}
	}
	name := opts.Prefix + strings.Join(texts, source.KeySeparator)
	if name == now.Name() {
		return false, nil
	}
	if err := k.tx.Rename(now.Name(), name); err != nil {
		return false, refuse(rec.PlaceOfPart("name"), rec.Name, fmt.Errorf("this changes its key, which would rename it to %q: %w", name, err))
	}
	k.renamed[old.Name()] = name
	return true, nil
}

// fillParts gives a new or renamed record the fields that its name says.
func (k *keyKeeper) fillParts(e commit.Edit) error {
	old := withHash(k.tx.Base(), e.Old)
	whole, ok := commit.Of(k.tx).Edited(e)
	if !ok || old != nil && old.Name() == whole.Name {
		return nil
	}
	rec := k.composite(old)
	layer := definer(rec, whole)
	def, _ := whole.In(layer)
	was, _ := saidBy(old, layer)
	kind := def.Kind
	var in *source.Input
	if rec != nil {
		in, kind = rec.Input, old.Kind()
	} else if old == nil {
		in = k.compositeHome(def.Name, kind, layer)
	}
	if in == nil || in.Format.ReadOnly() {
		return nil
	}
	opts := k.checkout.SourceOf(in).Options
	parts := keyParts(in, opts, k.project.Schema.Kind(kind).Type())
	key, hasPrefix := strings.CutPrefix(def.Name, opts.Prefix)
	texts := splitKey(key, parts, def.Fields)
	if !hasPrefix || texts == nil {
		return refuse(in.Place(), def.Name, fmt.Errorf("the names in this file are made like %s%s: give one of that form", opts.Prefix, in.Key))
	}
	for i, p := range parts {
		v, has := k.partValue(p, texts[i]), p.in(def.Fields)
		said := old == nil || !reflect.DeepEqual(has, p.in(was.Fields))
		switch {
		case has != nil && strings.EqualFold(textOf(k.partValue(p, textOf(has))), textOf(v)) && (p.typ != nil || textOf(has) == texts[i]):
		case has != nil && said:
			return refuse(in.Place(), def.Name, fmt.Errorf("%s is a part of the key, and the name has %s for it, not %s", p.path, strconv.Quote(texts[i]), describe(has)))
		default:
			if def.Fields == nil {
				def.Fields = map[string]any{}
			}
			if err := p.path.Set(def.Fields, v); err != nil {
				return err
			}
		}
	}
	return k.tx.Put(itemreg.Definition(whole.With(layer, def, nil)))
}

// compositeHome returns an input with composite keys if a new item can only go to such a one.
func (k *keyKeeper) compositeHome(name, kind, layer string) (home *source.Input) {
	longest := -1
	for _, in := range k.checkout.Inputs {
		o := &k.checkout.SourceOf(in).Options
		if !strings.HasPrefix(name, o.Prefix) || o.Kind != kind && (o.Kind != "" || o.Prefix == "") || in.Format.ReadOnly() || o.Keyless || o.Layer != layer {
			continue
		}
		if len(o.Prefix) > longest || len(o.Prefix) == longest && in.KeyParts == nil {
			home, longest = in, len(o.Prefix)
		}
	}
	if home == nil || home.KeyParts == nil {
		return nil
	}
	return home
}

// splitKey returns the parts of a key, or nil. One that has a separator in it is known by its field, or is the last.
func splitKey(key string, parts []keyPart, fields map[string]any) (texts []string) {
	pieces := strings.Split(key, source.KeySeparator)
	for i, p := range parts {
		spare, n := len(pieces)-(len(parts)-i), 1
		if spare < 0 {
			return nil
		}
		if n += min(strings.Count(textOf(p.in(fields)), source.KeySeparator), spare); i == len(parts)-1 || p.typ != nil && p.typ.Base == schema.Ref && p.in(fields) == nil {
			n = 1 + spare
		}
		texts, pieces = append(texts, strings.Join(pieces[:n], source.KeySeparator)), pieces[n:]
	}
	if slices.Contains(texts, "") {
		return nil
	}
	return texts
}

// partValue returns the value that a part of a name stands for.
func (k *keyKeeper) partValue(p keyPart, text string) any {
	switch {
	case p.typ == nil:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && textOf(n) == text {
			return n
		}
	case p.typ.Base == schema.Ref:
		if name := k.checkout.Referent(text, p.typ.Kinds); name != "" {
			return name
		}
	default:
		if v, err := source.ReadCell(text, p.typ, ""); err == nil {
			return v
		}
	}
	return text
}

// forgetUnsaved frees the old names of records with composite keys that no saved game holds, so
// that another row can have that key. It returns the redirects that stay.
func (s *session) forgetUnsaved(tx *itemreg.Tx, redirects []commit.Redirect) (kept []commit.Redirect, err error) {
	for _, r := range redirects {
		old := stored(tx.Base(), r.From)
		if s.composite(old) == nil {
			kept = append(kept, r)
		} else if k := s.project.Schema.Kind(old.Kind()); k == nil || !k.Unsaved || len(old.Redirects()) > 0 {
			kept = append(kept, r)
		} else {
			err = cmp.Or(err, tx.Free(r.From))
		}
	}
	return kept, err
}
