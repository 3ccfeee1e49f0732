package editor

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/search"
)

// A filter chooses items, and their order.
type filter struct {
	Text    string   `json:"q"`
	Lang    string   `json:"lang"`
	Tags    []string `json:"tag"`
	Kind    string   `json:"kind"`
	Where   string   `json:"where"`
	Layer   string   `json:"changed_by"` // one that has a record for the item
	Missing string   `json:"missing"`    // a language that one of its texts lacks
	Stale   string   `json:"stale"`      // a language in which one of its texts is stale
	sort    string   // a column's path, after "-" for descending
}

func filterOf(q url.Values) filter {
	return filter{q.Get("q"), q.Get("lang"), q["tag"], q.Get("kind"), strings.TrimSpace(q.Get("where")), q.Get("changed_by"), q.Get("missing"), q.Get("stale"), q.Get("sort")}
}

func (f filter) query() search.Query {
	q := search.Query{Text: f.Text, Lang: f.Lang, Tags: f.Tags}
	if f.Kind != "" {
		q.Kinds = []string{f.Kind}
	}
	return q
}

// narrows reports whether a filter asks for more than the index knows.
func (f filter) narrows() bool { return f.Where+f.Layer+f.Missing+f.Stale != "" }

// keepsOrder reports whether a filter may find items of an ordered kind, and has no best match to put first.
func (f filter) keepsOrder(s *itemreg.Snapshot) bool {
	isFound := func(k *schema.Kind) bool { return k.Ordered && (f.Kind == "" || strings.EqualFold(f.Kind, k.Name)) }
	return strings.TrimSpace(f.Text) == "" && slices.ContainsFunc(s.Schema().Kinds(), isFound)
}

// arrange gives the items of each ordered kind their order, among hits that no text has found.
func arrange(s *itemreg.Snapshot, hits []search.Hit) {
	items := make([]*itemreg.Item, len(hits))
	for i, hit := range hits {
		items[i] = hit.Item
	}
	lookup.Arrange(s, items)
	for i, it := range items {
		hits[i].Item = it
	}
}

// A listing is all the items that a filter chooses. It is shared: don't change it.
type listing = search.Page

type listKey struct {
	snapshot *itemreg.Snapshot
	filter   string
}

// page returns one window of a listing.
func (e *Editor) page(ctx context.Context, f filter, w window) (listing, error) {
	if !f.narrows() && f.sort == "" && w.offset == 0 && !f.keepsOrder(e.reg.Snapshot()) {
		// This is the case while somebody types, and the index can skip the rest.
		q := f.query()
		q.Limit = w.limit
		return e.index().Page(q), nil
	}
	all, err := e.all(ctx, f)
	if err != nil {
		return listing{}, err
	}
	page := *all
	page.Hits = within(all.Hits, w)
	return page, nil
}

func (e *Editor) all(ctx context.Context, f filter) (*listing, error) {
	key := listKey{e.reg.Snapshot(), fmt.Sprintf("%q", f)}
	if f.Stale != "" {
		key.filter += e.marksStamp(key.snapshot)
	}
	return e.lists.get(key, func() (*listing, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		l := e.index().Page(f.query())
		if err := e.keepUntranslated(&l, f); err != nil {
			return nil, err
		}
		if f.narrows() {
			if err := e.narrow(ctx, &l, f); err != nil {
				return nil, failf(http.StatusBadRequest, "%v", err)
			}
		}
		if f.keepsOrder(l.Snapshot) {
			arrange(l.Snapshot, l.Hits)
		}
		return &l, sortHits(l.Snapshot, l.Hits, f.sort)
	})
}

func (e *Editor) compile(s *itemreg.Snapshot, text string) (*formula.Expr, error) {
	return formula.Scope{Fields: e.catalogue.fieldNames(s), Schema: s.Schema(), Follow: lookup.Follow(s)}.Compile(text)
}

// narrow keeps the hits that a filter's layer has a record for and of which its expression is true, and counts them anew.
func (e *Editor) narrow(ctx context.Context, l *listing, f filter) error {
	expr, err := e.compile(l.Snapshot, cmp.Or(f.Where, "true"))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	kept, tags, kinds := l.Hits[:0], tally{}, tally{}
	for _, hit := range l.Hits {
		if f.Layer != "" && !slices.Contains(records(commit.Definition(hit.Item.Definition())), f.Layer) {
			continue
		}
		ok, err := expr.Match(formula.Of(hit.Item))
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return fmt.Errorf("%s: %w", hit.Item.Name(), err)
		}
		if ok {
			kept = append(kept, hit)
			kinds.add(hit.Item.Kind(), 1)
			for _, tag := range hit.Item.Tags() {
				tags.add(tag, 1)
			}
		}
	}
	l.Hits, l.Total, l.Tags, l.Kinds = kept, len(kept), tags.counts(), kinds.counts()
	return nil
}

// sortHits orders hits by a column. Those that lack the value come last, either way.
func sortHits(s *itemreg.Snapshot, hits []search.Hit, by string) error {
	if by == "" {
		return nil
	}
	path, descending := strings.CutPrefix(by, "-")
	c, err := parseColumn(path)
	if err != nil {
		return err
	}
	keys := make([]sortKey, len(hits))
	var order, lacking []int
	for i, hit := range hits {
		if v, ok := c.of(hit.Item); ok && v != nil {
			t, _ := c.declaredIn(s, hit.Item)
			keys[i], order = sortKeyOf(v, t), append(order, i)
		} else {
			lacking = append(lacking, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int {
		by := keys[a].compare(&keys[b])
		if descending {
			by = -by
		}
		return cmp.Or(by, a-b)
	})
	unsorted := slices.Clone(hits)
	for to, from := range append(order, lacking...) {
		hits[to] = unsorted[from]
	}
	return nil
}

// A tally counts items by a name, other than the empty one.
type tally map[string]int

func (t tally) add(name string, n int) {
	if t[name] += n; t[name] == 0 || name == "" {
		delete(t, name)
	}
}

// counts returns the most frequent first.
func (t tally) counts() []search.Count {
	list := make([]search.Count, 0, len(t))
	for name, n := range t {
		list = append(list, search.Count{Name: name, Items: n})
	}
	slices.SortFunc(list, func(a, b search.Count) int { return cmp.Or(b.Items-a.Items, strings.Compare(a.Name, b.Name)) })
	return list
}
