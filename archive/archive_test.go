package archive_test

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"reflect"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/itemreg/itemreg/archive"
)

// method makes an object of a function.
type method struct{ fn func(*archive.Archive) }

func (m *method) Archive(a *archive.Archive) { m.fn(a) }

func save(t testing.TB, fn func(*archive.Archive)) []byte {
	t.Helper()
	data, err := archive.Marshal(&method{fn}, &archive.Options{BigEndian: true, Types: sampleTypes})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func load(data []byte, fn func(*archive.Archive)) error {
	return archive.Unmarshal(data, &method{fn}, &archive.Options{Types: sampleTypes})
}

func roundTrip[T any, P archive.Ptr[T]](t interface{ Fatal(...any) }, v *T, big bool) *T {
	opts := &archive.Options{BigEndian: big, Types: sampleTypes}
	data, err := archive.Marshal(P(v), opts)
	if err != nil {
		t.Fatal(err)
	}
	loaded := new(T)
	if err := archive.Unmarshal(data, P(loaded), opts); err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestRandomValuesComeBack(t *testing.T) {
	values := rapid.Custom(func(t *rapid.T) *sample {
		return &sample{
			i16: rapid.Int16().Draw(t, ""), i64: rapid.Int64().Draw(t, ""), i: rapid.Int().Draw(t, ""), u: rapid.Uint().Draw(t, ""),
			text:   strings.Repeat(rapid.String().Draw(t, ""), rapid.IntRange(0, 300).Draw(t, "")),
			raw:    rapid.SliceOf(rapid.Byte()).Draw(t, ""),
			shorts: rapid.SliceOf(rapid.Int16()).Draw(t, ""),
			floats: rapid.SliceOf(rapid.Float32()).Draw(t, ""),
			none:   rapid.SliceOfN(rapid.StringN(0, 60, -1), 150, 200).Draw(t, ""),
			counts: rapid.MapOf(rapid.String(), rapid.Int16()).Draw(t, ""),
		}
	})
	for seed := range 100 {
		s := values.Example(seed)
		if got := roundTrip(t, s, seed%2 == 0); !reflect.DeepEqual(got, s) {
			t.Fatalf("seed %d: saved %+v, loaded %+v", seed, s, got)
		}
	}
}

func TestFloatsKeepEveryBit(t *testing.T) {
	for _, bits := range []uint64{1 << 63, 0x7ff0000000000001, 0x7f8000017f800001, math.MaxUint64, 1} {
		s := &sample{f32: math.Float32frombits(uint32(bits >> 32)), f64: math.Float64frombits(bits)}
		got := roundTrip(t, s, true)
		if math.Float64bits(got.f64) != bits || math.Float32bits(got.f32) != uint32(bits>>32) {
			t.Errorf("%x came back as %x and %x", bits, math.Float64bits(got.f64), math.Float32bits(got.f32))
		}
	}
}

func TestAMillionLinksNeedNoStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	var head *link
	for i := range int32(1_000_000) {
		head = &link{i, head}
	}
	want := int32(999_999)
	for l := roundTrip(t, head, false); l != nil; l = l.next {
		if l.n != want {
			t.Fatalf("link %d holds %d", want, l.n)
		}
		want--
	}
	if want != -1 {
		t.Errorf("the list ends before link %d", want)
	}
}

func TestLoadReplacesWhatWasThere(t *testing.T) {
	got := newSample()
	if err := load(save(t, new(sample).Archive), got.Archive); err != nil || !reflect.DeepEqual(got, new(sample)) {
		t.Errorf("loaded %+v, %v", got, err)
	}
}

func TestASaveDoesNotReuseTheDataOfALoad(t *testing.T) {
	data := save(t, newSample().Archive)
	want := bytes.Clone(data)
	if err := load(data, func(*archive.Archive) {}); err == nil {
		t.Fatal("a load that read nothing succeeded")
	}
	save(t, (&link{n: 1}).Archive)
	if !bytes.Equal(data, want) {
		t.Errorf("the data became %x", data)
	}
}

func TestVersions(t *testing.T) {
	name, gold := "ann", uint32(5)
	v1 := func(a *archive.Archive) { a.String(&name) }
	var found int
	v2 := func(a *archive.Archive) {
		found = a.Version(2)
		archive.Object(a, &point{}) // has a version of its own
		a.Uint32(&gold)
	}
	v3 := func(a *archive.Archive) {
		if found = a.Version(3); found == 1 {
			a.String(&name)
			return
		}
		archive.Object(a, &point{})
		a.Uint32(&gold)
	}
	for version, old := range map[int]func(*archive.Archive){1: v1, 2: v2, 3: v3} {
		if err := load(save(t, old), v3); err != nil || found != version {
			t.Errorf("version %d loaded as %d, %v", version, found, err)
		}
	}
	for version, old := range map[int]func(*archive.Archive){1: v1, 2: v2} {
		err := load(save(t, v3), old)
		if !errors.Is(err, archive.ErrTooNew) || !strings.Contains(err.Error(), "method: ") ||
			!strings.Contains(err.Error(), "version 3, and this program reads up to "+strconv.Itoa(version)) {
			t.Errorf("version %d loading 3: %v", version, err)
		}
	}
}

func TestErrorsStick(t *testing.T) {
	first, n, ran := errors.New("first"), uint8(9), false
	data := save(t, func(a *archive.Archive) { a.Uint8(new(uint8)) })
	err := load(data, func(a *archive.Archive) {
		a.After(func() { ran = true })
		a.Fail(nil)
		a.Fail(first)
		a.Uint8(&n)
		a.Fail(errors.New("second"))
		if !errors.Is(a.Err(), first) {
			t.Errorf("Err() = %v", a.Err())
		}
	})
	if !errors.Is(err, first) || n != 9 || ran {
		t.Errorf("error %v, n = %d, After ran: %t", err, n, ran)
	}
}

func TestAfterSeesCompleteObjects(t *testing.T) {
	l := &link{1, &link{n: 2}}
	var seen int32
	fn := func(a *archive.Archive) {
		archive.Pointer(a, &l)
		a.After(func() {
			seen += l.next.n
			a.Fail(io.ErrClosedPipe)
		})
	}
	if err := load(save(t, fn), fn); seen != 2 || !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("saw %d, error %v", seen, err)
	}
}

