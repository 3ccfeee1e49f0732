package sidecar

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/itemreg/itemreg/internal/syntax/namelist"
	"github.com/itemreg/itemreg/strhash"
)

const golden = "# itemreg names: xxh3\n7feecebea66bc9ab Iron_Sword\nf4a9db0bd1f90e5e ÉPÉE\n"

var (
	goldenEntries = []Entry{{0x7feecebea66bc9ab, "Iron_Sword", 2}, {0xf4a9db0bd1f90e5e, "ÉPÉE", 3}}
	fnv1a         = strhash.Hasher{Algorithm: strhash.FNV1a}
)

func utf16(t *testing.T, order unicode.Endianness, s string) string {
	t.Helper()
	wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
	if err != nil {
		t.Fatal(err)
	}
	return wide
}

func TestWriteSortsACopy(t *testing.T) {
	entries := []Entry{goldenEntries[1], goldenEntries[0]}
	var out strings.Builder
	if err := Write(&out, strhash.Hasher{}, entries); err != nil || out.String() != golden {
		t.Errorf("Write = %q, %v", out.String(), err)
	}
	if entries[0] != goldenEntries[1] {
		t.Error("Write reordered its argument")
	}
}

func TestWriteUsesEightDigitsFor32Bits(t *testing.T) {
	var out strings.Builder
	err := Write(&out, strhash.Hasher{Algorithm: strhash.FNV1, CaseSensitive: true}, []Entry{{Hash: 0x050c5d7e, Name: "a"}})
	if want := "# itemreg names: fnv1 case-sensitive\n050c5d7e a\n"; err != nil || out.String() != want {
		t.Errorf("Write = %q, %v", out.String(), err)
	}
}

func TestWriteRefusesWhatCannotBeReadBack(t *testing.T) {
	entries := []Entry{{Hash: 1, Name: "wrong_hash"}}
	for _, name := range []string{"", "two\nlines", " padded", "bad\xff", strings.Repeat("x", 1025)} {
		entries = append(entries, Entry{Hash: strhash.Of(name), Name: name})
	}
	for _, e := range entries {
		var out bytes.Buffer
		if err := Write(&out, strhash.Hasher{}, []Entry{goldenEntries[0], e}); err == nil || out.Len() > 0 {
			t.Errorf("%.20q: wrote %d bytes, error %v", e.Name, out.Len(), err)
		}
	}
}

func TestReadAcceptsFilesAsEditorsSaveThem(t *testing.T) {
	crlf := strings.ReplaceAll(golden, "\n", "\r\n")
	for form, file := range map[string]string{
		"clean":           golden,
		"byte order mark": "\ufeff" + golden,
		"CRLF":            crlf,
		"CR":              strings.ReplaceAll(golden, "\n", "\r"),
		"no last newline": strings.TrimSpace(golden),
		"trailing space":  strings.ReplaceAll(golden, "\n", " \t\n") + "\n\n",
		"tab and 0x":      strings.Replace(golden, "7feecebea66bc9ab ", "0x7FEECEBEA66BC9AB\t", 1),
		"UTF-16LE":        utf16(t, unicode.LittleEndian, crlf),
		"UTF-16BE":        utf16(t, unicode.BigEndian, golden),
	} {
		entries, problems, err := Read(iotest.OneByteReader(strings.NewReader(file)), strhash.Hasher{})
		if !slices.Equal(entries, goldenEntries) || problems != nil || err != nil {
			t.Errorf("%s: %v, %v, %v", form, entries, problems, err)
		}
	}
}

func TestReadReportsEachBadLine(t *testing.T) {
	file := "# itemreg names: crc32\ne40c292c b\nlonely\nxyz name\ne40c292c \xe9p\xe9e\n" +
		strings.Repeat("f", 1<<20) + "\ne40c292c A\n"
	entries, problems, err := Read(strings.NewReader(file), fnv1a)
	if want := []Entry{{0xe40c292c, "A", 7}}; err != nil || !slices.Equal(entries, want) {
		t.Errorf("entries = %v, %v", entries, err)
	}
	want := []string{"crc32, not fnv1a", `"b" hashes to e70c2de5, not e40c292c`, "lonely", "xyz", "not UTF-8", "too long"}
	if len(problems) != len(want) {
		t.Fatalf("problems = %v", problems)
	}
	for i, p := range problems {
		if p.Line != i+1 || !strings.Contains(p.Message, want[i]) {
			t.Errorf("problem %v, want %q on line %d", p, want[i], i+1)
		}
	}
}

func TestReadReturnsTheReadersError(t *testing.T) {
	broken := errors.New("disk gone")
	if _, _, err := Read(iotest.ErrReader(broken), fnv1a); !errors.Is(err, broken) {
		t.Errorf("error = %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{golden, "\xff\xfe#\x00", "1;2;a\n-5,b", "0x1 a\rb"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		list, err := namelist.Read(strings.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		list.Hasher()
		hashed, _ := list.Hashed(fnv1a)
		var entries []Entry
		for _, e := range hashed {
			if strhash.CheckName(e.Name) == nil {
				entries = append(entries, Entry(e))
			}
		}
		var out bytes.Buffer
		if err := Write(&out, fnv1a, entries); err != nil {
			t.Fatal(err)
		}
		again, problems, err := Read(&out, fnv1a)
		set := func(entries []Entry) map[string]strhash.Hash {
			m := map[string]strhash.Hash{}
			for _, e := range entries {
				m[e.Name] = e.Hash
			}
			return m
		}
		if err != nil || problems != nil || !reflect.DeepEqual(set(again), set(entries)) {
			t.Errorf("wrote %v, read %v, %v, %v", entries, again, problems, err)
		}
	})
}
