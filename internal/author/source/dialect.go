package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// Unreal is the [Options.Dialect] of Unreal's DataTables. A table whose first column is headed --- has it anyway.
const Unreal = "unreal"

// unrealMark matches, from its bracket on, the start of a text macro or a struct that fills a quoted cell or a string.
var unrealMark = regexp.MustCompile(`^(?:TEXT\(\s*\\?"|"\(+\w+=)`)

// warnOfDialect points out a file that looks like Unreal's and is not read so. A
// schema gives structs their meaning, and then only the macros for text count.
func (r *reader) warnOfDialect(file, text string) {
	const searched = 64 << 10 // a table shows its ways in its first rows
	text = text[:min(len(text), searched)]
	for _, lead := range []string{"NSLOCTEXT(", "INVTEXT(", `"(`} {
		for at := 0; r.opts.Dialect == "" && (r.opts.Schema == nil || lead != `"(`); at++ {
			i := strings.Index(text[at:], lead)
			if i < 0 {
				break
			}
			if at += i; unrealMark.MatchString(text[at+max(len(lead)-len("TEXT("), 0):]) {
				r.warnf(Place{File: file, Line: lineAt(text, at)}, "this looks like a table of Unreal's, whose macros and brackets stay text: give %s %s to read them",
					r.opts.setting("dialect"), Unreal)
				return
			}
		}
	}
}

// IsUnrealValue reports whether text is a struct or a macro for text, as Unreal writes them.
func IsUnrealValue(text string) bool {
	n, ok := unrealValue(&parse.Node{Text: text})
	return ok && slices.ContainsFunc(append(n.Items(), n), func(n parse.Node) bool { return n.Kind == parse.Map }) || unrealText(text) != text
}

// fromUnreal reads the macros, structs and arrays that stand as text in a document.
func fromUnreal(n *parse.Node) parse.Node {
	if !n.IsScalar() {
		items := slices.Clone(n.Items())
		for i := range items {
			items[i] = fromUnreal(&items[i])
		}
		return withItems(n, n.Kind, items)
	}
	read := *n
	if inner, ok := unrealValue(n); ok && IsUnrealValue(n.Text) {
		read, read.Key = inner, n.Key
	} else {
		read.Text = unrealText(n.Text)
	}
	return read
}

// gameplayTags returns the names in a GameplayTag or a container of them as a list. It returns any other value as it is.
func gameplayTags(n *parse.Node) *parse.Node {
	holder := n
	if inner, ok := unrealValue(n); ok && n.IsScalar() {
		holder = &inner
	}
	members := holder.Items()
	tags := []parse.Node{*holder}
	if list := child(members, "GameplayTags"); list != nil {
		tags = list.Items()
	} else if child(members, "TagName") == nil {
		return holder
	}
	var names []parse.Node
	for i := range tags {
		if name := child(tags[i].Items(), "TagName"); name != nil && name.Text != "None" {
			names = append(names, *name)
		}
	}
	list := withItems(n, parse.List, names)
	return &list
}
