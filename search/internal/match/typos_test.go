package match

import (
	"math/rand/v2"
	"testing"
)

// distance is the textbook table for edits in which a swap counts as one.
func distance(a, b []uint16) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			d[i][j] = min(d[i-1][j], d[i][j-1], d[i-1][j-1]) + 1
			if a[i-1] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-1][j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}

func TestAutomatonAgreesWithEditDistance(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	alphabet := []uint16{'a', 'z', 'я'}
	letter := func() uint16 { return alphabet[rng.IntN(len(alphabet))] }
	accepted := map[int]int{}
	for range 8000 {
		var w Word
		letters := make([]uint16, []int{4, 5, 7, 8, 9, 12, maxFuzzy}[rng.IntN(7)])
		for i := range letters {
			letters[i] = letter()
		}
		w.init(letters)

		// The text follows the word, and slips now and then.
		var text []uint16
		s := w.Start()
		for at := 0; len(text) < len(letters)+3 && !s.Dead(); at++ {
			if rng.IntN(len(letters)) == 0 {
				at = max(0, at+rng.IntN(3)-1)
			}
			c := letter()
			if at < len(letters) && rng.IntN(len(letters)) > 0 {
				c = letters[at]
			}
			text = append(text, c)
			needs, strict := s.Needs()
			w.Step(&s, w.Places(c))
			if strict && s.Dead() != (w.Places(c)&needs == 0) {
				t.Fatalf("%c after %c: Needs is wrong", letters, text)
			}
			if len(text) < len(letters)-3 && !s.Dead() {
				continue
			}
			want := distance(letters, text)
			if w.Accepts(&s) != (want <= w.Typos) || w.Accepts(&s) && w.typosAt(&s) != want {
				t.Fatalf("%c after %c: accepts %t with %d typos; the distance is %d", letters, text, w.Accepts(&s), w.typosAt(&s), want)
			}
			accepted[want]++
		}
	}
	if accepted[0] == 0 || accepted[1] == 0 || accepted[2] == 0 || accepted[3] == 0 {
		t.Errorf("not every distance came up: %v", accepted)
	}
}
