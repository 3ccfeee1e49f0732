package xliff

import (
	"strings"
	"testing"
)

// Whatever is read says the same once it has been written again.
func FuzzRead(f *testing.F) {
	f.Add(document(`<group xml:space="preserve"><trans-unit id="a" approved="yes"><source>Hi <ph>{0}</ph><x ctype="x-char-12"/></source>` +
		`<target state="new"><mrk mtype="seg">&#13;<![CDATA[<]]><x equiv-text="y"/><bx ctype="lb"/></mrk></target><note>n</note>` +
		`<context-group><context context-type="sourcefile">f</context><context context-type="linenumber">1</context></context-group></trans-unit></group>`))
	f.Add(`<?xml version="1.0" encoding="ISO-8859-1"?><xliff><file><trans-unit><target state="needs-l10n">` + "\n \xe4 b</target></trans-unit></file><file/></xliff>")
	f.Fuzz(func(t *testing.T, data string) {
		files, err := Read("de.xlf", []byte(data))
		if err != nil && !strings.HasPrefix(err.Error(), "de.xlf") {
			t.Fatalf("the error has no place: %v", err)
		}
		for _, file := range files {
			written := file.Bytes()
			if strings.ContainsRune(string(written), '\uFFFD') {
				t.Skip("a character was lost, which is refused")
			}
			again, err := Read("de.xlf", written)
			if err != nil || len(again) != 1 || len(again[0].Units) != len(file.Units) || again[0].TargetLanguage != file.TargetLanguage {
				t.Fatalf("%s gives %+v, %v", written, again, err)
			}
			for i, want := range file.Units {
				if got := again[0].Units[i]; got.ID != want.ID || got.Source != want.Source || got.Target != want.Target || got.Unfinished != want.Unfinished || want.Line < 1 {
					t.Errorf("got %+v, want %+v", got, want)
				}
			}
		}
	})
}