type outer struct{ first point }

func (o *outer) Archive(*archive.Archive) {}

func TestAStructAndItsFirstFieldAreTwoObjects(t *testing.T) {
	var outers []*outer
	var points []*point
	for i := range int8(10) {
		o := &outer{point{i, i}}
		outers, points = append(outers, o, o), append(points, &o.first, &o.first)
	}
	fn := func(a *archive.Archive) {
		archive.Slice(a, &outers, archive.Pointer)
		archive.Slice(a, &points, archive.Pointer)
	}
	if err := load(save(t, fn), fn); err != nil {
		t.Fatal(err)
	}
	for i := range int8(10) {
		if p := points[2*i]; p != points[2*i+1] || outers[2*i] != outers[2*i+1] || *p != (point{i, i}) {
			t.Errorf("pair %d: loaded %v and %v", i, p, points[2*i+1])
		}
	}
}

func TestMapFuncHasAStableOrder(t *testing.T) {
	want := map[point]*link{}
	for i := range int8(50) {
		want[point{i % 7, i}] = &link{n: int32(i)}
	}
	m := want
	fn := func(a *archive.Archive) {
		archive.MapFunc(a, &m, func(p, q point) int { return cmp.Compare(p.y, q.y) }, archive.Object, archive.Pointer)
	}
	data := save(t, fn)
	if err := load(data, fn); err != nil || !reflect.DeepEqual(m, want) {
		t.Errorf("loaded %v, %v", m, err)
	}
	if !bytes.Equal(save(t, fn), data) {
		t.Error("a second save gave other bytes")
	}
}

