package archive_test

import (
	"bytes"
	"encoding/hex"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/archive"
	"github.com/itemreg/itemreg/strhash"
)

// sample has a value of every kind.
type sample struct {
	yes       bool
	i8        int8
	u8        uint8
	i16       int16
	u16       uint16
	i32       int32
	u32       uint32
	i64       int64
	u64       uint64
	i         int
	u         uint
	f32       float32
	f64       float64
	hash      strhash.Hash
	text      string
	raw       []byte
	shorts    []int16
	floats    []float32
	hashes    []strhash.Hash
	none      []string
	empty     []string
	counts    map[string]int16
	at        point
	path      []point
	self      *sample
	a, b, end *link
	things    []any
}

func (s *sample) Archive(a *archive.Archive) {
	a.Version(3)
	a.Bool(&s.yes)
	a.Int8(&s.i8)
	a.Uint8(&s.u8)
	a.Int16(&s.i16)
	a.Uint16(&s.u16)
	a.Int32(&s.i32)
	a.Uint32(&s.u32)
	a.Int64(&s.i64)
	a.Uint64(&s.u64)
	a.Int(&s.i)
	a.Uint(&s.u)
	a.Float32(&s.f32)
	a.Float64(&s.f64)
	a.Hash(&s.hash)
	a.String(&s.text)
	a.Bytes(&s.raw)
	archive.Numbers(a, &s.shorts)
	archive.Numbers(a, &s.floats)
	archive.Numbers(a, &s.hashes)
	archive.Slice(a, &s.none, (*archive.Archive).String)
	archive.Slice(a, &s.empty, (*archive.Archive).String)
	archive.Map(a, &s.counts, (*archive.Archive).String, (*archive.Archive).Int16)
	archive.Object(a, &s.at)
	archive.Objects(a, &s.path)
	archive.Pointer(a, &s.self)
	archive.Pointer(a, &s.a)
	archive.Pointer(a, &s.b)
	archive.Pointer(a, &s.end)
	archive.Slice(a, &s.things, archive.Interface)
}

type point struct{ x, y int8 }

func (p *point) Archive(a *archive.Archive) {
	a.Int8(&p.x)
	a.Int8(&p.y)
}

type link struct {
	n    int32
	next *link
}

func (l *link) Archive(a *archive.Archive) {
	a.Int32(&l.n)
	archive.Pointer(a, &l.next)
}

var sampleTypes = map[string]archive.Archiver{"pt": (*point)(nil), "link": (*link)(nil)}

func newSample() *sample {
	ring := &link{n: 7}
	ring.next = ring
	s := &sample{
		yes: true, i8: -2, u8: 200, i16: -3, u16: 0x0102, i32: -4, u32: 0x01020304, i64: -5, u64: 0x0102030405060708,
		i: -6, u: 7, f32: 1.5, f64: -math.Pi, hash: strhash.Of("Iron_Sword"), text: "剣", raw: []byte{0, 255},
		shorts: []int16{1, -2}, floats: []float32{1}, hashes: []strhash.Hash{0x1122334455667788}, empty: []string{},
		counts: map[string]int16{"b": 2, "a": 1}, at: point{1, 2}, path: []point{{3, 4}},
		a: ring, b: ring, things: []any{&point{5, 6}, nil, ring, &point{7, 8}},
	}
	s.self = s
	return s
}

// golden reads a file of hex bytes with # comments.
func golden(t testing.TB, name string) []byte {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var digits string
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		digits += strings.Join(strings.Fields(line), "")
	}
	data, err := hex.DecodeString(digits)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestGoldenFiles(t *testing.T) {
	for name, big := range map[string]bool{"v1-little.hex": false, "v1-big.hex": true} {
		want := golden(t, name)
		got, err := archive.Marshal(newSample(), &archive.Options{BigEndian: big, Types: sampleTypes})
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: saved\n%x, %v; want\n%x", name, got, err, want)
		}
		s := new(sample)
		if err := archive.Unmarshal(want, s, &archive.Options{Types: sampleTypes}); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		clear(want) // nothing loaded may point into the data
		if !reflect.DeepEqual(s, newSample()) {
			t.Errorf("%s: loaded %+v", name, s)
		}
		if s.self != s || s.a != s.b || s.a.next != s.a || s.things[2] != s.a {
			t.Errorf("%s: pointers that were equal are not", name)
		}
	}
}
