package source

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A textWatch looks among the texts of a field that has no declared type for
// what is kept as written, but was probably meant as something else.
type textWatch struct {
	seen      map[string]bool
	spellings map[string]string // the first of each word
	warned    bool              // of the form of a value
}

// watchedTexts is how many different texts of a field are looked at. A field
// with more is prose, not a choice among keywords.
const watchedTexts = 64

var (
	// localDate matches the usual ways to write a date other than 2024-01-31.
	localDate = regexp.MustCompile(`^(?i:\d\d?[/.-]\d\d?[/.-](19|20)\d\d|(19|20)\d\d[/.]\d\d?[/.]\d\d?|\d\d?/\d\d?/\d\d|` +
		`(\d\d?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ -](\d\d?,? )?(19|20)\d\d)( \d\d?:\d\d.*)?$`)
	// quantity matches a number with a currency or a common unit.
	quantity = regexp.MustCompile(`^-?(\p{Sc}\s?-?\d[\d.,]*|\d[\d.,]*[\s\x{a0}]?(%|\p{Sc}|(?i:k?g|lbs?|oz|m?s|sec|min|h|[ck]?m|[gsc]p|gold|usd|eur)))$`)
)

// see returns a warning about a text, or "".
func (w *textWatch) see(text string) string {
	if len(w.seen) >= watchedTexts || len(text) > 100 || w.seen[text] {
		return ""
	}
	if first := w.firstSpelling(text); first != text {
		return fmt.Sprintf("%s is spelt %s further up, which makes two different values: mend one, or declare the field as an enum", parse.Quote(text), parse.Quote(first))
	}
	var warning string
	switch {
	case w.warned:
	case localDate.MatchString(text):
		warning = dateAdvice(text)
	case len(w.seen) == 1 && quantity.MatchString(text):
		warning = "values such as " + parse.Quote(text) + " stay text: leave out the unit to have numbers"
	}
	w.warned = w.warned || warning != ""
	return warning
}

func dateAdvice(text string) string {
	return "dates such as " + parse.Quote(text) + " stay text as they are written: declare the field as a date in a schema, or write them as 2024-01-31"
}

// firstSpelling notes a text, and returns the first that was the same word.
func (w *textWatch) firstSpelling(text string) string {
	if w.seen == nil {
		w.seen, w.spellings = map[string]bool{}, map[string]string{}
	}
	w.seen[text] = true
	word := foldWord(text)
	if first, ok := w.spellings[word]; ok && word != "" {
		return first
	}
	w.spellings[word] = text
	return text
}

func looksLikeJSON(text string) bool {
	return (strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")) && json.Valid([]byte(text))
}

// foldWord returns what is the same in all spellings of a word.
func foldWord(text string) string {
	return strings.TrimRight(strings.ToLower(strings.TrimSpace(norm.NFKC.String(text))), ".")
}