type tree struct{ children []tree }

func (n *tree) Archive(a *archive.Archive) { archive.Objects(a, &n.children) }

type copied struct{ n int8 }

func (c copied) Archive(a *archive.Archive) { a.Int8(&c.n) }

func TestWhatCannotBeSavedIsRefused(t *testing.T) {
	points := []point{{}, {}}
	second := &points[1]
	loop := make([]tree, 1)
	loop[0].children = loop
	held := func(v any) func(*archive.Archive) { return func(a *archive.Archive) { archive.Interface(a, &v) } }
	for want, fn := range map[string]func(*archive.Archive){
		"add that type to Options.Types": held(&tree{}),
		"store &value":                   held(point{}),
		"or plain nil":                   held((*point)(nil)),
		"not an interface type":          func(a *archive.Archive) { archive.Interface(a, &second) },
		"not between 1 and 255":          func(a *archive.Archive) { a.Version(256) },
		"has a value receiver":           func(a *archive.Archive) { archive.Object(a, &copied{}) },
		"two calls of Version":           func(a *archive.Archive) { a.Version(1); new(sample).Archive(a) },
		"nest more than 10000 deep":      loop[0].Archive,
		"saved nothing":                  func(a *archive.Archive) { archive.Slice(a, &points, func(*archive.Archive, *point) {}) },
		"would load as two":              func(a *archive.Archive) { archive.Objects(a, &points); archive.Pointer(a, &second) },
		"hold it by pointer in both":     func(a *archive.Archive) { archive.Pointer(a, &second); archive.Object(a, second) },
		"NaN": func(a *archive.Archive) {
			archive.Map(a, &map[float64]bool{math.NaN(): true}, (*archive.Archive).Float64, (*archive.Archive).Bool)
		},
		"no stable order": func(a *archive.Archive) {
			archive.MapFunc(a, &map[int]int{1: 1, 2: 2}, func(int, int) int { return 0 }, (*archive.Archive).Int, (*archive.Archive).Int)
		},
	} {
		var out bytes.Buffer
		err := archive.Save(&out, &method{fn}, &archive.Options{Types: sampleTypes})
		if err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("want %q: wrote %d bytes, error %v", want, out.Len(), err)
		}
	}
	for _, root := range []archive.Archiver{nil, (*point)(nil)} {
		if _, err := archive.Marshal(root, nil); err == nil {
			t.Errorf("saved %#v", root)
		}
	}
	for _, types := range []map[string]archive.Archiver{{"a": nil}, {"a": &point{}, "b": &point{}}} {
		if _, err := archive.Marshal(&point{}, &archive.Options{Types: types}); err == nil {
			t.Errorf("accepted the types %v", types)
		}
	}
}

func TestLoadReadsOneArchiveAtATime(t *testing.T) {
	var stream bytes.Buffer
	for i := range int8(2) {
		if err := archive.Save(&stream, &point{i, i}, nil); err != nil {
			t.Fatal(err)
		}
	}
	var p point
	for i := range int8(2) {
		if err := archive.Load(&stream, &p, nil); err != nil || p != (point{i, i}) {
			t.Errorf("archive %d: %v, %v", i, p, err)
		}
	}
	if err := archive.Load(&stream, &p, nil); !errors.Is(err, io.EOF) || !errors.Is(err, archive.ErrDamaged) {
		t.Errorf("at the end: %v", err)
	}
}

func TestOneValueCanBeSavedConcurrently(t *testing.T) {
	s, want := newSample(), golden(t, "v1-big.hex")
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 50 {
				if got, err := archive.Marshal(s, &archive.Options{BigEndian: true, Types: sampleTypes}); !bytes.Equal(got, want) {
					t.Errorf("saved %x, %v", got, err)
				}
			}
		})
	}
	wg.Wait()
}
