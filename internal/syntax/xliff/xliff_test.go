package xliff

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func document(units string) string {
	return `<?xml version="1.0" encoding="UTF-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file source-language="en" target-language="de"><header><note>x</note></header><body>
` + units + "</body></file></xliff>"
}

func only(t *testing.T, data string) Unit {
	t.Helper()
	files, err := Read("de.xlf", []byte(data))
	if err != nil || len(files) != 1 || len(files[0].Units) != 1 {
		t.Fatalf("got %+v, %v from\n%s", files, err, data)
	}
	return files[0].Units[0]
}

func TestToolsMarkupReadsAsPlainText(t *testing.T) {
	const source = `<trans-unit id="a"><source>Hi {0}</source>`
	plain := document(source + `<target>Grüß <![CDATA[{0}]]> &amp; dich</target></trans-unit>`)
	latin, _ := charmap.ISO8859_1.NewEncoder().String(strings.Replace(plain, "UTF-8", "ISO-8859-1", 1))
	wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(plain, "UTF-8", "UTF-16", 1))
	for name, data := range map[string]string{
		"plain": plain, "latin": latin, "utf-16": wide, "mark": "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"groups": document(`<group><group>` + source + `<target>Grüß <ph id="1">{0}</ph> &amp; <g id="2">dich</g></target></trans-unit></group></group>`),
		"segments": document(source + `<seg-source><mrk mtype="seg">Other</mrk></seg-source><target><mrk mtype="seg">Grüß <x id="1" equiv-text="{0}"/></mrk> ` +
			`<mrk mtype="seg">&amp; <mrk mtype="x-sdl-deleted">Sie</mrk>dich</mrk></target><alt-trans><target>Alt</target></alt-trans></trans-unit>`),
		"indented": document(source + "<target>\n  Grüß {0}\n  &amp; dich\n</target></trans-unit>"),
		"prefixed": `<x:xliff xmlns:x="urn:x"><x:file><x:body><x:trans-unit id="a"><x:source>Hi {0}</x:source><x:target>Grüß {0} &amp; dich</x:target></x:trans-unit></x:body></x:file></x:xliff>`,
	} {
		if u := only(t, data); u.ID != "a" || u.Source != "Hi {0}" || u.Target != "Grüß {0} & dich" || u.Opaque || u.Unfinished {
			t.Errorf("%s: got %+v", name, u)
		}
	}
	if u := only(t, document(source+"\n"+`<target state="needs-l10n"><x id="1"/></target></trans-unit>`)); !u.Opaque || !u.Unfinished || u.Line != 3 || u.TargetLine != 4 {
		t.Errorf("got %+v", u)
	}
}

func TestWrittenTextsReadBack(t *testing.T) {
	const text = "\n <a> & \"b\" ]]> \r\n\t\f\x01\uFFFF &#xA; "
	f := File{Units: []Unit{{ID: `a"<`, Source: text, Target: text, Unfinished: true, PreviousSource: "old", Notes: []string{"<"}}}}
	if u := only(t, string(f.Bytes())); u.ID != `a"<` || u.Source != text || u.Target != text || !u.Unfinished || u.Opaque {
		t.Errorf("got %+v", u)
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for data, want := range map[string]string{
		`<xliff version="2.0"/>`: "de.xlf:1: is XLIFF 2.0: save it as XLIFF 1.2",
		`<tmx/>`:                 "de.xlf:1: is not XLIFF: it has <tmx>",
		document(`<trans-unit><target>a & b</target></trans-unit>`): "de.xlf:3: not valid XML: invalid character entity",
		document(`<trans-unit><target/><target/></trans-unit>`):     "de.xlf:3: has a second <target>",
		document("")[:190]:                       "not valid XML: unexpected EOF",
		document(strings.Repeat("<group>", 100)): "has groups nested deeper than the limit",
	} {
		if _, err := Read("de.xlf", []byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
