package merge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/author/merge"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// catalog turns "3 a=X b=Y" into a PO file that was saved on day 3 and has two entries.
func catalog(spec string) string {
	words := strings.Fields(spec)
	text := "msgid \"\"\nmsgstr \"PO-Revision-Date: " + words[0] + "\\n\"\n"
	for _, word := range words[1:] {
		item, translation, _ := strings.Cut(word, "=")
		translation, comment, _ := strings.Cut(translation, "#")
		if text += "\n"; comment != "" {
			text += "# " + comment + "\n"
		}
		text += fmt.Sprintf("msgctxt \"%s#label\"\nmsgid \"Text\"\nmsgstr %q\n", item, translation)
	}
	return text
}

func TestPOFilesMergeByEntry(t *testing.T) {
	testenv.Tool(t, "git")
	for name, c := range map[string]struct{ base, ours, theirs, want, theirsWins string }{
		"both add at the end":     {"1 a=A", "2 a=A b=B", "3 a=A c=C#sure", "2 a=A b=B c=C#sure", ""},
		"one entry in two places": {"1 a=A b=B", "1 c=C a=A b=B", "1 a=A b=B c=C", "1 c=C a=A b=B", ""},
		"sorted and edited":       {"1 a=A b=B c=C", "2 c=C b=B a=A", "3 a=X c=C", "2 c=C a=X", ""},
		"renamed and edited":      {"1 a=A", "1 z=A", "1 a=X", "1 z=X", ""},
		"two texts":               {"1 a=A b=B", "2 a=X b=B", "3 a=Y b=Z", "2 a=X b=Z", "2 a=Y b=Z"},
		"removed and commented":   {"1 a=A b=B", "2 b=B", "3 a=A#keep b=B", "2 b=B", "2 a=A#keep b=B"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, eol := range []string{"\n", "\r\n"} {
				stored := func(spec string) string { return strings.ReplaceAll(catalog(spec), "\n", eol) }
				run := func(choices map[string]merge.Side) *merge.Result {
					r, err := merge.Files([]byte(catalog(c.base)), []byte(stored(c.ours)), []byte(catalog(c.theirs)), merge.Options{File: "de.po", Choices: choices})
					expect.OK(t, err)
					return r
				}
				r := run(nil)
				expect.Equal(t, []bool{r.Clean(), strings.Contains(string(r.Data), "<<<<<<< ours")}, []bool{c.theirsWins == "", c.theirsWins != ""})
				if !r.Clean() {
					expect.Equal(t, string(run(map[string]merge.Side{"a.label": merge.Theirs}).Data), stored(c.theirsWins))
					r = run(map[string]merge.Side{"a": merge.Ours})
				}
				expect.Equal(t, string(r.Data), stored(c.want))
			}
		})
	}
}
