package po

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

const sample = `# A translator's remark
msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"

# mine
#. weapon
#: items.csv:2
#, fuzzy, c-format
#| msgctxt "old"
#| msgid ""
#| "Iron "
#| "sword"
msgctxt "sword#label"
msgid "Cursed axe"
msgstr ""
"Gr\303\274ne "
"\"Axt\"\n" "für\x21"

msgid "Shield"
msgstr "Schild"

#, fuzzy
#~ msgid "Gone"
#~ msgstr "Weg"
`

func read(t *testing.T, data string) *File {
	t.Helper()
	f, err := Read("de.po", []byte(data))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func written(t *testing.T, f *File) string {
	t.Helper()
	data, err := f.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func said(f *File) (entries []Entry) {
	for _, e := range f.Entries {
		entries = append(entries, Entry{Context: e.Context, Source: e.Source, Text: e.Text, Flags: e.Flags,
			PreviousSource: e.PreviousSource, Notes: e.Notes, References: e.References})
	}
	return entries
}

func TestEveryWayToSaveReadsTheSame(t *testing.T) {
	want := []Entry{
		{Context: "sword#label", Source: "Cursed axe", Text: "Grüne \"Axt\"\nfür!", Flags: []string{"fuzzy", "c-format"},
			PreviousSource: "Iron sword", Notes: []string{"weapon"}, References: []string{"items.csv:2"}},
		{Source: "Shield", Text: "Schild"},
	}
	latin, _ := charmap.ISO8859_1.NewEncoder().String(strings.Replace(sample, "UTF-8", "ISO-8859-1", 1))
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, data := range map[string]string{
		"plain": sample, "mark": "\uFEFF" + sample, "latin": latin, "utf-16": wide,
		"crlf": strings.ReplaceAll(sample, "\n", "\r\n"), "cr": strings.ReplaceAll(sample, "\n", "\r"),
	} {
		f := read(t, data)
		if got := said(f); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
		if e := f.Entries[0]; e.Line != 15 || e.TextLine != 17 || f.Header("language") != "de" {
			t.Errorf("%s: lines %d and %d, language %q", name, e.Line, e.TextLine, f.Header("language"))
		}
		if written(t, f) != data {
			t.Errorf("%s: writing changed it", name)
		}
	}
	// The second byte of this character is that of a backslash.
	jis, _ := japanese.ShiftJIS.NewEncoder().String("msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=Shift_JIS\\n\"\nmsgid \"a\"\nmsgstr \"表\"")
	if got := read(t, jis).Entries[0].Text; got != "表" {
		t.Errorf("Shift JIS gave %q", got)
	}
}

func TestSplicingKeepsTheRest(t *testing.T) {
	for _, eol := range []string{"\n", "\r\n"} {
		before := strings.ReplaceAll(sample, "\n", eol)
		f := read(t, before)
		e := f.Entries[0]
		e.SetFuzzy(false)
		e.PreviousSource, e.Text = "", "Axt"
		f.Set(0, e)
		f.Set(1, Entry{Context: "shield#label", Source: "Shield", Text: "Schild", Flags: []string{"fuzzy"}})
		f.Add(Entry{Context: "c", Source: "a\nb"})
		want := sample[:strings.Index(sample, "#, fuzzy")] + `#, c-format
msgctxt "sword#label"
msgid "Cursed axe"
msgstr "Axt"

#, fuzzy
msgctxt "shield#label"
msgid "Shield"
msgstr "Schild"

msgctxt "c"
msgid ""
"a\n"
"b"
msgstr ""

` + sample[strings.LastIndex(sample, "#, fuzzy"):]
		if got := written(t, f); got != strings.ReplaceAll(want, "\n", eol) {
			t.Errorf("got\n%s", got)
		}
		f = read(t, before)
		f.Add(Entry{Source: "new", Notes: []string{"a note"}})
		f = read(t, written(t, f))
		if f.Remove(2); written(t, f) != before {
			t.Errorf("adding and removing left\n%s", written(t, f))
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for data, want := range map[string]string{
		"msgid \"a\"\nmsgstr \"b":           "de.po:2: has no closing quote",
		"msgid \"a\"\nmsgstr \"b \"c\"\"":   `de.po:2: has "c\"\"" after the closing quote`,
		"msgid \"a\"\nmsgstr “b”":           "de.po:2: needs its text in straight double quotes",
		"msgid \"a\"\nmsgstr \"\\q\"":       `de.po:2: has the unknown escape \q`,
		"\nmsgid \"a\"\n\n#. next":          "de.po:2: has an entry with no msgstr",
		"msgstr \"a\"":                      `de.po:1: has "msgstr" out of place`,
		"key,de":                            `de.po:1: "key,de" is no line of a PO file`,
		"msgid \"a\"\nmsgstr \"\\344\"\n\n": "de.po:2: has escapes",
		"msgid \"a\"\nmsgstr \"\xe4\"":      "de.po:2: the bytes E4 are not UTF-8",
		sample + sample:                     "de.po:28: has a second header",
		strings.Replace(sample, "charset=UTF-8", "charset=ISO-8859-1", 1): "de.po: is in UTF-8, but its header says",
	} {
		if _, err := Read("de.po", []byte(data)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", data, err, want)
		}
	}
}

func FuzzWrittenFilesReadBack(f *testing.F) {
	f.Add(sample, "a\x01\\\"\r\n\n")
	f.Add(`msgid "a" msgstr`, "")
	f.Add("msgid \"a\"\nmsgid_plural \"b\"\nmsgstr[0] \"c\"\nmsgstr[1] \"d\"", "x")
	f.Fuzz(func(t *testing.T, data, text string) {
		file, err := Read("a.po", []byte(data))
		if err != nil || strings.ContainsRune(text, '\uFFFD') || strings.Contains(text, "charset") {
			return
		}
		e := Entry{Context: "c" + text, Source: text, Text: text, PreviousSource: text}
		file.Add(e)
		out, err := file.Bytes()
		if err != nil {
			return
		}
		got := said(read(t, string(out)))
		if last := got[len(got)-1]; len(got) != len(file.Entries)+1 || last.Context != e.Context || last.Text != text || last.Source != text {
			t.Errorf("got %+v", got)
		}
	})
}
