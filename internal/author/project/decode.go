package project

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A decoder reads the values of a project file, and gathers all that is wrong with them.
type decoder struct {
	project  *Project
	file     string
	tables   int
	problems source.Problems
}

// keys says what to do with each key that a map may have.
type keys map[string]func(n *parse.Node)

func (d *decoder) place(n *parse.Node) source.Place {
	return source.Place{File: d.file, Line: int(n.Line)}
}

func (d *decoder) failf(n *parse.Node, format string, args ...any) {
	d.problems = append(d.problems, parse.Errorf(d.place(n), format, args...))
}

// hint gives the latest problem the nearest of the valid words.
func (d *decoder) hint(word string, valid []string) {
	d.problems[len(d.problems)-1].Suggestion = suggest.Nearest(word, valid)
}

// document returns the one YAML document in data, or nil.
func (d *decoder) document(data []byte) *parse.Node {
	var roots []parse.Node
	text, err := parse.Decode(d.file, data, parse.TextOptions{})
	if err == nil {
		roots, err = parse.YAML(d.file, text)
	}
	switch {
	case err != nil:
		d.problems = append(d.problems, parse.AsProblems(err, source.Place{File: d.file})...)
	case len(roots) == 0:
		d.failf(&parse.Node{}, "the file is empty")
	case len(roots) > 1:
		d.failf(&roots[1], "a second document starts here: remove the --- above it")
	default:
		return &roots[0]
	}
	return nil
}

// each decodes the map n, which messages call what. It reports whether n is a map.
func (d *decoder) each(n *parse.Node, what string, known keys) bool {
	if n.Kind != parse.Map {
		d.failf(n, "expected %s, with keys and values, not %s", what, n.Describe())
		return false
	}
	for _, item := range n.Items() {
		if decode := known[item.Key]; decode != nil {
			decode(&item)
			continue
		}
		names := slices.Sorted(maps.Keys(known))
		if suggest.Nearest(item.Key, names) == "" {
			d.failf(&item, "%s has no key %q; it can have %s", what, item.Key, strings.Join(names, ", "))
		} else {
			d.failf(&item, "%s has no key %q", what, item.Key)
			d.hint(item.Key, names)
		}
	}
	return true
}

// entries returns the elements of a list. A single value counts as a list of one.
func entries(n *parse.Node) []parse.Node {
	switch {
	case n.Kind == parse.List:
		return n.Items()
	case n.Kind == parse.Null && n.Text == "":
		return nil
	}
	return []parse.Node{*n}
}

func (d *decoder) scalar(key string, n *parse.Node) string {
	switch {
	case !n.IsScalar():
		d.failf(n, "%s takes one value, not %s", key, n.Describe())
		return ""
	case n.Kind == parse.Null && n.Text == "":
		d.failf(n, "%s has no value: give one, in quotes if it starts with #, or remove the key", key)
	}
	return n.Text
}

func (d *decoder) text(to *string) func(*parse.Node) {
	return func(n *parse.Node) { *to = d.scalar(n.Key, n) }
}

func (d *decoder) texts(to *[]string) func(*parse.Node) {
	return func(n *parse.Node) {
		*to = nil
		for _, item := range entries(n) {
			*to = append(*to, d.scalar(n.Key, &item))
		}
	}
}

func (d *decoder) textMap(to *map[string]string) func(*parse.Node) {
	return func(n *parse.Node) {
		if n.Kind != parse.Map {
			d.failf(n, "%s takes names and values, as in {a: b}, not %s", n.Key, n.Describe())
			return
		}
		*to = map[string]string{}
		for _, item := range n.Items() {
			(*to)[item.Key] = d.scalar(item.Key, &item)
		}
	}
}

func (d *decoder) flag(to *bool) func(*parse.Node) {
	return func(n *parse.Node) {
		switch strings.ToLower(n.Text) {
		case "true", "yes", "on":
			*to = true
		case "false", "no", "off":
			*to = false
		default:
			d.failf(n, "%s is true or false, not %s", n.Key, n.Describe())
		}
	}
}

func (d *decoder) count(to *int) func(*parse.Node) {
	return func(n *parse.Node) {
		i, err := strconv.ParseInt(n.Text, 10, 32)
		if err != nil || i < 1 {
			d.failf(n, "%s is a whole number from 1, not %s", n.Key, n.Describe())
			return
		}
		*to = int(i)
	}
}

// choice returns which of the words n is, in any letter case, or "".
func (d *decoder) choice(n *parse.Node, words ...string) string {
	if word := strings.ToLower(n.Text); slices.Contains(words, word) {
		return word
	}
	d.failf(n, "%s is one of %s, not %s", n.Key, strings.Join(words, ", "), n.Describe())
	d.hint(n.Text, words)
	return ""
}
