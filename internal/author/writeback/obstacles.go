package writeback

import (
	"errors"
	"reflect"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/osfile/inuse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file lists the parts of a change that belong where nothing can be written, and leaves them out if asked to.

// A barrier is a place that is not written: a cell with a formula, or any place in an open workbook or a read-only format.
type barrier struct {
	at     source.Place
	why    error
	isCell bool
}

func (b barrier) Error() string { return b.why.Error() }

func (b barrier) covers(at source.Place) bool {
	return at.File == b.at.File && (!b.isCell || cellOf(at) == cellOf(b.at))
}

// An obstacle is a barrier in the way of what an edit makes a layer say.
type obstacle struct {
	barrier
	edit  edit
	layer string
	firm  bool // the change is nothing without it, as a rename is without the key
}

// obstructed is the refusal of a change that meets obstacles.
type obstructed struct {
	refusal
	obstacles []obstacle
	skippable bool
}

func (o obstructed) Unwrap() []error {
	if o.skippable {
		return []error{o.refusal, ErrSkippable}
	}
	return []error{o.refusal}
}

// inUse returns why an input's workbook cannot be written now, or nil.
func (s *session) inUse(in *source.Input) error {
	if in.Format != source.XLSX {
		return nil
	}
	why, known := s.opened[in.File]
	if !known {
		why = inuse.Check(in.File)
		s.opened[in.File] = why
	}
	return why
}

// isPassedOver reports whether an input is left as it is, and so goes on using old names.
func (s *session) isPassedOver(in *source.Input) bool {
	return in.Format.ReadOnly() || s.opts.SkipUnwritable && s.inUse(in) != nil
}

// checkClosed refuses files of which one is a workbook that is open.
func checkClosed(patched map[string][]byte) error {
	for _, path := range value.SortedKeys(patched, nil) {
		if !isWorkbook(patched[path]) {
			continue
		} else if err := inuse.Check(path); err != nil {
			return refuse(source.Place{File: path}, "", err)
		}
	}
	return nil
}

// A barredRecord can be read, and refuses to change.
type barredRecord struct {
	record
	barrier barrier
}

func (r barredRecord) write(was, now content, _ *schema.Type) error {
	if reflect.DeepEqual(was, now) {
		return nil
	}
	return r.barrier
}

func (r barredRecord) remove() error { return r.barrier }

// obstacle returns the obstacle that a barrier makes for the job.
func (j *job) obstacle(b barrier) obstacle {
	_, followsFields := j.rekeyed[j.edit.name()]
	hasKey := j.rec != nil && b.covers(j.rec.Place()) || b.isCell
	return obstacle{b, j.edit, j.layer, hasKey && !j.gone && j.movesKey() && !followsFields}
}

// movesKey reports whether the job renames an item in a record that must then have the new name.
func (j *job) movesKey() bool {
	return j.item != nil && j.old.Name != j.def.Name && (j.def.Template || j.layer == firstOf(j.item).Layer())
}

// refuseFor returns the refusal of a change to some number of items.
func (s *session) refuseFor(obstacles []obstacle, items int) error {
	o, left := obstructed{obstacles: obstacles}, map[string]commit.Definition{}
	for _, ob := range obstacles {
		name := ob.edit.name()
		p := source.Problem{Place: ob.at, Item: name, Message: ob.Error()}
		def, isKnown := left[name]
		if ob.edit.old != nil && ob.edit.now != nil {
			if !isKnown {
				def = commit.Definition(ob.edit.now.Definition())
			}
			var taken source.Problems
			if def, taken = s.without(ob, def); len(taken) == 1 || len(taken) > 1 && ob.isCell {
				p.Path = taken[0].Path
			}
		}
		left[name], o.Problems = def, append(o.Problems, p)
	}
	o.Problems = slices.Compact(o.Problems)
	o.skippable = len(left) < items || slices.ContainsFunc(obstacles, func(ob obstacle) bool {
		return ob.edit.old != nil && ob.edit.now != nil && !sameDefinition(left[ob.edit.name()], commit.Definition(ob.edit.old.Definition()))
	})
	o.skippable = o.skippable && !slices.ContainsFunc(obstacles, func(ob obstacle) bool { return ob.firm })
	return o
}

func sameDefinition(a, b commit.Definition) bool {
	a.Tags, b.Tags = slices.Sorted(slices.Values(a.Tags)), slices.Sorted(slices.Values(b.Tags))
	x, _ := a.Encode() // both are of stored items
	y, _ := b.Encode()
	x.Name = y.Name
	return x == y
}

// without returns the new definition of an item without the change that an obstacle is in the way of, and the values
// that are as they were again. If it cannot tell which those are, all that the layer says is.
func (s *session) without(ob obstacle, def commit.Definition) (commit.Definition, source.Problems) {
	old, said := saidBy(ob.edit.old, ob.layer)
	now, _ := def.In(ob.layer)
	old.Name = now.Name
	bl := blender{checkout: s.checkout, rec: s.checkout.Find(ob.edit.name()).In(ob.layer), takes: ob.covers}
	if bl.rec != nil {
		if blended := bl.blend(now, old); bl.taken != nil {
			return def.With(ob.layer, blended, nil), bl.taken
		}
	}
	if !said {
		return def.Without(ob.layer), nil
	}
	return def.With(ob.layer, old, s.project.On()), nil
}

// skip decides to leave out what an error says is in the way, and reports whether it did.
func (s *session) skip(err error) bool {
	o, is := errors.AsType[obstructed](err)
	if !is || !s.opts.SkipUnwritable || slices.ContainsFunc(o.obstacles, func(ob obstacle) bool { return ob.firm }) {
		return false
	}
	s.obstacles, s.leftOut = append(s.obstacles, o.obstacles...), append(s.leftOut, o.Problems...)
	return true
}

// leaveOut takes the parts that are to be skipped out of a transaction.
func (s *session) leaveOut(tx *itemreg.Tx) (err error) {
	for _, ob := range s.obstacles {
		name := ob.edit.name()
		switch def, exists := tx.Get(name); {
		case ob.edit.old == nil && exists:
			err = tx.Delete(name)
		case ob.edit.old == nil:
		case !exists:
			commit.Of(tx).Undelete(name)
		default:
			kept, _ := s.without(ob, commit.Definition(def))
			err = tx.Put(itemreg.Definition(kept))
		}
		if delete(s.dropped, name); err != nil {
			return err
		}
	}
	return nil
}

// firstReason reports that an item is read-only before any error in its new values, since mending those would not help.
func (s *session) firstReason(tx *itemreg.Tx, err error) error {
	invalid, ok := errors.AsType[*itemreg.InvalidError](err)
	if !ok {
		return err
	}
	var obstacles []obstacle
	for _, p := range invalid.Problems {
		rec, it := s.checkout.Find(p.Item), stored(tx.Base(), p.Item)
		if rec == nil || it == nil || !rec.Input.Format.ReadOnly() || len(obstacles) > 0 && obstacles[len(obstacles)-1].edit.name() == it.Name() {
			continue
		}
		def, _ := tx.Get(p.Item)
		now, _ := commit.Definition(def).In(rec.Layer())
		if old, _ := saidBy(it, rec.Layer()); !reflect.DeepEqual(old, now) {
			obstacles = append(obstacles, obstacle{barrier: readOnly(rec.Input, rec.Place()), edit: edit{it, it}, layer: rec.Layer()})
		}
	}
	if obstacles != nil {
		return s.refuseFor(obstacles, len(commit.Of(tx).Edits().Items))
	}
	return err
}
