package phrase

import (
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/expect"
)

// A file of marks keeps its lines when it is written again, and the ID in each names one text however it is spelled.
func FuzzMarks(f *testing.F) {
	f.Add(marksHeader + "\r\n<<<<<<< ours\r\nsword#label\tde\t5e0d3a41\ten\t\"Sword\"\r\n=======\r\nq#stages[2][\"a.b\"]\tfr\t0\ten\t\"\"\tmod\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := ReadMarks("m", text)
		if err != nil {
			return
		}
		want := slices.Clone(m.current())
		for _, line := range want {
			context, _, _ := strings.Cut(line, "\t")
			if id, err := ParseID(context); err == nil {
				if again, err := ParseID(id.String()); err != nil || again != id {
					t.Errorf("%q is %#v, which reads back as %#v, %v", context, id, again, err)
				}
			}
		}
		const added = "n#label\tde\t00000000\ten\t\"N\""
		if m.Add(added); !slices.Contains(want, added) {
			want = append(want, added)
		}
		again, err := ReadMarks("m", m.Text())
		if err != nil || !slices.Equal(slices.Sorted(slices.Values(again.current())), slices.Sorted(slices.Values(want))) {
			t.Errorf("it became %q: %v", m.Text(), err)
		}
	})
}

func TestMarksOfANewerReleaseAreRefused(t *testing.T) {
	const line = "sword#label\tde\t5e0d3a41\ten\t\"Sword\"\n"
	newer := strings.Replace(marksHeader, "version 1", "version 2", 1) + "\n"
	for text, at := range map[string]string{newer + line: "m:1", marksHeader + "\n" + newer + line: "m:2", "\uFEFF" + newer + "another layout": "m:1"} {
		_, err := ReadMarks("m", text)
		expect.Fails(t, err, at, "version 2", "newer itemreg")
	}
	m, err := ReadMarks("m", line)
	expect.OK(t, err)
	expect.Equal(t, m.Text(), marksHeader+"\n"+line)
}

// A text that is left as it is keeps its placeholders, whatever they are.
func FuzzPlaceholders(f *testing.F) {
	f.Add("{0} of ${x}: %1$-8s %(name)d 50% slower", "{n, plural, one {# {0:N2}} other {%s}}")
	f.Add("%1$s %xnax", "") // what may be prose takes the position of a verb
	f.Fuzz(func(t *testing.T, source, translation string) {
		if err := Check(source, source); err != nil {
			t.Errorf("%q as its own translation: %v", source, err)
		}
		if Check(source, translation) == nil && len(placeholders(source, true)) > 0 && !MayHavePlaceholders(translation) {
			t.Errorf("%q passes for %q", translation, source)
		}
	})
}
