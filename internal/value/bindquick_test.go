package value

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

// A new binder has no shortcuts, so it is the model for one that has seen much.
func TestShortcutsAgreeWithTheGeneralDecoder(t *testing.T) {
	type Inner struct{ Deep int16 }
	type scalars struct {
		A                    int8
		B                    uint16
		C                    int32
		D                    uint64
		MaxHP                int `itemreg:"max_hp"`
		On                   bool
		Text                 string `itemreg:",required"`
		Weight               float64
		AKeyOfSixteenLetters int
		*Inner
	}
	numbers := []any{int64(0), int64(127), int64(128), int64(-1), int64(65535), int64(65536), int64(math.MaxInt32), int64(math.MaxUint32), int64(1 << 40)}
	usual := map[string][]any{
		"a": numbers[:2], "b": numbers[:3], "c": numbers[:7], "d": numbers[4:], "max_hp": numbers[:7], "MaxHP": numbers[:2],
		"on": {true, false}, "text": {"", "x", strings.Repeat("y", 31), strings.Repeat("z", 32)}, "weight": {1.5, int64(2)},
		"akeyofsixteenletters": numbers[:3], "deep": numbers[:4], "unbound": {[]any{"x"}, "y"},
	}
	keys, odd := slices.Sorted(maps.Keys(usual)), append([]any{nil, true, 0.5, 3.0, "text"}, numbers...)
	fresh := func() *Binder {
		b, err := NewBinder(reflect.TypeFor[scalars]())
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
	rng, seasoned, fitted := rand.New(rand.NewPCG(1, 2)), fresh(), 0
	for range 5000 {
		fields := map[string]any{}
		for _, key := range keys {
			switch n := rng.IntN(30); {
			case n == 0:
				fields[key] = odd[rng.IntN(len(odd))]
			case n > 2:
				fields[key] = usual[key][rng.IntN(len(usual[key]))]
			}
		}
		data, err := Encode(fields)
		if err != nil {
			t.Fatal(err)
		}
		if data += strings.Repeat("\x01", rng.IntN(20)); rng.IntN(10) == 0 {
			data = data[:rng.IntN(len(data))]
		}
		var got, want scalars
		gotErr, wantErr := seasoned.Decode(data, nil, unsafe.Pointer(&got)), fresh().Decode(data, nil, unsafe.Pointer(&want))
		if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gives %+v, %v; want %+v, %v", data, got, gotErr, want, wantErr)
		}
		if gotErr == nil {
			fitted++
		}
	}
	if fitted < 2000 || fitted > 4500 {
		t.Errorf("%d of the items fit, which leaves one outcome hardly tested", fitted)
	}
}
