package search

import (
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/search/internal/index"
	"github.com/itemreg/itemreg/search/internal/match"
	"github.com/itemreg/itemreg/strhash"
)

// maxText is how many characters of a query are read.
const maxText = 254

// A Query says what to find. The zero value lists every item by name.
type Query struct {
	// Text is what was typed; any string will do, and its first 254 characters
	// are read. In it, #tag adds to Tags and -#tag to WithoutTags. The 0x text
	// of a hash finds that item. With no words, items are listed by name.
	Text string
	// Lang is the language to prefer, such as "pt-BR". Empty means "en". Labels and
	// descriptions in all languages are searched whatever it is.
	Lang string
	// An item must have all of Tags and none of WithoutTags, and be of one of
	// Kinds if there are any; "" there stands for no kind. Case makes no
	// difference to these.
	Tags        []string
	WithoutTags []string
	Kinds       []string
	// Offset is how many hits to skip, and Limit the most to return after that.
	// A Limit of zero returns all.
	Offset, Limit int
}

// A Range is the bytes of a text from Start up to End.
type Range struct{ Start, End int }

// Highlight returns the parts of a name or label that the query's words match,
// in order and not overlapping. Give it [Hit.Text], or whichever text is shown.
func (q Query) Highlight(text string) []Range {
	q.takeTags()
	var ranges []Range
	for _, span := range match.NewQuery(q.Text).Spans(text) {
		ranges = append(ranges, Range(span))
	}
	return ranges
}

// request translates q. If its text is the hash of an item in s, the request has
// no words, and is to be put to that item alone.
func (q Query) request(s *itemreg.Snapshot) (req index.Request, pasted *itemreg.Item) {
	q.takeTags()
	if h, ok := strhash.Parse(strings.TrimSpace(q.Text)); ok {
		if it, found := s.Get(h); found {
			pasted, q.Text = it, ""
		}
	}
	return index.Request{
		Query:  match.NewQuery(q.Text),
		Lang:   q.Lang,
		Filter: index.NewFilter(q.Kinds, q.Tags, q.WithoutTags),
		Offset: q.Offset,
		Limit:  q.Limit,
	}, pasted
}

// takeTags cuts the text to length and moves the tags in it to the filters.
func (q *Query) takeTags() {
	n := 0
	for i := range q.Text {
		if n++; n > maxText {
			q.Text = q.Text[:i]
			break
		}
	}
	if !strings.ContainsAny(q.Text, "#＃") {
		return
	}
	q.Tags, q.WithoutTags = slices.Clip(q.Tags), slices.Clip(q.WithoutTags)
	var rest []string
	for field := range strings.FieldsSeq(q.Text) {
		sign, tag, ok := strings.Cut(width.Fold.String(field), "#")
		switch {
		case !ok || sign != "" && sign != "-":
			rest = append(rest, field)
		case tag == "": // still being typed
		case sign == "-":
			q.WithoutTags = append(q.WithoutTags, tag)
		case strings.Trim(tag, "0123456789") == "": // "Ticket #2"
			rest = append(rest, field)
		default:
			q.Tags = append(q.Tags, tag)
		}
	}
	q.Text = strings.Join(rest, " ")
}
