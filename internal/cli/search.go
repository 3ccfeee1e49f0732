package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/search"
)

func init() { register(groupItems, searchCommand) }

func searchCommand(a *app) *cobra.Command {
	var q search.Query
	var counts bool
	cmd := &cobra.Command{
		Use:   "search TEXT...",
		Short: "Find items by name or label, forgiving typos",
		Long: `Find items by name, or by label in any language, best first. After those come
the items that have all the words in a field of the type text.

Words may be unfinished, misspelt, run together or in any order. In the text,
#tag requires a tag and -#tag excludes one; quote those for the shell. With a
filter and no words, the items are listed by name.`,
		Example: `  itemreg search haeling pot
  itemreg search 魔法 --lang ja
  itemreg search 'sword #rare -#cursed' --kind weapon`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && len(q.Tags)+len(q.WithoutTags)+len(q.Kinds) == 0 && !counts {
				return usagef("say what to search for, as in: itemreg search iron sword")
			}
			if q.Limit < 0 {
				return usagef("--limit must not be negative")
			}
			s, err := a.snapshot()
			if err != nil {
				return err
			}
			q.Text = strings.Join(args, " ")
			page := search.Scan(s, q)
			switch {
			case page.Total == 0:
				a.warnf("No item matches%s", whyNoMatch(s, q))
			case page.Hits[0].Partial && hasDescribed(s, q, page):
				a.warnf("No name or label has all the words; those with the most come first, and then descriptions with all.")
			case page.Hits[0].Partial:
				a.warnf("No item has all the words; these have the most.")
			}
			if counts {
				return a.printCounts(page)
			}
			if len(page.Hits) < page.Total && !cmd.Flags().Changed("limit") {
				a.warnf("The first %d of %s; --limit 0 shows all.", len(page.Hits), numeral.Count(page.Total, "item"))
			}
			return a.printHits(page.Hits, q)
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.Contains(err.Error(), " in -#") {
			return usagef("text that begins with -# is taken for a flag: put -- before it, or use --without-tag")
		}
		return err
	})
	f := cmd.Flags()
	f.StringArrayVar(&q.Tags, "tag", nil, "only items with this `TAG`; repeat it to require several")
	f.StringArrayVar(&q.WithoutTags, "without-tag", nil, "only items without this `TAG`; repeat it to exclude several")
	f.StringArrayVar(&q.Kinds, "kind", nil, "only items of this `KIND`; repeat it to allow several")
	f.StringVar(&q.Lang, "lang", "", "prefer and show labels in this `LANGUAGE` (default en)")
	f.IntVar(&q.Limit, "limit", 20, "show at most `N` items; 0 shows all")
	f.BoolVar(&counts, "counts", false, "count the matches by kind and tag instead")
	return cmd
}

// hasDescribed reports whether a description is among all the matches of a query, where it would come last.
func hasDescribed(s *itemreg.Snapshot, q search.Query, page search.Page) bool {
	if len(page.Hits) < page.Total && s.Schema() != nil && s.Schema().NotationVersion() > 1 {
		q.Offset = page.Total - 1
		page = search.Scan(s, q)
	}
	return page.Hits[len(page.Hits)-1].Field != ""
}

// whyNoMatch ends the message for an empty result, naming a tag or kind that no
// item has.
func whyNoMatch(s *itemreg.Snapshot, q search.Query) string {
	if len(q.Tags)+len(q.Kinds) == 0 {
		return "."
	}
	all := search.Scan(s, search.Query{Limit: 1})
	for _, filter := range []struct {
		what   string
		wanted []string
		known  []search.Count
	}{{"tag", q.Tags, all.Tags}, {"kind", q.Kinds, all.Kinds}} {
		names := make([]string, len(filter.known))
		for i, c := range filter.known {
			names[i] = c.Name
		}
		for _, want := range filter.wanted {
			if want != "" && !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, want) }) {
				return fmt.Sprintf(": none has the %s %q%s", filter.what, want, suggest.Hint(suggest.Nearest(want, names)))
			}
		}
	}
	return "."
}

type hitJSON struct {
	Name  string     `json:"name"`
	Hash  string     `json:"hash"`
	Kind  string     `json:"kind,omitempty"`
	Tags  []string   `json:"tags,omitempty"`
	Label string     `json:"label,omitempty"`
	Match *matchJSON `json:"match,omitempty"`
}

type matchJSON struct {
	Text    string   `json:"text"`
	Lang    string   `json:"lang,omitempty"`
	Field   string   `json:"field,omitempty"`
	Ranges  [][2]int `json:"byte_ranges"`
	Partial bool     `json:"partial,omitempty"`
}

func (a *app) printHits(hits []search.Hit, q search.Query) error {
	for i, hit := range hits {
		if hit.Field != "" {
			hits[i].Text = q.Excerpt(hit.Text)
		}
	}
	if a.json {
		list := make([]hitJSON, len(hits))
		for i, hit := range hits {
			it := hit.Item
			list[i] = hitJSON{it.Name(), it.Hash().Hex(), it.Kind(), it.Tags(), it.Label(q.Lang), nil}
			if hit.Text != "" {
				m := &matchJSON{Text: hit.Text, Lang: hit.Lang, Field: hit.Field, Partial: hit.Partial}
				for _, r := range q.Highlight(hit.Text) {
					m.Ranges = append(m.Ranges, [2]int{r.Start, r.End})
				}
				list[i].Match = m
			}
		}
		return a.printJSON(list)
	}
	rows := make([][]string, len(hits))
	for i, hit := range hits {
		it := hit.Item
		label := it.Label(q.Lang)
		switch {
		case hit.Field != "":
			label += fmt.Sprintf(" (%s.%s: %s)", hit.Field, hit.Lang, hit.Text)
		case hit.Text == "" || hit.Text == label || hit.Text == it.Name():
		case hit.Lang != "":
			label += fmt.Sprintf(" (%s: %s)", hit.Lang, hit.Text)
		default:
			label += fmt.Sprintf(" (was %s)", hit.Text)
		}
		rows[i] = []string{it.Name(), it.Kind(), strings.Join(it.Tags(), ","), strings.TrimSpace(label)}
	}
	a.table(rows)
	return nil
}

func (a *app) printCounts(page search.Page) error {
	rows := [][]string{{"items", "", numeral.Grouped(page.Total)}}
	add := func(what string, counts []search.Count) map[string]int {
		byName := map[string]int{}
		for _, c := range counts {
			byName[c.Name] = c.Items
			rows = append(rows, []string{what, c.Name, numeral.Grouped(c.Items)})
		}
		return byName
	}
	kinds, tags := add("kind", page.Kinds), add("tag", page.Tags)
	if a.json {
		return a.printJSON(map[string]any{"total": page.Total, "kinds": kinds, "tags": tags})
	}
	a.table(rows)
	return nil
}
