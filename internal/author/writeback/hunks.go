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

// hunksBack returns a hunk for each changed line or, if lines came or went, one for all.
func hunksBack(oldData, newData []byte) (hunks []hunk) {
	add := func(line int, old, now [][]byte) {
		a, b := bytes.Join(old, nil), bytes.Join(now, nil)
		head, tail := commonEnds(a, b, func(x, y byte) bool { return x == y })
		hunks = append(hunks, hunk{Line: line, Lines: len(now), Sum: uint32(xxh3.Hash(b)), Head: head, Tail: tail, Old: a[head : len(a)-tail]})
	}
	old, now := linesOf(oldData), linesOf(newData)
	if len(old) != len(now) {
		head, tail := commonEnds(old, now, bytes.Equal)
		head = max(head-1, 0) // the line before shows where lines are to come back
		add(head, old[head:len(old)-tail], now[head:len(now)-tail])
		return hunks
	}
	for i := range old {
		if !bytes.Equal(old[i], now[i]) {
			add(i, old[i:i+1], now[i:i+1])
		}
	}
	return hunks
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
