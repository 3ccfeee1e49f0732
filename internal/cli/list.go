package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/release/diff"
)

func init() { register(groupItems, listCommand) }

type listOptions struct {
	tags, kinds, layers, sort []string
	where, lang               string
	limit                     int
	templates                 bool
}

func listCommand(a *app) *cobra.Command {
	var o listOptions
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List items, sorted by name",
		Long:  "List items, sorted by name. Those of an ordered kind come in the order of their sources.",
		Example: `  itemreg list --kind weapon --tag melee
  itemreg list --kind weapon --sort rarity,-price --limit 10
  itemreg list --layer weekend
  itemreg list --where 'price > 100 && "rare" in tags' --json`,
		Args: argCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if o.limit < 0 {
				return usagef("--limit must not be negative")
			}
			s, err := a.snapshot()
			if err != nil {
				return err
			}
			items, err := o.choose(s, a.warnf)
			if err != nil {
				return err
			}
			if len(items) == 0 && !o.templates {
				st := statsOf(s)
				a.warnUnknown("kind", o.kinds, st.Kinds)
				a.warnUnknown("tag", o.tags, st.Tags)
				a.warnUnknown("layer", o.layers, diff.LayerRecords(s))
			}
			return a.printItems(items, o.lang)
		},
	}
	f := cmd.Flags()
	f.StringArrayVar(&o.tags, "tag", nil, "only items with this `TAG`; repeat it to require several")
	f.StringArrayVar(&o.kinds, "kind", nil, "only items of this `KIND`; repeat it to allow several")
	f.StringSliceVar(&o.layers, "layer", nil, "only items that the layer `NAME` has a record for; repeat it to allow several")
	f.StringVar(&o.where, "where", "", "only items for which the `EXPRESSION` is true")
	f.StringArrayVar(&o.sort, "sort", nil, "sort by these `FIELDS`, with commas between them; a minus before one reverses it")
	f.StringVar(&o.lang, "lang", "", "show labels in this `LANGUAGE`")
	f.IntVar(&o.limit, "limit", 0, "show at most `N` items")
	f.BoolVar(&o.templates, "templates", false, "list the templates instead")
	return cmd
}

// warnUnknown explains an empty list by the kinds or tags that no item has.
func (a *app) warnUnknown(what string, asked []string, counts map[string]int) {
	for _, text := range asked {
		if text != "" && counts[text] == 0 {
			a.warnf("No item has the %s %q%s", what, text, cmp.Or(suggest.Hint(suggest.NearestSeq(text, maps.Keys(counts))), "."))
		}
	}
}

func (o listOptions) choose(s *itemreg.Snapshot, warnf func(format string, args ...any)) ([]*itemreg.Item, error) {
	all := s.All()
	if o.templates {
		all = slices.Values(s.Templates())
	}
	var items []*itemreg.Item
	for it := range all {
		lacks := func(tag string) bool { return !it.HasTag(tag) }
		if len(o.layers) > 0 && !slices.ContainsFunc(layersOf(it), func(name string) bool { return slices.Contains(o.layers, name) }) {
			continue
		}
		if (len(o.kinds) == 0 || slices.Contains(o.kinds, it.Kind())) && !slices.ContainsFunc(o.tags, lacks) {
			items = append(items, it)
		}
	}
	lookup.Arrange(s, sortedByName(items))
	scope := formula.Scope{Schema: s.Schema(), Follow: lookup.Follow(s)}
	if o.where != "" || o.sort != nil {
		scope.Fields = formula.FieldNames(s.Schema(), all)
	}
	if o.where != "" {
		where, err := scope.Compile(o.where)
		if err != nil {
			return nil, usagef("--where: %w", err)
		}
		for _, doubt := range formula.Doubts(where) {
			warnf("warning: --where: %v", doubt)
		}
		matching := items[:0]
		for _, it := range items {
			if ok, err := where.Match(formula.Of(it)); err != nil {
				return nil, fmt.Errorf("--where, on item %q: %w", it.Name(), err)
			} else if ok {
				matching = append(matching, it)
			}
		}
		items = matching
	}
	if o.sort != nil {
		by, err := scope.CompileSorting(strings.Join(o.sort, ","))
		if err != nil {
			return nil, usagef("--sort: %w", err)
		} else if err := formula.Sort(items, by); err != nil {
			return nil, fmt.Errorf("--sort, on %w", err)
		}
	}
	if o.limit > 0 {
		items = items[:min(len(items), o.limit)]
	}
	return items, nil
}

func (a *app) printItems(items []*itemreg.Item, lang string) error {
	if !a.json {
		rows := make([][]string, len(items))
		for i, it := range items {
			rows[i] = []string{it.Name(), it.Kind(), strings.Join(it.Tags(), ","), it.Label(lang)}
		}
		a.table(rows)
		return nil
	}
	if a.onJSON != nil {
		a.onJSON(items)
	}
	// One record a line, so that a million of them need no buffer.
	separator := "\n"
	a.printf("[")
	for _, it := range items {
		text, err := it.MarshalJSON()
		if err != nil {
			return err
		}
		a.printf("%s%s", separator, text)
		separator = ",\n"
	}
	a.printf("%s]\n", strings.Repeat("\n", min(1, len(items))))
	return nil
}
