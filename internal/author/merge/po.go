package merge

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/po"
)

// A catalog is one version of a PO file, cut into its entries. All its lines end in "\n".
type catalog struct {
	*po.File
	text       string
	head, tail string   // the header; the obsolete entries at the end
	blocks     []string // the lines of each entry, and all since the one before
	index      map[string]int
}

func entryKey(e *po.Entry) string {
	if e.Context != "" {
		return e.Context
	}
	return "\x00" + e.Source
}

func readCatalog(name string, data []byte) (*catalog, error) {
	file, err := po.Read(name, data)
	if err != nil {
		return nil, err
	}
	plain := func(text string) string {
		if text = strings.ReplaceAll(text, "\r\n", "\n"); text != "" && !strings.HasSuffix(text, "\n") {
			return text + "\n"
		}
		return text
	}
	head, blocks, tail := file.Cut()
	c := &catalog{File: file, text: plain(file.Text().Content), head: plain(head), tail: plain(tail), index: map[string]int{}}
	for i, block := range blocks {
		c.blocks = append(c.blocks, strings.TrimLeft(plain(block), "\n"))
		c.index[entryKey(&file.Entries[i])] = i
	}
	return c, nil
}

// ambiguous reports whether two entries have one key.
func (c *catalog) ambiguous() bool { return len(c.index) < len(c.Entries) }

// says returns what a person has put in an entry, whatever its line breaks and the notes that tools write.
func (c *catalog) says(i int) string {
	if i < 0 {
		return ""
	}
	e := &c.Entries[i]
	if e.Plural {
		return c.blocks[i]
	}
	says := fmt.Sprintf("%q %q %t", e.Source, e.Text, e.Fuzzy())
	for line := range strings.Lines(c.blocks[i]) {
		if strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "#~") {
			says += line
		}
	}
	return says
}

// mergePO merges by entries what git cannot merge by lines, such as two entries that are added at the end.
func mergePO(versions [3][]byte, opts Options) (*Result, error) {
	var all [3]*catalog
	var texts [3]string
	for v, data := range versions {
		var err error
		if all[v], err = readCatalog(opts.called(Side(v)), data); err != nil {
			return mergeLines(asTexts(versions), asBytes, &opts, err)
		}
		texts[v] = all[v].text
	}
	host := Ours
	if was := all[base].Header("Content-Type"); all[Ours].Header("Content-Type") == was && all[Theirs].Header("Content-Type") != was {
		host = Theirs
	}
	encode := func(text string) ([]byte, error) {
		stored := all[host].Text()
		if strings.Contains(stored.Content, "\r\n") {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		return stored.Encode(text)
	}
	if all[base].ambiguous() || all[Ours].ambiguous() || all[Theirs].ambiguous() {
		return mergeLines(texts, encode, &opts, parse.Errorf(parse.Place{File: opts.File}, "two entries have one context"))
	}
	result := &Result{Host: host.String()}
	if text, conflicts, err := gitMerge(texts, base); err == nil && conflicts == 0 {
		result.Data, _ = encode(text) // a failure comes again below
		if merged, err := readCatalog(opts.File, result.Data); err == nil && result.Data != nil && !merged.ambiguous() {
			return result, nil
		}
	}
	entries := matchEntries(all)
	_, conflicts := joinEntries(all, entries, opts.File, verdict{})
	verdict, err := opts.judge(conflicts)
	if err != nil {
		return nil, err
	}
	verdict.report(conflicts, result)
	body, _ := joinEntries(all, entries, opts.File, verdict)
	// Editors stamp the header at every save, so that is no conflict.
	head, _, headErr := gitMerge([3]string{all[base].head, all[Ours].head, all[Theirs].head}, host)
	tail, _, tailErr := gitMerge([3]string{all[base].tail, all[Ours].tail, all[Theirs].tail}, host)
	if err := cmp.Or(headErr, tailErr); err != nil {
		return nil, err
	}
	result.Data, err = encode(strings.TrimLeft(head+body+tail, "\n"))
	return result, err
}

// matchEntries returns the entries that either side has, in the merged order.
func matchEntries(all [3]*catalog) (ordered []match) {
	var entries []match
	seen := map[string]bool{}
	for _, side := range sides {
		for i := range all[side].Entries {
			key, m := entryKey(&all[side].Entries[i]), nowhere
			for v, c := range all {
				if at, ok := c.index[key]; ok {
					m[v] = at
				}
			}
			if !seen[key] {
				seen[key], entries = true, append(entries, m)
			}
		}
	}
	for _, i := range arrange(entries, base).order {
		ordered = append(ordered, entries[i])
	}
	return ordered
}

// joinEntries returns the text of the merged entries, with markers around the conflicts that are not settled.
func joinEntries(all [3]*catalog, entries []match, file string, verdict verdict) (text string, conflicts []Conflict) {
	var b strings.Builder
	for _, m := range entries {
		var blocks, says, shown, texts [3]string
		var context string
		for v, c := range all {
			if says[v], shown[v] = c.says(m[v]), "no entry"; m[v] >= 0 {
				e := &c.Entries[m[v]]
				blocks[v], texts[v], shown[v], context = c.blocks[m[v]], e.Text, parse.Quote(e.Text), cmp.Or(e.Context, e.Source)
			}
		}
		var taken Side
		switch {
		case blocks[Ours] == blocks[base]:
			taken = Theirs
		case says[Theirs] == says[base], says[Theirs] == says[Ours]:
			taken = Ours
		case says[Ours] == says[base]:
			taken = Theirs
		default:
			c := newConflict(conflictID{what: "entry", row: m}, texts, "both sides have changed the entry: ours has %s and theirs %s; the base has %s", shown[Ours], shown[Theirs], shown[base])
			c.File = file
			c.Item, c.Path, _ = strings.Cut(context, "#")
			conflicts, taken = append(conflicts, c), verdict.winner(c.id)
		}
		if taken == base {
			b.WriteString("\n<<<<<<< ours\n" + blocks[Ours] + "=======\n" + blocks[Theirs] + ">>>>>>> theirs\n")
		} else if blocks[taken] != "" {
			b.WriteString("\n" + blocks[taken])
		}
	}
	return b.String(), conflicts
}
