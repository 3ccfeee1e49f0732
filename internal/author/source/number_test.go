package source

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestPlainNumbersAreReadAsTheGeneralWayReadsThem(t *testing.T) {
	rng, plains := rand.New(rand.NewPCG(1, 2)), 0
	for range 100_000 {
		text := make([]byte, 1+rng.IntN(17))
		for i := range text {
			text[i] = "0012345678901234567899..-"[rng.IntN(25)]
		}
		no := notation{declared: []string{"", ".", ","}[rng.IntN(3)], semicolons: rng.IntN(2) == 0, sawComma: rng.IntN(2) == 0}
		plain, ok := no.plainNumber(string(text))
		if !ok {
			continue
		}
		plains++
		number := no.choose(string(text), readNumeral(string(text)))
		want, _ := numberValue(number)
		f, isFloat := want.(float64)
		if isCode(number) || isFloat != (plain.decimals > 0) || isFloat && math.Float64bits(f) != math.Float64bits(plain.float()) || !isFloat && want != plain.int() {
			t.Fatalf("%s under %+v: %+v, want %v", text, no, plain, want)
		}
	}
	if plains < 10_000 {
		t.Errorf("only %d texts were plain", plains)
	}
}
