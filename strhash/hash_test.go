package strhash

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"
)

func TestFormat(t *testing.T) {
	const h Hash = 0xabc // of no name, so the same in every build
	for format, want := range map[string]string{
		"%v": "0x0000000000000abc", "%s": "0x0000000000000abc", "%#v": "0x0000000000000abc", "%+v": "0x0000000000000abc",
		"%q": `"0x0000000000000abc"`, "%-19v|": "0x0000000000000abc |",
		"%x": "abc", "%08X": "00000ABC", "%#x": "0xabc", "%d": "2748",
	} {
		if got := fmt.Sprintf(format, h); got != want {
			t.Errorf("%s gives %q, want %q", format, got, want)
		}
	}
}

func TestOnlyTheDebugBuildPrintsNames(t *testing.T) {
	h := Of("Packet_Login")
	Of("PACKET_LOGIN")
	want := h.Hex()
	if Debug {
		want = "Packet_Login"
	}
	if got := fmt.Sprint(h); got != want || h.String() != want {
		t.Errorf("printed %q and %q, want %q", got, h.String(), want)
	}
	if text, _ := h.MarshalText(); string(text) != fmt.Sprintf("0x%016x", uint64(h)) {
		t.Errorf("marshalled as %s", text)
	}
}

func TestJSON(t *testing.T) {
	data, err := json.Marshal(map[Hash]Hash{1: Of("Iron_Sword")})
	if want := `{"0x0000000000000001":"0x7feecebea66bc9ab"}`; string(data) != want || err != nil {
		t.Fatalf("marshalled as %s, %v", data, err)
	}
	var back map[Hash]Hash
	if err := json.Unmarshal(data, &back); err != nil || back[1] != 0x7feecebea66bc9ab {
		t.Errorf("read %x, %v", back, err)
	}
	if err := json.Unmarshal([]byte(`"Iron_Sword"`), new(Hash)); err == nil {
		t.Error("a name was read as a hash")
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"", "0", "0x", "0x0", "0XaF", "1x1", "0y1", "0x+1", "0x1_0", "0xg", "0x@", "0x:", "0x1 ", "0xffffffffffffffff", "0x00000000000000001",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want uint64
		wantOK := len(text) <= 18 && (strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X"))
		if wantOK {
			var err error
			want, err = strconv.ParseUint(text[2:], 16, 64)
			wantOK = err == nil
		}
		if got, ok := Parse(text); ok != wantOK || uint64(got) != want {
			t.Errorf("Parse(%q) = %x, %t", text, got, ok)
		}
	})
}

func BenchmarkOf(b *testing.B) {
	// Too many names for the branch predictor to learn their lengths.
	rng := rand.New(rand.NewPCG(1, 2))
	names := make([]string, 1<<16)
	for i := range names {
		names[i] = string(randomASCII(rng, 5+rng.IntN(12)+rng.IntN(12)+rng.IntN(8)))
	}
	for _, c := range []struct {
		name string
		sum  func(string) uint64
	}{{"folded", func(s string) uint64 { return uint64(Of(s)) }}, {"xxh3", xxh3.HashString}} {
		b.Run("impl="+c.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				c.sum(names[i&(len(names)-1)])
			}
		})
	}
}
