package saves

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
)

// A rewriter migrates one file at a time.
type rewriter struct {
	*job
	report *Report

	name   string
	failed bool
	d      *document
	edits  []edit
	states []uint64 // of each pattern, for each node on the way down

	reached map[int32]bool // if not nil, it gets the nodes that are taken for items
}

// check finds out whether a file would change, and puts its problems in the report.
func (w *rewriter) check(f *file) {
	var err error
	if _, statErr := os.Stat(f.target); w.Out != "" && statErr == nil {
		err = w.compare(f)
	} else if f.format != nil {
		f.changed, err = w.copy(f, io.Discard)
	}
	if err != nil {
		place := Place{File: f.path}
		if syntax, ok := errors.AsType[*syntaxError](err); ok {
			place.Line = syntax.line
		}
		w.report.problem(place, err.Error())
	}
	f.failed, w.failed = w.failed || err != nil, false
}

func (w *rewriter) copy(f *file, out io.Writer) (changed bool, err error) {
	w.name, w.failed = f.path, false
	if f.format == nil {
		return false, copyFile(out, f.path)
	}
	in, err := os.Open(f.path)
	if err != nil {
		return false, err
	}
	defer func() { _ = in.Close() }()
	return w.stream(f.format, in, out)
}

func (w *rewriter) stream(read format, in io.Reader, out io.Writer) (changed bool, err error) {
	err = read(in, func(d *document) error {
		w.document(d)
		changed = changed || len(w.edits) > 0
		at := int32(0)
		for _, e := range w.edits {
			_, _ = out.Write(d.stored(d.data[at:e.start])) // out keeps its first error
			_, _ = out.Write(d.stored(e.with))
			at = e.end
		}
		_, err := out.Write(d.stored(d.data[at:]))
		return err
	})
	return changed, err
}

