package saves

import (
	"math/bits"
	"strings"
)

// A misfit is a value that a path leads to or through, and whose shape no path
// can use: text where a list should be, or a list where a name should be.
type misfit struct {
	path *PathCount // nil if the value fits
	want string
	// certain says that the path singles the value out. After ** or a * over a
	// map, it may be some other field that the wildcard happens to match.
	certain bool
}

// fits checks a node against the paths, whose states at it are given. It reports
// a value of the wrong shape, which must keep its save from getting the new
// version. If that is in doubt, it warns, and returns the path for [rewriter.missed].
func (w *rewriter) fits(n node, states []uint64, e *era) (doubtful *PathCount) {
	if n.kind == null || n.start == w.versionAt {
		return nil
	}
	var m misfit
	for p := range w.Paths {
		pat := w.patterns[p]
		for state := states[p]; state != 0; state &= state - 1 {
			i := bits.TrailingZeros64(state)
			if i < len(pat) && pat[i].deep || i > 0 && pat[i-1].deep {
				continue // ** expects no shape
			}
			want := w.wanted(n, p, i)
			if want == "" {
				return nil
			}
			certain := !pat[:i].hasDeep() && (i == 0 || !pat[i-1].any || n.label.index >= 0)
			if m.path == nil || certain && !m.certain {
				m = misfit{&w.report.Paths[p], want, certain}
			}
			if i < len(pat) && w.isVacant(n) {
				return nil
			}
		}
	}
	if m.path == nil {
		return nil
	}
	// A save that has today's version is not stamped, and may have a newer layout.
	if current := e != nil && w.VersionPath != "" && e.version == w.today && !e.old; !m.certain || current || w.isVacant(n) {
		w.leave(n, m.path, "not "+m.want)
		return m.path
	}
	if m.path.misshapen = true; m.path.stranger == "" {
		m.path.stranger = w.describe(n) + " is not " + m.want
	}
	w.problem(n, "%s is not %s, as the path %s expects: mend the save, or add a path for this shape", w.describe(n), m.want, m.path.Text)
	return nil
}

// wanted returns the shape that step i of path p needs, or "" if the node has it.
func (w *rewriter) wanted(n node, p, i int) string {
	pat := w.patterns[p]
	switch {
	case i == len(pat) && !w.Paths[p].Keys:
		if !n.isScalar() {
			return "a name or a number"
		}
	case i == len(pat) || !pat[i].any && pat[i].index < 0:
		// PHP and Lua write an empty map as [].
		if n.kind != object && (n.kind != list || !w.isVacant(n)) {
			return "a map"
		}
	case n.kind < list && pat[i].inBrackets:
		return "a list"
	case n.kind < list:
		return "a list or a map"
	case n.kind == object && pat[i].inBrackets && !pat[i].any && !w.d.isRow():
		// Lua writes a list with gaps as a map with numbers for keys.
		if first, ok := w.d.first(n); ok && strings.Trim(first.value.label.key, "0123456789") != "" {
			return "a list"
		}
	}
	return ""
}

// isVacant reports whether a value is one that games write for an empty slot.
func (w *rewriter) isVacant(n node) bool {
	switch n.kind {
	case list, object:
		_, filled := w.d.first(n)
		return !filled
	case opaque:
		return w.d.raw(n) == "false" || w.d.raw(n) == msgpackFalse
	}
	whole, _ := cutZeros(w.d.content(w.d, n))
	return whole == "" || whole == "0" || whole == "-1"
}

// listPath returns a path that goes through a map with [*], as if it were a list, or nil.
func (w *rewriter) listPath(states []uint64) *PathCount {
	for p := range w.Paths {
		for i, s := range w.patterns[p] {
			if states[p]>>i&1 != 0 && s.any && s.inBrackets && !w.patterns[p][:i].hasDeep() {
				return &w.report.Paths[p]
			}
		}
	}
	return nil
}

// missed reports a value or key that the path passes by because of its shape, if it should have changed.
func (w *rewriter) missed(n node, path *PathCount, ids bool, e *era) {
	if !n.isScalar() || e == nil || n.start == w.versionAt {
		return
	}
	if v := w.judge(w.d.scalar(n), question{ids, *e}); v.becomes.text != "" || v.problem != "" && n.kind == text && !isInteger(w.d.content(w.d, n)) {
		path.misshapen = true
		w.problem(n, "%s is an old item, in a shape that the path %s does not lead into: mend the save, or add a path to it", w.describe(n), path.Text)
	}
}
