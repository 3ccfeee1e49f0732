package strhash

import (
	"hash/crc32"
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"
)

func TestPublishedVectors(t *testing.T) {
	for _, c := range []struct {
		hasher Hasher
		name   string
		want   uint64
	}{
		{Hasher{}, "Iron_Sword", 0x7feecebea66bc9ab},
		{Hasher{XXH3, false}, "ÉPÉE", 0xf4a9db0bd1f90e5e},
		{Hasher{XXH3, true}, "", 0x2d06800538d394c2},
		{Hasher{CRC32, false}, "123456789", 0xcbf43926},
		{Hasher{CRC32BZip2, false}, "123456789", 0xfc891918},
		{Hasher{CRC32BZip2, true}, "The quick brown fox jumps over the lazy dog", 0x459dee61},
		{Hasher{FNV1, false}, "a", 0x050c5d7e},
		{Hasher{FNV1a, false}, "A", 0xe40c292c},
		{Hasher{FNV1a64, false}, "a", 0xaf63dc4c8601ec8c},
		{Hasher{Lookup3, true}, "Four score and seven years ago", 0x17770551},
		{Hasher{Lookup3, true}, "", 0xdeadbeef},
		{Hasher{JOAAT, false}, "a", 0xca2e9442},
		{Hasher{JOAAT, true}, "The quick brown fox jumps over the lazy dog", 0x519e91f5},
		{Hasher{"md5", false}, "a", 0},
	} {
		if got := c.hasher.Sum(c.name); uint64(got) != c.want {
			t.Errorf("%v of %q = %x, want %x", c.hasher, c.name, got, c.want)
		}
	}
}

func randomASCII(rng *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(rng.IntN(128))
	}
	return b
}

func TestASCIIPathsMatchThePlainOnesAtEveryLength(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := range MaxName + 10 {
		for range 1 + 2000/(n+1) {
			name := string(randomASCII(rng, n))
			lowered := strings.ToLower(name)
			if got, want := uint64(Of(name)), xxh3.HashString(lowered); got != want {
				t.Fatalf("Of(%q) = %x, want %x", name, got, want)
			}
			if got := Fold(name); got != lowered {
				t.Fatalf("Fold(%q) = %q", name, got)
			}
			for _, a := range Algorithms() {
				if got, want := (Hasher{a, false}).Sum(name), (Hasher{a, true}).Sum(lowered); got != want {
					t.Fatalf("%s of %q = %x, want %x", a, name, got, want)
				}
			}
		}
	}
}

func TestAnAccentIsNoticedAtEveryPosition(t *testing.T) {
	for n := range 140 {
		for at := range n + 1 {
			name := strings.Repeat("Q", at) + "É" + strings.Repeat("Z", n-at)
			want := strings.ToLower(name)
			if uint64(Of(name)) != xxh3.HashString(want) {
				t.Fatalf("%q was not hashed as %q", name, want)
			}
			for _, a := range Algorithms() {
				if (Hasher{a, false}).Sum(name) != (Hasher{a, true}).Sum(want) {
					t.Fatalf("%s did not hash %q as %q", a, name, want)
				}
			}
		}
	}
}

func TestAlgorithmsMatchTheStandardLibrary(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for n := range 200 {
		b := append(randomASCII(rng, n), "é\xff"[:n%4]...)
		f1, f1a, f64 := fnv.New32(), fnv.New32a(), fnv.New64a()
		f1.Write(b)
		f1a.Write(b)
		f64.Write(b)
		for a, want := range map[Algorithm]uint64{
			CRC32: uint64(crc32.ChecksumIEEE(b)), FNV1: uint64(f1.Sum32()), FNV1a: uint64(f1a.Sum32()), FNV1a64: f64.Sum64(),
		} {
			if got := (Hasher{a, true}).Sum(string(b)); uint64(got) != want {
				t.Fatalf("%s of %q = %x, want %x", a, b, got, want)
			}
		}
	}
}

func TestASCIIAllocatesNothing(t *testing.T) {
	for _, n := range []int{1, 3, 8, 16, 32, 64, 65, 128, 129, 240, 241, MaxName} {
		name := strings.Repeat("X", n)
		folded := Fold(name)
		allocs := testing.AllocsPerRun(5, func() {
			Of(name)
			Fold(folded)
			for _, a := range Algorithms() {
				Hasher{a, false}.Sum(name)
				Hasher{a, true}.Sum(name)
				Hasher{a, false}.Fingerprint(name)
			}
		})
		if allocs != 0 {
			t.Errorf("%d bytes: %v allocations", n, allocs)
		}
	}
	packet := []byte("Iron_Sword")
	if allocs := testing.AllocsPerRun(5, func() { Of(string(packet)) }); allocs != 0 {
		t.Errorf("a name converted from bytes: %v allocations", allocs)
	}
}

func TestBitsIsTheSizeOfTheSums(t *testing.T) {
	for _, a := range append(Algorithms(), "") {
		h := Hasher{Algorithm: a}
		if wide := h.Sum("iron_sword")>>32 != 0; wide != (h.Bits() == 64) {
			t.Errorf("%s: Bits() = %d, but a sum is %x", a, h.Bits(), h.Sum("iron_sword"))
		}
	}
}

func TestCheckFollowsCaseSensitivity(t *testing.T) {
	if got := (Hasher{CRC32, false}).Fingerprint("Iron_Sword"); got != 0x7feecebea66bc9ab {
		t.Errorf("folded check = %x", got)
	}
	if got := (Hasher{CRC32, true}).Fingerprint("Iron_Sword"); got != xxh3.HashString("Iron_Sword") {
		t.Errorf("case-sensitive check = %x", got)
	}
}

func TestParseAlgorithm(t *testing.T) {
	for text, want := range map[string]Algorithm{"": XXH3, "FNV1a": FNV1a, "crc32-bzip2": CRC32BZip2} {
		if got, err := ParseAlgorithm(text); got != want || err != nil {
			t.Errorf("ParseAlgorithm(%q) = %q, %v", text, got, err)
		}
	}
	_, err := ParseAlgorithm("md5")
	for _, a := range Algorithms() {
		if err == nil || !strings.Contains(err.Error(), string(a)) {
			t.Errorf("error %v does not list %s", err, a)
		}
	}
}

func FuzzOf(f *testing.F) {
	for _, seed := range []string{"", "Iron_Sword", "Straße", "a\xffB", "Ꭰꭰ", "0x1f"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		folded := Fold(name)
		if got, want := uint64(Of(name)), xxh3.HashString(folded); got != want {
			t.Errorf("Of(%q) = %x, want %x", name, got, want)
		}
		if CheckName(name) == nil && Fold(folded) != folded {
			t.Errorf("%+q folds to %+q and then to %+q", name, folded, Fold(folded))
		}
	})
}
