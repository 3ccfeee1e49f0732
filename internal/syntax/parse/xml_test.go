package parse

import (
	"strings"
	"testing"
)

func TestXML(t *testing.T) {
	for text, want := range map[string]string{
		`<?xml version="1.0" encoding="gbk"?><!DOCTYPE a><!-- c --><a> x&amp;&#65;&eacute;<![CDATA[;]]> </a>`: `{"a":"x\u0026Aé;"}`,
		`<a x="1" e=""><y>2</y><z/><y>3</y></a>`: `{"a":{"x":"1","e":null,"y":["2","3"],"z":null}}`,
		`<a unit="kg">5</a>`:                     `{"a":{"unit":"kg","value":"5"}}`,
		"<a>one <b>two</b>\r\nthree</a>":         `{"a":"one \u003cb\u003etwo\u003c/b\u003e\nthree"}`,
		`<g:a xmlns:g="u" xmlns="v" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="s" xsi:type="T"><g:b xsi:nil="true"/></g:a>`: `{"a":{"type":"T","b":null}}`,
	} {
		if got, err := asJSON(XML("f", text)); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestXMLRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"<a>\n<b>\n</a>":           "f:3: not valid XML: element <b> closed by </a>",
		"<a>\r<b>":                 "f:2: not valid XML: the file ends",
		"<a>\nR & D</a>":           "write & as &amp;",
		"<a/>\n<a/>":               "f:2: not valid XML: <a> stands after the end",
		"<a/>\nx\n":                `f:2: not valid XML: the text "x"`,
		"<a x='1'\nx='2'/>":        `f:2: the key "x" is given twice (first at f:1)`,
		"<a x='1'>\n<x>2</x></a>":  `f:2: <a> has "x" as an attribute`,
		strings.Repeat("<a>", 1e6): "64 levels",
		`<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><a>&e;</a>`: "entity &e;",
	} {
		_, err := asJSON(XML("f", text))
		wantError(t, err, want)
	}
}

func FuzzXML(f *testing.F) {
	f.Add("<a x='1'\n y=\"'\"><b>t<c/></b><b/></a>")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := XML("f", text)
		for _, p := range AsProblems(err, Place{}) {
			if p.Line < 1 || p.Line > 2+CountLines(text) {
				t.Errorf("%q: %v", text, p)
			}
		}
	})
}
