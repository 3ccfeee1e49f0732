package itemreg

import "slices"

// The keys of a page fall into groups of about three, by their lowest bits. Each
// group has a pilot: an odd multiplier that was searched for until it sent the
// group's keys to vacant buckets. So a page can be four fifths full with hardly a chain.
type pilots [pilotsPerPage]uint16

const pilotsPerPage = 64

func (p *pilots) bucketOf(h StringHash) uint8 { return steer(uint32(h), p[h%pilotsPerPage]) }

func steer(key uint32, pilot uint16) uint8 { return uint8(key * uint32(pilot) >> 24) }

// A pilotSearch finds the pilots of one page after another.
type pilotSearch struct {
	keys, grouped []uint32
	taken         [pageLen]int32 // how many keys each bucket has
}

func (s *pilotSearch) reset()           { s.keys = s.keys[:0] }
func (s *pilotSearch) add(h StringHash) { s.keys = append(s.keys, uint32(h)) }

// run returns pilots for the keys, and how many keys are not the first in their
// bucket. It returns the hint, which may be nil, if that leaves none.
func (s *pilotSearch) run(hint *pilots) (_ *pilots, chained int) {
	if hint != nil && s.fits(hint) {
		return hint, 0
	}
	var starts [pilotsPerPage + 1]int32
	for _, key := range s.keys {
		starts[key%pilotsPerPage]++
	}
	order := largestFirst((*[pilotsPerPage]int32)(starts[:]))
	for g := range pilotsPerPage {
		starts[g+1] += starts[g]
	}
	s.grouped = slices.Grow(s.grouped[:0], len(s.keys))[:len(s.keys)]
	for _, key := range s.keys {
		starts[key%pilotsPerPage]--
		s.grouped[starts[key%pilotsPerPage]] = key
	}

	found := new(pilots)
	clear(s.taken[:])
	for _, g := range order {
		pilot, clashes := s.claim(s.grouped[starts[g]:starts[g+1]])
		found[g], chained = pilot, chained+clashes
	}
	return found, chained
}

func (s *pilotSearch) fits(p *pilots) bool {
	var seen [pageLen]uint8
	var clash uint8
	for _, key := range s.keys {
		i := p.bucketOf(StringHash(key))
		clash, seen[i] = clash|seen[i], 1
	}
	return clash == 0
}

// largestFirst orders the groups so that the large ones choose while most buckets are vacant.
func largestFirst(sizes *[pilotsPerPage]int32) (order [pilotsPerPage]uint8) {
	const large = 15 // groups from this size on count as equal
	var next [large + 2]uint8
	for _, size := range sizes {
		next[large+1-min(size, large)]++
	}
	for rank := range large {
		next[rank+1] += next[rank]
	}
	for g, size := range sizes {
		rank := large - min(size, large)
		order[next[rank]] = uint8(g)
		next[rank]++
	}
	return order
}

const (
	// pilotStep is twice an odd number, so the pilots tried are all the odd ones, in a scattered order.
	pilotStep = 0x9e36
	// patience is how many pilots a group tries before it settles for more clashes. Most need under ten.
	patience = 512
)

// claim takes buckets for a group. It returns the pilot, and how many of the buckets were taken already.
func (s *pilotSearch) claim(keys []uint32) (pilot uint16, clashes int) {
	if pilot = 1; len(keys) == 0 {
		return pilot, 0
	}
	// This loop is most of the search. With four keys in registers it needs no inner one.
	last := len(keys) - 1
	a, b, c, d := keys[0], keys[min(1, last)], keys[min(2, last)], keys[min(3, last)]
	for range patience {
		pilot += pilotStep
		if s.taken[steer(a, pilot)]|s.taken[steer(b, pilot)]|s.taken[steer(c, pilot)]|s.taken[steer(d, pilot)] == 0 && s.take(keys, pilot, 0) == 0 {
			return pilot, 0
		}
	}
	for allowed := 1; ; allowed *= 2 {
		for range patience / 8 {
			pilot += pilotStep
			if clashes = s.take(keys, pilot, allowed); clashes <= allowed {
				return pilot, clashes
			}
		}
	}
}

// take returns how many keys would clash under a pilot, with earlier ones or each other.
// If that is allowed, it takes their buckets.
func (s *pilotSearch) take(keys []uint32, pilot uint16, allowed int) (clashes int) {
	for _, key := range keys {
		clashes += oneIf(s.taken[steer(key, pilot)] != 0)
		s.taken[steer(key, pilot)]++
	}
	if clashes > allowed {
		for _, key := range keys {
			s.taken[steer(key, pilot)]--
		}
	}
	return clashes
}
