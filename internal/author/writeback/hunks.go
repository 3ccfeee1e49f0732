package writeback

import (
	"bytes"

	"github.com/zeebo/xxh3"
)

// A hunk leads from some lines of a file back to what stood there before.
type hunk struct {
	_msgpack struct{} `msgpack:",as_array"` //nolint:unused // the library reads the tag

	Line, Lines int
	Sum         uint32 // of those lines
	Head, Tail  int    // the bytes at their start and end that stay
	Old         []byte // what stood in between
}

func linesOf(data []byte) [][]byte { return bytes.SplitAfter(data, []byte("\n")) }

// commonEnds counts the elements that two lists start with, and the further ones that they end with.
func commonEnds[E any](a, b []E, same func(x, y E) bool) (head, tail int) {
	most := min(len(a), len(b))
	for head < most && same(a[head], b[head]) {
		head++
	}
	for head+tail < most && same(a[len(a)-1-tail], b[len(b)-1-tail]) {
		tail++
	}
	return head, tail
}

// hunksBack returns a hunk for each changed line or, where lines came or went, one for each such stretch.
func hunksBack(oldData, newData []byte) (hunks []hunk) {
	old, now := linesOf(oldData), linesOf(newData)
	add := func(from, to linePair) {
		a, b := bytes.Join(old[from.old:to.old], nil), bytes.Join(now[from.now:to.now], nil)
		head, tail := commonEnds(a, b, func(x, y byte) bool { return x == y })
		hunks = append(hunks, hunk{Line: from.now, Lines: to.now - from.now, Sum: uint32(xxh3.Hash(b)), Head: head, Tail: tail, Old: a[head : len(a)-tail]})
	}
	trimmed := func(from, to linePair) (linePair, linePair) {
		head, tail := commonEnds(old[from.old:to.old], now[from.now:to.now], bytes.Equal)
		return from.plus(head), to.plus(-tail)
	}
	from, end := trimmed(linePair{}, linePair{len(old), len(now)})
	var stayed []linePair
	if len(old) != len(now) {
		stayed = linesThatStayed(old, now, from, end)
	}
	for _, next := range append(stayed, end) {
		if at, to := trimmed(from, next); to.old-at.old != to.now-at.now {
			add(at.plus(-min(at.now, 1)), to) // the line before shows where lines are to come back
		} else {
			for ; at != to; at = at.plus(1) {
				if !bytes.Equal(old[at.old], now[at.now]) {
					add(at, at.plus(1))
				}
			}
		}
		from = next.plus(1)
	}
	return hunks
}

// guardOf returns a hunk that changes nothing, and fits only while a line is as it is.
func guardOf(data []byte, line int) hunk {
	text := bytes.SplitAfterN(data, []byte("\n"), line+2)[line]
	return hunk{Line: line, Lines: 1, Sum: uint32(xxh3.Hash(text)), Head: len(text)}
}

// A linePair is the index of a line before a change, and of one after it.
type linePair struct{ old, now int }

func (p linePair) plus(n int) linePair { return linePair{p.old + n, p.now + n} }

// linesThatStayed returns the lines of a stretch that it has just once, both before and after. A change
// moves no lines, so the first that are in order will do.
func linesThatStayed(old, now [][]byte, from, to linePair) (stayed []linePair) {
	const several = -1
	index := func(lines [][]byte, from, to int) map[string]int {
		at := make(map[string]int, to-from)
		for i := from; i < to; i++ {
			if _, seen := at[string(lines[i])]; seen {
				at[string(lines[i])] = several
			} else {
				at[string(lines[i])] = i
			}
		}
		return at
	}
	before, after := index(old, from.old, to.old), index(now, from.now, to.now)
	for i := from.now; i < to.now; i++ {
		if was, had := before[string(now[i])]; had && was >= from.old && after[string(now[i])] != several {
			stayed, from.old = append(stayed, linePair{was, i}), was+1
		}
	}
	return stayed
}

// goBack applies hunks, whose lines may have moved. It reports false if one of them has changed.
func goBack(data []byte, hunks []hunk) (old []byte, ok bool) {
	lines := linesOf(data)
	starts := make([]int, len(lines)+1)
	for i, line := range lines {
		starts[i+1] = starts[i] + len(line)
	}
	done, shift, work := 0, 0, 8*len(data) // bytes that searches may hash
	for _, h := range hunks {
		fits := func(line int) bool {
			if line < done || h.Lines < 0 || h.Lines > len(lines)-line {
				return false
			}
			text := data[starts[line]:starts[line+h.Lines]]
			work -= len(text)
			return uint32(xxh3.Hash(text)) == h.Sum && min(h.Head, h.Tail) >= 0 && h.Tail <= len(text)-h.Head
		}
		at := h.Line + shift
		for distance := 1; !fits(at); distance++ { // nearest first, on either side
			if at += distance * (1 - 2*(distance%2)); distance > 2*len(lines) || work < 0 {
				return nil, false
			}
		}
		end := starts[at+h.Lines]
		old = append(append(append(old, data[starts[done]:starts[at]+h.Head]...), h.Old...), data[end-h.Tail:end]...)
		done, shift = at+h.Lines, at-h.Line
	}
	return append(old, data[starts[done]:]...), true
}
