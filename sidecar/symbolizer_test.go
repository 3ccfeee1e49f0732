package sidecar

import (
	"bufio"
	"errors"
	"io"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

func testSymbolizer() *Symbolizer {
	var s Symbolizer
	s.Add(0x7feecebea66bc9ab, "Iron_Sword")
	s.Add(0x7feecebea66bc9ab, "IRON_SWORD")
	s.Add(0xf4a9db0bd1f90e5e, "épée")
	s.Add(0xcbf43926, "digits")
	s.Add(0x050c5d7e, "a")
	s.Add(0xf95f9251, "moon_wand_26263")
	s.Add(0xf95f9251, "bone_bow_80028")
	s.Add(0, "nothing")
	return &s
}

func symbolize(t *testing.T, r io.Reader) string {
	t.Helper()
	var out strings.Builder
	if err := testSymbolizer().Copy(&out, r, nil); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestSymbolizer(t *testing.T) {
	// What stands between < and > is added, in brackets.
	for _, c := range []string{
		"give 0x7feecebea66bc9ab<Iron_Sword> to 7\n",
		"0X7FEECEBEA66BC9AB<Iron_Sword>",
		"item=7feecebea66bc9ab<Iron_Sword>,cbf43926<digits>;\r\n",
		"9218532805505173931<Iron_Sword>",
		"17629863060132400734<épée> -816881013577150882<épée>",
		"3421780262<digits> -873187034<digits> slot-3421780262<digits>",
		"0x00000000cbf43926<digits> 0xffffffffcbf43926<digits> 18446744072836364582<digits>",
		"0x50c5d7e<a> 050c5d7e<a> 50c5d7e<a>",
		"0xcbf43926u<digits> 9218532805505173931ULL<Iron_Sword>",
		"f95f9251<moon_wand_26263 or bone_bow_80028>",
		"\x1b[1;31m3421780262<digits>\x1b[0m",
		`"bad item:\n3421780262<digits>" id0xcbf43926<digits> item_cbf43926<digits> 物品cbf43926<digits>。`,
		"0 0x0 0x 873187034 0.3421780262 13421780262 cbf439260 xcbf43926 0x7feecebea66bc9ab0",
		"18446744077131331878 " + strings.Repeat("0", 40) + "cbf43926", // 2^64 above a hash, and too long
		"\xff\x00\xfe binary \xc3",
		"\xff",
		"",
	} {
		var in strings.Builder
		for part := range strings.SplitSeq(c, ">") {
			before, _, _ := strings.Cut(part, "<")
			in.WriteString(before)
		}
		want := strings.NewReplacer("<", " (", ">", ")").Replace(c)
		for _, r := range []io.Reader{strings.NewReader(in.String()), iotest.OneByteReader(strings.NewReader(in.String()))} {
			if got := symbolize(t, r); got != want {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		}
	}
}

func TestSymbolizerKeepsUTF16(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		got := symbolize(t, strings.NewReader(utf16(t, order, "剣 f4a9db0bd1f90e5e\r\n")))
		if want := utf16(t, order, "剣 f4a9db0bd1f90e5e (épée)\r\n"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSymbolizerReportsMatches(t *testing.T) {
	var got []Match
	err := testSymbolizer().Copy(io.Discard, strings.NewReader("1\n\n-873187034"), func(m Match) { got = append(got, m) })
	if want := []Match{{3, 0xcbf43926, []string{"digits"}}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("matches = %v, %v", got, err)
	}
}

func TestSymbolizerWritesALineBeforeTheNextArrives(t *testing.T) {
	src, log := io.Pipe()
	shown, dst := io.Pipe()
	go func() { dst.CloseWithError(testSymbolizer().Copy(dst, src, nil)) }()
	lines := bufio.NewReader(shown)
	for _, c := range [][2]string{{"\n", "\n"}, {"cbf43926\n", "cbf43926 (digits)\n"}} {
		if _, err := io.WriteString(log, c[0]); err != nil {
			t.Fatal(err)
		}
		if got, err := lines.ReadString('\n'); got != c[1] {
			t.Fatalf("got %q, %v", got, err)
		}
	}
	broken := errors.New("disk gone")
	log.CloseWithError(broken)
	if _, err := lines.ReadByte(); !errors.Is(err, broken) {
		t.Errorf("error = %v", err)
	}
}

type endless byte

func (c endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(c)
	}
	return len(p), nil
}

func TestSymbolizerMemoryIsFlat(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := testSymbolizer().Copy(io.Discard, io.LimitReader(endless('7'), 16<<20), nil)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || used > 1<<20 {
		t.Errorf("a 16 MiB word took %d bytes, %v", used, err)
	}
}

func FuzzSymbolizer(f *testing.F) {
	f.Add("x=-873187034 0xcbf43926u\x1b[0m")
	f.Fuzz(func(t *testing.T, log string) {
		if strings.Contains(log, "(") || strings.HasPrefix(log, "\xff\xfe") || strings.HasPrefix(log, "\xfe\xff") {
			t.Skip()
		}
		got := symbolize(t, strings.NewReader(log))
		if bytewise := symbolize(t, iotest.OneByteReader(strings.NewReader(log))); bytewise != got {
			t.Errorf("%q in one read, %q byte by byte", got, bytewise)
		}
		for _, names := range testSymbolizer().names {
			got = strings.ReplaceAll(got, " ("+strings.Join(names, " or ")+")", "")
		}
		if got != log {
			t.Errorf("%q became %q", log, got)
		}
	})
}
