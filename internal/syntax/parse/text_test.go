package parse

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func wantError(t *testing.T, err error, want ...string) {
	t.Helper()
	for _, w := range want {
		if err == nil || !strings.Contains(err.Error(), w) {
			t.Errorf("error = %v; want one with %q", err, w)
		}
	}
}

func TestDecode(t *testing.T) {
	for _, c := range []struct{ data, encoding, want string }{
		{"\xEF\xBB\xBFid,é", "", "id,é"},
		{"\xEF\xBB\xBFid,é", "gbk", "id,é"},
		{"\xFF\xFEi\x00d\x00\xE9\x00", "", "idé"},
		{"\xFE\xFF\x00i\x00d\x00\xE9", "", "idé"},
		{"i\x00d\x00,\x00\xE9\x00", "utf-16le", "id,é"},
		{"\x00i\x00d\x00,\x00\xE9", "utf-16be", "id,é"},
		{"\xFF\xFE\x00\x00i\x00\x00\x00", "", "i"},
		{"\xCC\xFA\xBD\xA3", "GBK", "铁剑"},
		{"\x8C\x95", "cp932", "剣"},
		{"\xE9p\xE9e", "windows-1252", "épée"},
	} {
		if got, err := Decode("f", []byte(c.data), TextOptions{Encoding: c.encoding}); got != c.want || err != nil {
			t.Errorf("Decode(%q, %q) = %q, %v; want %q", c.data, c.encoding, got, err, c.want)
		}
		text, _ := ReadText("f", []byte(c.data), TextOptions{Encoding: c.encoding})
		if again, err := text.Encode(c.want); string(again) != c.data || err != nil {
			t.Errorf("%q in %q is written back as %q, %v", c.data, c.encoding, again, err)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for _, c := range []struct{ data, encoding, want string }{
		{"id\r\na\r\n\xCC\xFA\xBD\xA3", "", "f:3: the bytes CC FA BD A3 are not UTF-8: save the file as UTF-8, or name its encoding with --encoding"},
		{"id\na\xEF\xBF\xBD", "", "f:2: has U+FFFD"},
		{"id\n\x81", "gbk", "f:2: has bytes that are not gbk"},
		{"\xFF\xFEi\x00\x00\xD8", "", "not UTF-16"},
		{"name,label\nsword,Sword\x00\n", "", "f:2: has a NUL"},
		{"i\x00d\x00", "", "name its encoding with --encoding"},
		{"id", "klingon", "unknown encoding"},
		{"\n```csv\nid\n```", "", "f:2: starts with a Markdown code fence"},
		{"id\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n", "", "f:2: has the markers of a merge conflict"},
		{"version https://git-lfs.github.com/spec/v1\n", "", "git lfs pull"},
		{oleMagic + "rest", "", "old .xls"},
		{zipMagic + "rest", "", "zip file"},
	} {
		_, err := Decode("f", []byte(c.data), TextOptions{Encoding: c.encoding, Setting: "--encoding"})
		wantError(t, err, c.want)
	}
}

func TestEncodeRefusesToLoseAnything(t *testing.T) {
	text, _ := ReadText("f", []byte("\xE9"), TextOptions{Encoding: "windows-1252"})
	_, err := text.Encode("é剣")
	wantError(t, err, "the file is in windows-1252, which has no '剣'")
	text, _ = ReadText("f", []byte("\x87\x90"), TextOptions{Encoding: "shift_jis"})
	_, err = text.Encode("x")
	wantError(t, err, "can spell in two ways")
}

func TestReadFileLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big.csv")
	_, err := ReadFile(path)
	wantError(t, err, "no such file")
	_, err = ReadFile(filepath.Dir(path))
	wantError(t, err, "is a folder")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, MaxSize+1); err != nil {
		t.Fatal(err)
	}
	_, err = ReadFile(path)
	wantError(t, err, "limit of 1 GiB")
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xFF\xFEa\x00"), "")
	f.Add([]byte("\xCC\xFA\n\xBD"), "gbk")
	f.Fuzz(func(t *testing.T, data []byte, encoding string) {
		text, err := Decode("f", data, TextOptions{Encoding: encoding})
		if err == nil && strings.ContainsRune(text, '\uFFFD') || err != nil && err.Error() == "" {
			t.Errorf("got %q, %v", text, err)
		}
		if read, err := ReadText("f", data, TextOptions{Encoding: encoding}); err == nil {
			if again, err := read.Encode(text); err == nil && string(again) != string(data) {
				t.Errorf("written back as %q", again)
			}
		}
	})
}
