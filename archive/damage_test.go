package archive_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/archive"
)

// seal puts a right header and checksum around any body.
func seal(body string) []byte {
	data := binary.LittleEndian.AppendUint64([]byte("IRAR\x01L\x00\x00"), uint64(len(body)))
	data = append(data, body...)
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func TestEveryCutAndFlipIsFound(t *testing.T) {
	opts := &archive.Options{Types: sampleTypes}
	for _, name := range []string{"v1-little.hex", "v1-big.hex"} {
		whole := golden(t, name)
		refused := func(data []byte, want error) {
			t.Helper()
			var s sample
			for _, err := range []error{archive.Unmarshal(data, &s, opts), archive.Load(bytes.NewReader(data), &s, opts)} {
				if !errors.Is(err, want) || len(data) > 0 && errors.Is(err, io.EOF) || !reflect.DeepEqual(s, sample{}) {
					t.Fatalf("%x: error %v, want %v; loaded %+v", data, err, want, s)
				}
			}
		}
		for n := range len(whole) {
			refused(whole[:n], archive.ErrDamaged)
			for bit := range 8 {
				flipped := bytes.Clone(whole)
				flipped[n] ^= 1 << bit
				switch {
				case n < 4:
					refused(flipped, archive.ErrNotArchive)
				case n == 4 && bit > 0:
					refused(flipped, archive.ErrTooNew)
				default:
					refused(flipped, archive.ErrDamaged)
				}
			}
		}
		if err := archive.Unmarshal(append(whole, 0), new(sample), opts); !errors.Is(err, archive.ErrDamaged) {
			t.Errorf("with a byte added: %v", err)
		}
	}
}

func TestDataThatDoesNotFitIsAMismatch(t *testing.T) {
	const huge = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"
	pointer := func(a *archive.Archive) { archive.Pointer(a, new(*link)) }
	held := func(a *archive.Archive) { archive.Interface(a, new(any)) }
	set := func(a *archive.Archive) {
		archive.Map(a, new(map[uint8]bool), (*archive.Archive).Uint8, (*archive.Archive).Bool)
	}
	for _, c := range []struct {
		body, want string
		fn         func(*archive.Archive)
	}{
		{"", "ends too soon", pointer},
		{"\x00", "version 0", pointer},
		{"\x01\x00\x00", "1 bytes are left over", pointer},
		{"\x01\x02", "2 is not a bool", func(a *archive.Archive) { a.Bool(new(bool)) }},
		{"\x01" + huge, "a string claims", func(a *archive.Archive) { a.String(new(string)) }},
		{"\x01\xff" + huge, "more than 64 bits", pointer},
		{"\x01\x03123456789", "claims 2 elements", func(a *archive.Archive) { archive.Numbers(a, new([]int64)) }},
		{"\x01" + huge, "more than the data can hold", set},
		{"\x01\x03\x07\x00\x07\x01", "key 7 twice", set},
		{"\x01\x03", "object 1 of 1", pointer},
		{"\x01\x02", "found *archive_test.method where *archive_test.link is wanted", pointer},
		{"\x01\x01\x00\x03axe", `"axe" is not in Options.Types`, held},
		{"\x01\x01\x01", "type 1 of 0", held},
		{"\x01\x01\x00\x02pt", "where error is wanted", func(a *archive.Archive) { archive.Interface(a, new(error)) }},
	} {
		if err := load(seal(c.body), c.fn); !errors.Is(err, archive.ErrMismatch) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: error %v, want %q", c.body, err, c.want)
		}
	}
}

func TestAnIntNeverWraps(t *testing.T) {
	data := seal("\x01\x00\x00\x00\x00\x01\x00\x00\x00")
	var i int
	var u uint
	errInt, errUint := load(data, func(a *archive.Archive) { a.Int(&i) }), load(data, func(a *archive.Archive) { a.Uint(&u) })
	if bits.UintSize == 64 {
		if int64(i) != 1<<32 || uint64(u) != 1<<32 || errInt != nil || errUint != nil {
			t.Errorf("loaded %d, %v and %d, %v", i, errInt, u, errUint)
		}
	} else if !errors.Is(errInt, archive.ErrMismatch) || !errors.Is(errUint, archive.ErrMismatch) {
		t.Errorf("errors %v and %v", errInt, errUint)
	}
}

func TestNestedLengthsCannotMultiply(t *testing.T) {
	// Each level claims 16,382 children, which the bytes that are left could hold.
	data := seal(strings.Repeat("\x01\xff\x7f", 20_000))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := archive.Unmarshal(data, new(tree), nil)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, archive.ErrMismatch) || used > 4<<20 {
		t.Errorf("took %d bytes, error %v", used, err)
	}
}

func TestEndlessNestingIsRefused(t *testing.T) {
	err := archive.Unmarshal(seal(strings.Repeat("\x01\x02", 100_000)), new(tree), nil)
	if err == nil || !strings.Contains(err.Error(), "nest more than") {
		t.Errorf("error = %v", err)
	}
}

func FuzzUnmarshal(f *testing.F) {
	whole := golden(f, "v1-little.hex")
	f.Add(string(whole[16 : len(whole)-4]))
	f.Fuzz(func(t *testing.T, body string) {
		opts := &archive.Options{Types: sampleTypes}
		var s, again sample
		if archive.Unmarshal(seal(body), &s, opts) != nil {
			return
		}
		first, err := archive.Marshal(&s, opts)
		if err == nil {
			err = archive.Unmarshal(first, &again, opts)
		}
		if err != nil {
			t.Fatal(err)
		}
		if second, err := archive.Marshal(&again, opts); !bytes.Equal(first, second) {
			t.Errorf("saved as %x, then as %x, %v", first, second, err)
		}
	})
}
