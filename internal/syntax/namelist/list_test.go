package namelist

import (
	"slices"
	"strings"
	"testing"
)

func TestReadFindsTheForm(t *testing.T) {
	for _, c := range []struct {
		file   string
		names  []string
		hasher string // empty if none fits
	}{
		{"dead branch\nface mask\n# note\nC_Zealotus Doll\n", []string{"dead branch", "face mask", "C_Zealotus Doll"}, ""},
		{"# itemreg names: xxh3\n7feecebea66bc9ab Iron_Sword\nf4a9db0bd1f90e5e ÉPÉE\n", []string{"Iron_Sword", "ÉPÉE"}, "xxh3"},
		{"e40c292c A\ne70c2de5 b\n", []string{"A", "b"}, "fnv1a"},
		{"c40bf6cc A\ne70c2de5 b\ne40c292c a\n", []string{"A", "b", "a"}, "fnv1a case-sensitive"},
		{"3421780262;1;123456789\n", []string{"123456789"}, "crc32"},
		{"\"-873187034\",\"123456789\"\n", []string{"123456789"}, "crc32"},
		{"3421780262\t123456789\n", []string{"123456789"}, "crc32"},
		{";3421780262;;123456789;;\n", []string{"123456789"}, "crc32"},
		{"00000001 a\n", []string{"a"}, ""},
		{"", nil, ""},
	} {
		list, err := Read(strings.NewReader(c.file))
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, e := range list.Entries {
			names = append(names, e.Name)
		}
		h, ok := list.Hasher()
		if !slices.Equal(names, c.names) || ok != (c.hasher != "") || ok && h.String() != c.hasher || list.Problems != nil {
			t.Errorf("%q: names %q, hasher %v %t, problems %v", c.file, names, h, ok, list.Problems)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"Iron_Sword\r\n# note\n", "e4460934 AFK\n", "408334;1;Tree\n0x1f,Bow\n", "\xff\xfea\x00\n\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		list, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		hasher, _ := list.Hasher()
		entries, _ := list.Hashed(hasher)
		for i, e := range entries {
			if i > 0 && e.Line <= entries[i-1].Line || hasher.Sum(e.Name) != e.Hash {
				t.Fatalf("entry %d of %+v is out of order, or has a wrong hash", i, entries)
			}
		}
	})
}
