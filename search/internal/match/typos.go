package match

// A State is a word's typo automaton after some letters of a text. A typo is a
// letter added, dropped or changed, or two neighbours swapped.
//
// Bit i of a row says that the text so far can be read as the word's first i
// letters. The rows differ in how many more typos that reading may still make.
type State struct {
	twoLeft, oneLeft, noneLeft uint64
	// The readings that will reach the row if the next letter completes a swap.
	swapOne, swapNone uint64
}

// Start returns the state before any letter.
func (w *Word) Start() State {
	switch w.Typos {
	case 2:
		return State{twoLeft: 1, oneLeft: 0b11, noneLeft: 0b111}
	case 1:
		return State{oneLeft: 1, noneLeft: 1 | 0b10&w.anyTypo}
	}
	return State{noneLeft: 1}
}

// Places returns the set that has bit i+1 wherever c is the word's letter i.
func (w *Word) Places(c uint16) uint64 {
	if i := int(c - 'a'); i < len(w.latinPlaces) {
		return w.latinPlaces[i]
	}
	var places uint64
	for i, have := range w.notLatin {
		if have == c {
			places |= 2 << i
		}
	}
	return places
}

// Step advances s over a letter of the text, given as its Places.
func (w *Word) Step(s *State, places uint64) {
	two := s.twoLeft << 1 & places
	one := s.oneLeft<<1&places | s.twoLeft | (s.twoLeft|two)<<1 | s.swapOne&(places<<1)
	none := s.noneLeft<<1&places | s.oneLeft | ((s.oneLeft|one)<<1|s.swapNone&(places<<1))&w.anyTypo
	s.swapOne, s.swapNone = s.twoLeft<<2&places, s.oneLeft<<2&places
	s.twoLeft, s.oneLeft, s.noneLeft = two, one, none
}

// Dead reports whether no further letters can lead to a match.
func (s *State) Dead() bool { return s.noneLeft == 0 }

// Needs returns the places of which the next letter must have one. If a typo is
// still to spare, any letter will do and ok is false.
func (s *State) Needs() (places uint64, ok bool) {
	return s.noneLeft<<1 | s.swapNone>>1, s.oneLeft == 0
}

// Accepts reports whether the letters so far are the whole word, within its typos.
func (w *Word) Accepts(s *State) bool { return s.noneLeft&w.end != 0 }

// typosAt returns the fewest typos of an accepting state.
func (w *Word) typosAt(s *State) int {
	switch {
	case s.twoLeft&w.end != 0:
		return w.Typos - 2
	case s.oneLeft&w.end != 0:
		return w.Typos - 1
	}
	return w.Typos
}
