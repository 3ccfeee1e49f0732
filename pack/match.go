package pack

import (
	"encoding/binary"
	"math/bits"
)

// A match is a run of bytes that lies at from in a source, and at to in a target.
type match struct{ from, to, length int }

const (
	// minMatch is about the size of the two steps that a copy adds to a patch.
	minMatch = 24
	// window is the length of the runs by which a match is found.
	window = 16
)

// matches returns runs of the target that the source has too, in the target's
// order and without overlap. Apart from a common start and end, a match grows
// from a window that the source has only once, so that the repeated parts of JSON
// do not lead it astray. The time is linear.
func matches(source, target []byte) (found []match) {
	at, end := 0, len(target)
	if n := commonStart(source, target); n >= minMatch {
		found, at = append(found, match{0, 0, n}), n
	}
	tail := commonEnd(source, target[at:])
	if tail >= minMatch {
		end -= tail
	}
	if end-at >= minMatch && len(source) >= minMatch {
		places := placeWindows(source)
		for free := at; at+window <= end; at++ {
			from := int(*places.of(target[at:])) - 1
			if from < 0 {
				continue
			}
			after := commonStart(source[from:], target[at:end])
			if after < window {
				continue
			}
			if before := commonEnd(source[:from], target[free:at]); before+after >= minMatch {
				found = append(found, match{from - before, at - before, before + after})
				free = at + after
				at = free - 1
			}
		}
	}
	if tail >= minMatch {
		found = append(found, match{len(source) - tail, end, tail})
	}
	return found
}

// windowPlaces has, by the hash of a window, one more than its offset. It has zero
// if no window has that hash, and -1 if several have.
type windowPlaces []int32

func placeWindows(source []byte) windowPlaces {
	places := make(windowPlaces, len(source))
	for at := range len(source) - window + 1 {
		if place := places.of(source[at:]); *place == 0 {
			*place = int32(at + 1)
		} else {
			*place = -1
		}
	}
	return places
}

func (p windowPlaces) of(b []byte) *int32 {
	i, _ := bits.Mul64(scatter(scatter(binary.LittleEndian.Uint64(b))^binary.LittleEndian.Uint64(b[8:window])), uint64(len(p)))
	return &p[i]
}

func commonStart(a, b []byte) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func commonEnd(a, b []byte) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
