package saves

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/itemreg/itemreg"
)

// A rewriter migrates one file at a time.
type rewriter struct {
	*job
	report *Report

	name            string
	changed, failed bool
	d               *document
	out             output
	states          []uint64 // of each pattern, for each node on the way down
	versionAt       int      // the offset of the version of the save that was entered last
	save            saveState
	stamp           []edit  // that give it the new version, until it is known to get that
	reached         offsets // the starts of the nodes that are taken for items

	checking bool          // this pass makes the report, so it searches every save for strays
	refused  map[Path]bool // where the file has strays that are problems
}

// check finds out whether a file would change, and puts its problems in the report.
func (w *rewriter) check(f *file) {
	var err error
	clear(w.refused)
	if f.fault != nil {
		err = f.fault
	} else if _, statErr := os.Stat(f.target); w.Out != "" && statErr == nil {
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
	w.name, w.changed, w.failed, w.out.to = f.path, false, false, out
	if f.format == nil {
		return false, copyFile(out, f.path)
	}
	err = f.read(w.document)
	w.d, w.out = nil, output{} // they hold the file's text
	return w.changed, err
}

// document writes d with its edits.
func (w *rewriter) document(d *document) error {
	w.d, w.states, w.versionAt = d, w.states[:0], -1
	w.reached = w.reached.emptied(len(d.data))
	w.out.begin(d)
	for _, p := range w.patterns {
		w.states = append(w.states, p.start())
	}
	if d.root.end > 0 {
		w.visit(d.root, nil, nil)
	}
	err := w.out.finish(d)
	if w.out.beyondASCII && d.line > 0 && !utf8.ValidString(d.data) {
		w.problem(d.root, "is not UTF-8, so a new name that is not ASCII would be garbled: convert the file")
	}
	if w.out.overlap {
		w.problem(d.root, "one value would change twice: the paths to items, counts and the version must not overlap")
	}
	w.changed = w.changed || w.out.changed
	return err
}

// problem does not look for the place once the report has no room for it.
func (w *rewriter) problem(n node, format string, args ...any) {
	var place Place
	if w.failed, w.save.faulty = true, true; len(w.report.Problems) < maxListed {
		place = w.d.place(w.name, n)
	}
	w.report.problem(place, fmt.Sprintf(format, args...))
}

func (w *rewriter) replacement(n node, v scalar) edit {
	return edit{n.start, n.end, w.d.encode(w.d, n, v)}
}

func (w *rewriter) replace(n node, v scalar) { w.out.edit(w.replacement(n, v)) }

// visit handles a node whose states are the last on the stack. Outside a save e is
// nil. Inside a value whose shape is in doubt, astray is the path that it does not fit.
func (w *rewriter) visit(n node, e *era, astray *PathCount) {
	w.out.passed(w.d, n.start)
	if !w.patterns[len(w.Paths)].matches(w.states[len(w.states)-1]) || n.kind == null {
		w.save.entered = true
		w.follow(n, e, astray)
		return
	}
	w.report.Saves++
	if e = w.enter(n); e != nil {
		w.follow(n, e, astray)
		w.finish(n, *e)
	}
}

// follow is the part of visit that concerns the paths to items.
func (w *rewriter) follow(n node, e *era, astray *PathCount) {
	d, count := w.d, len(w.patterns)
	base := len(w.states) - count
	states := w.states[base:]
	if path := w.fits(n, states, e); path != nil {
		astray = path
	}
	asValue, asKeys := w.match(n, states, e)
	if astray != nil && asValue == nil {
		w.missed(n, astray, astray.IDs, e)
	}
	if n.kind < list {
		return
	}
	var keysAstray *PathCount
	if n.kind == object && asKeys == nil && !d.isRow() {
		keysAstray = cmp.Or(astray, w.listPath(states))
	}
	for c := range d.children(n) {
		if keysAstray != nil {
			w.missed(c.key, keysAstray, keysAstray.IDs && keysAstray == astray, e)
		}
		alive := uint64(0)
		for p, pat := range w.patterns {
			next := pat.next(states[p], c.value.label)
			w.states, alive = append(w.states, next), alive|next
		}
		if alive != 0 || astray != nil {
			w.visit(c.value, e, astray)
		}
		w.states = w.states[:base+count]
	}
}

// match migrates a node that paths end at. Where several do, the first that is
// about values and the first about keys count.
func (w *rewriter) match(n node, states []uint64, e *era) (asValue, asKeys *PathCount) {
	for p, path := range w.Paths {
		first, usable := asValue, n.isScalar() || n.kind == null
		if path.Keys {
			first, usable = asKeys, n.kind == object
		}
		switch count := &w.report.Paths[p]; {
		case !w.patterns[p].matches(states[p]):
		case e == nil && n.kind != null:
			w.problem(n, "lies outside every save, so it has no version: check the paths")
		case !usable:
		case first != nil && first.IDs != path.IDs:
			w.problem(n, "is matched both as a name and as an id, by %s and %s: narrow one of them", first.Text, path.Text)
		case first != nil:
			count.Matched++
		case path.Keys:
			asKeys = count
			w.keys(n, count, e)
		default:
			asValue = count
			if _, v := w.item(n, count, e); v.text != "" {
				w.replace(n, v)
			}
		}
	}
	return asValue, asKeys
}

func (w *rewriter) describe(n node) string {
	switch n.kind {
	case text:
		return fmt.Sprintf("%.200q", w.d.content(w.d, n))
	case number:
		return fmt.Sprintf("%.200s", w.d.content(w.d, n))
	case list:
		return "a list"
	case object:
		return "a map"
	}
	return "a bool or an extension"
}

func (w *rewriter) leave(n node, count *PathCount, reason string) {
	known := reason == retired || reason == Replaced
	if count.known = count.known || known; count.stranger == "" && !known {
		count.stranger = w.describe(n) + " is " + reason
	}
	if w.Strict && !known {
		w.problem(n, "%s is %s", w.describe(n), reason)
	} else {
		w.report.leave(w.describe(n), reason, func() Place { return w.d.place(w.name, n) })
	}
}

// item returns today's item for a value or a key, if there is one, and what to
// write in its place, if anything.
func (w *rewriter) item(n node, count *PathCount, e *era) (*itemreg.Item, scalar) {
	if n.kind == null {
		count.Matched++
		return nil, scalar{}
	}
	if !n.isScalar() {
		w.leave(n, count, "not a name or a number")
		return nil, scalar{}
	}
	count.Matched++
	w.reached.add(n.start)
	w.save.entered = true
	v := w.judge(w.d.scalar(n), question{count.IDs, *e})
	if v.item != nil && !w.save.hasItem {
		w.save.hasItem = true
		w.applyStamp()
	}
	switch {
	case v.problem != "":
		w.problem(n, "%s %s", w.describe(n), v.problem)
	case v.left != "":
		w.leave(n, count, v.left)
	}
	if count.known = count.known || v.item != nil; v.becomes.text != "" {
		count.Changed++
	}
	return v.item, v.becomes
}
