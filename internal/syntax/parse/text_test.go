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
		{"i\x00d\x00,\x00\xE9\x00", "", "id,é"},
		{"\x00i\x00d\x00,\x00\xE9", "", "id,é"},
		{"\xFF\xFE\x00\x00i\x00\x00\x00", "", "i"},
		{"\xCC\xFA\xBD\xA3", "GBK", "铁剑"},
		{"\x8C\x95", "cp932", "剣"},
		{"\xE9p\xE9e", "windows-1252", "épée"},
	} {
		if got, err := Decode("f", []byte(c.data), TextOptions{Encoding: c.encoding}); got != c.want || err != nil {
			t.Errorf("Decode(%q, %q) = %q, %v; want %q", c.data, c.encoding, got, err, c.want)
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
	})
}