// document leaves the edits for d in w.edits, in order.
func (w *rewriter) document(d *document) {
	w.d, w.edits, w.states = d, w.edits[:0], w.states[:0]
	if len(d.nodes) == 0 {
		return
	}
	for _, p := range w.patterns {
		w.states = append(w.states, p.start())
	}
	w.visit(0, nil)
	if d.line > 0 && slices.ContainsFunc(w.edits, func(e edit) bool { return utf8.RuneCount(e.with) < len(e.with) }) && !utf8.Valid(d.data) {
		w.problem(0, "is not UTF-8, so a new name that is not ASCII would be garbled: convert the file")
	}
	slices.SortStableFunc(w.edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	for i := 1; i < len(w.edits); i++ {
		if w.edits[i].start < w.edits[i-1].end {
			w.problem(0, "one value would change twice: the paths to items, counts and the version must not overlap")
			w.edits = w.edits[:0]
		}
	}
}

// problem does not look for the place once the report has no room for it.
func (w *rewriter) problem(i int32, format string, args ...any) {
	var place Place
	if w.failed = true; len(w.report.Problems) < maxListed {
		place = w.d.place(w.name, i)
	}
	w.report.problem(place, fmt.Sprintf(format, args...))
}

func (w *rewriter) replace(i int32, v scalar) {
	w.edits = append(w.edits, edit{w.d.nodes[i].start, w.d.nodes[i].end, w.d.encode(w.d, i, v)})
}

// visit handles a node whose states are the last on the stack. Outside a save e is nil.
func (w *rewriter) visit(i int32, e *era) {
	d, n := w.d, len(w.patterns)
	base := len(w.states) - n
	if w.patterns[n-1].matches(w.states[base+n-1]) && d.nodes[i].kind != null {
		w.report.Saves++
		if e = w.enter(i); e == nil {
			return
		}
	}
	// Where several paths match, the first that is about values and the first about keys count.
	var asValue, asKeys *PathCount
	for p, path := range w.Paths {
		first := asValue
		if path.Keys {
			first = asKeys
		}
		switch count := &w.report.Paths[p]; {
		case !w.patterns[p].matches(w.states[base+p]):
		case e == nil && d.nodes[i].kind != null:
			w.problem(i, "lies outside every save, so it has no version: check the paths")
		case first != nil && first.IDs != path.IDs:
			w.problem(i, "is matched both as a name and as an id, by %s and %s: narrow one of them", first.Text, path.Text)
		case first != nil:
			count.Matched++
		case path.Keys:
			asKeys = count
			w.keys(i, count, e)
		default:
			asValue = count
			if _, v := w.item(i, count, e); v.text != "" {
				w.replace(i, v)
			}
		}
	}
	for c := range d.children(i) {
		label, alive := d.label(c), uint64(0)
		for p, pat := range w.patterns {
			next := pat.next(w.states[base+p], label)
			w.states, alive = append(w.states, next), alive|next
		}
		if alive != 0 {
			w.visit(c.value, e)
		}
		w.states = w.states[:base+n]
	}
}

// enter reads and raises the version of the save at node i. It returns nil for a
// save that cannot be migrated.
func (w *rewriter) enter(save int32) *era {
	version, ok := w.assumedVersion(), true
	if w.VersionPath != "" {
		version, ok = w.raiseVersion(save)
	}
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

func (o *Options) assumedVersion() int {
	if o.From != nil {
		return *o.From
	}
	if o.Old != nil {
		return o.Old.DataVersion()
	}
	return 0
}

func (w *rewriter) raiseVersion(save int32) (version int, ok bool) {
	d, parent, at := w.d, int32(-1), save
	for _, s := range w.version {
		if parent, at = at, -1; parent < 0 {
			break
		}
		for c := range d.children(parent) {
			if s.is(d.label(c)) && at >= 0 {
				w.problem(c.value, "the key is there twice, so the save's version is unclear")
				return 0, false
			} else if s.is(d.label(c)) {
				at = c.value
			}
		}
	}
	today := scalar{number, strconv.Itoa(w.today)}
	if at >= 0 && d.nodes[at].kind != null {
		v := d.scalar(at)
		n, whole := wholeNumber(v.text)
		if !d.isScalar(at) || !whole || n < 0 || n > math.MaxInt32 {
			w.problem(at, "%s is not a data version, which is a whole number from 0", w.describe(at))
			return 0, false
		}
		if int(n) != w.today {
			w.replace(at, respell(v, int64(w.today)))
		}
		return int(n), true
	}
	switch {
	case at < 0 && d.isRow():
		w.problem(save, "has no cell in a column %s: the first row must name the columns", w.VersionPath)
		return 0, false
	case at < 0 && d.nodes[save].kind == list:
		w.problem(save, "is a list with no version at %s: if each entry is a save, start the paths with [*]", w.VersionPath)
		return 0, false
	case w.From == nil:
		w.problem(save, "has no version at %s: say with --from which version such saves have", w.VersionPath)
		return 0, false
	}
	var added []edit
	if at >= 0 {
		w.replace(at, today)
		return *w.From, true
	} else if parent >= 0 && d.nodes[parent].kind == object {
		added = d.insert(d, parent, w.version[len(w.version)-1].key, today)
	}
	if added == nil {
		w.problem(save, "has no place for a version at %s: name a key of a map that is there", w.VersionPath)
	}
	w.edits = append(w.edits, added...)
	return *w.From, added != nil
}

func (w *rewriter) describe(i int32) string {
	switch w.d.nodes[i].kind {
	case text:
		return fmt.Sprintf("%.200q", w.d.content(w.d, i))
	case number:
		return fmt.Sprintf("%.200s", w.d.content(w.d, i))
	case list:
		return "a list"
	case object:
		return "a map"
	}
	return "a bool or binary value"
}

func (w *rewriter) leave(i int32, count *PathCount, reason string) {
	known := reason == retired || reason == Replaced
	if count.known = count.known || known; count.stranger == "" && !known {
		count.stranger = w.describe(i) + " is " + reason
	}
	if w.Strict && !known {
		w.problem(i, "%s is %s", w.describe(i), reason)
	} else {
		w.report.leave(w.describe(i), reason, func() Place { return w.d.place(w.name, i) })
	}
}

// item returns today's item for a value or a key, if there is one, and what to
// write in its place, if anything.
func (w *rewriter) item(i int32, count *PathCount, e *era) (*itemreg.Item, scalar) {
	if w.d.nodes[i].kind == null {
		count.Matched++
		return nil, scalar{}
	}
	if !w.d.isScalar(i) {
		w.leave(i, count, "not a name or a number")
		return nil, scalar{}
	}
	count.Matched++
	if w.reached != nil {
		w.reached[i] = true
	}
	v := w.judge(w.d.scalar(i), question{count.IDs, *e})
	switch {
	case v.problem != "":
		w.problem(i, "%s %s", w.describe(i), v.problem)
	case v.left != "":
		w.leave(i, count, v.left)
	}
	if count.known = count.known || v.item != nil; v.becomes.text != "" {
		count.Changed++
	}
	return v.item, v.becomes
}
