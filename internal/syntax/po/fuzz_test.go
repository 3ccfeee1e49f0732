package po

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

// Whatever is read, a change to one entry leaves the others as they were.
func FuzzChangeOneEntry(f *testing.F) {
	f.Add(sample, uint8(0), false)
	f.Add(strings.ReplaceAll(sample, "\n", "\r\n"), uint8(1), true)
	f.Add("#, c-format\n#| msgid \"o\"\nmsgctxt \"c\" msgid \"a\" msgstr \"b\" msgid \"d\"\nmsgstr \"e\"", uint8(0), false)
	f.Fuzz(func(t *testing.T, data string, n uint8, remove bool) {
		file, err := Read("a.po", []byte(data))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "a.po") {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		if same, err := file.Bytes(); err == nil && string(same) != data {
			t.Fatalf("with no change it became %q", same)
		}
		if len(file.Entries) == 0 {
			return
		}
		i, want := int(n)%len(file.Entries), said(file)
		if remove {
			file.Remove(i)
			want = slices.Delete(want, i, i+1)
		} else if !file.Entries[i].Plural {
			want[i].Text = "new \"words\"\nin two lines"
			file.Set(i, want[i])
		}
		out, err := file.Bytes()
		if err != nil {
			return
		}
		if got := said(read(t, string(out))); len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
			t.Errorf("it became %q, with\n%+v, want\n%+v", out, got, want)
		}
	})
}
