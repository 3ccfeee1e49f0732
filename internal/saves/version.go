package saves

import (
	"math"
	"strconv"

	"github.com/itemreg/itemreg/internal/release/gate"
)

// saveState is what is known so far of the save that is being walked.
type saveState struct {
	stamps  bool // it is due for a new version
	entered bool // some path leads at least one step into it
	hasItem bool // some path leads to an item
	faulty  bool
}

// enter reads the version of a save, and prepares the stamp. It returns nil for a
// save that cannot be migrated.
func (w *rewriter) enter(save node) *era {
	w.stamp = w.stamp[:0]
	version, ok := w.assumedVersion(), true
	if w.VersionPath != "" {
		version, ok = w.raiseVersion(save)
	}
	w.save = saveState{stamps: len(w.stamp) > 0}
	switch {
	case !ok:
	case version > w.today:
		w.problem(save, "%v: its data version is %d, and the registry's is %d", gate.ErrNewerSave, version, w.today)
	case w.Old == nil || version == w.Old.DataVersion() || version == w.today:
		return &era{version, w.Old != nil && version == w.Old.DataVersion()}
	default:
		w.problem(save, "its data version is %d, but --old has %d: give the release that wrote it", version, w.Old.DataVersion())
	}
	return nil
}

// applyStamp gives the save its new version. It must come before the save's other edits.
func (w *rewriter) applyStamp() {
	w.out.edit(w.stamp...)
	w.stamp = w.stamp[:0]
}

// finish ends a save. One in which the paths found no item loses nothing by keeping
// its version, so it does that if the new one would spoil a value that they missed.
func (w *rewriter) finish(save node, e era) {
	mayStay := w.save.stamps && !w.save.hasItem
	isOld := e.version < w.today || e.old || w.VersionPath == ""
	lost := isOld && !w.save.faulty && (w.checking || mayStay) && w.findStrays(save, e)
	if !lost || !mayStay {
		w.applyStamp()
	} else if !w.Strict { // which has made it a problem
		w.report.Unstamped++
	}
}

func (o *Options) assumedVersion() int {
	if o.From != nil {
		return *o.From
	}
	if o.Old != nil {
		return o.Old.DataVersion()
	}
	return 0
}

func (w *rewriter) raiseVersion(save node) (version int, ok bool) {
	d, parent, at, found := w.d, node{}, save, true
	for _, s := range w.version {
		if !found {
			parent = node{}
			break
		}
		parent, found = at, false
		for c := range d.children(parent) {
			if s.is(c.value.label) && found {
				w.problem(c.value, "the key is there twice, so the save's version is unclear")
				return 0, false
			} else if s.is(c.value.label) {
				at, found, w.versionAt = c.value, true, c.value.start
			}
		}
	}
	if !found {
		w.versionAt = -1
	}
	today := scalar{number, strconv.Itoa(w.today)}
	if found && at.kind != null {
		var v scalar
		if at.isScalar() {
			v = d.scalar(at)
		}
		n, whole := wholeNumber(v.text)
		if !whole || n < 0 || n > math.MaxInt32 {
			w.problem(at, "%s is not a data version, which is a whole number from 0", w.describe(at))
			return 0, false
		}
		if int(n) != w.today {
			w.stamp = append(w.stamp, w.replacement(at, respell(v, int64(w.today))))
		}
		return int(n), true
	}
	switch {
	case !found && d.isRow():
		w.problem(save, "has no cell in a column %s: the first row must name the columns", w.VersionPath)
		return 0, false
	case !found && save.kind == list:
		w.problem(save, "is a list with no version at %s: if each entry is a save, start the paths with [*]", w.VersionPath)
		return 0, false
	case w.From == nil:
		w.problem(save, "has no version at %s: say with --from which version such saves have", w.VersionPath)
		return 0, false
	}
	var added []edit
	if found {
		w.stamp = append(w.stamp, w.replacement(at, today))
		return *w.From, true
	} else if parent.kind == object {
		added = d.insert(d, parent, w.version[len(w.version)-1].key, today)
	}
	if added == nil {
		w.problem(save, "has no place for a version at %s: name a key of a map that is there", w.VersionPath)
	}
	w.stamp = append(w.stamp, added...)
	return *w.From, added != nil
}
