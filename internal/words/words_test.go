package words

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
)

func show(t *Text) string {
	list := make([]string, t.Len())
	for i := range list {
		list[i] = string(utf16.Decode(t.Word(i)))
	}
	return strings.Join(list, " ")
}

func TestSplitAndFold(t *testing.T) {
	tests := []struct{ text, stored, typed string }{
		{"Iron_Sword-2", "iron sword 2", ""},
		{"ironSword", "iron sword", "ironsword"},
		{"HTTPServer10x", "http server 10 x", "httpserver 10 x"},
		{"Knight's Ring", "knights ring", ""},
		{"Knight’S", "knights", ""},
		{"Pomme d'Or l'sac a' s", "pomme d or l sac a s", ""},
		{"Großschwert", "grossschwert", ""},
		{"Kiếm đồng, Łuk, Œil, İı", "kiem dong luk oeil ii", ""},
		{"ΟΔΟΣ οδός", "οδοσ οδοσ", ""},
		{"ＰＰ单项", "pp 单项", "pp单项"},
		{"ﾎﾞｰﾙ ボール ほ\u3099ーる", "ぼーる ぼーる ぼーる", ""},
		{"포션 ㅍ", "포션 \u1111", ""},
		{"Spe\u200bed\u00a0Boots", "speed boots", ""},
		{"Nidoran♂ ★★", "nidoran ♂ ★★", ""},
		{"किताब", "किताब", ""},
		{"???", "???", ""},
		{"a\xffb\x00c", "a b c", ""},
		{" \xff\u0301", "", ""},
	}
	var f Folder
	for _, tt := range tests {
		if got := show(f.Stored(tt.text)); got != tt.stored {
			t.Errorf("Stored(%q) = %q, want %q", tt.text, got, tt.stored)
		}
		if tt.typed == "" {
			tt.typed = tt.stored
		}
		if got := show(f.Typed(tt.text)); got != tt.typed {
			t.Errorf("Typed(%q) = %q, want %q", tt.text, got, tt.typed)
		}
	}
}

func TestEveryLetterFoldsLikeItsOtherForms(t *testing.T) {
	var a, b Folder
	for r := rune(0); r < 0x20000; r++ {
		if !unicode.IsLetter(r) {
			continue
		}
		want := a.Typed("x" + string(r))
		for _, form := range []string{
			norm.NFD.String(string(r)), norm.NFKC.String(string(r)),
			string(unicode.ToUpper(r)), string(unicode.ToLower(r)),
		} {
			if got := b.Typed("x" + form); !slices.Equal(got.Letters, want.Letters) {
				t.Errorf("%U folds to %x, but its form %+q to %x", r, want.Letters, form, got.Letters)
			}
		}
	}
}

func TestCompletions(t *testing.T) {
	// Each pair is what the screen shows, and what more keys can make of it.
	can := []string{"ㅍ포", "ㅍ펭", "포폭", "고광", "우위", "으의", "달닭", "각갃", "폿포션", "닭달걀", "값갑사", "있이써", "앉안자"}
	cannot := []string{"ㅍ보", "포표", "가개", "달담", "각간", "폿포전", "닭다갈"}
	var shown, final Folder
	for _, pair := range slices.Concat(can, cannot) {
		runes := []rune(pair)
		want := final.Typed(string(runes[1:])).Letters
		got := slices.ContainsFunc(Completions(shown.Typed(string(runes[0])).Letters[0]), func(c Completion) bool {
			last := want[len(want)-1]
			return (c.Settled == 0) == (len(want) == 1) && (c.Settled == 0 || c.Settled == want[0]) && c.Lo <= last && last <= c.Hi
		})
		if got != slices.Contains(can, pair) {
			t.Errorf("%c can become %s: %t", runes[0], string(runes[1:]), got)
		}
	}
}

func FuzzFold(f *testing.F) {
	for _, seed := range []string{"Knight's ßword", "ﷺ㈜\u0301", "\xf0\x9f", "aB's'S𠮷", strings.Repeat("ﬃ ", 600)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		var folder Folder
		text, spans := folder.Located(s)
		if len(spans) != len(text.Letters) || slices.Contains(text.Letters, 0) || text.Starts[0] != 0 {
			t.Fatalf("letters %x, starts %d, spans %d", text.Letters, text.Starts, spans)
		}
		for i := range text.Len() {
			if len(text.Word(i)) == 0 {
				t.Fatalf("word %d is empty", i)
			}
		}
		for i, span := range spans {
			if span.Start >= span.End || span.End > len(s) || i > 0 && span.Start < spans[i-1].Start {
				t.Fatalf("spans %d in %d bytes", spans, len(s))
			}
		}
	})
}
