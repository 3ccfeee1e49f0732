package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/translate"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/release/diff"
)

func init() { register(groupUpkeep, statsCommand) }

type stats struct {
	Items         int            `json:"items"`
	Templates     int            `json:"templates"`
	Redirects     int            `json:"redirects"`
	Retired       int            `json:"retired"`
	Revision      uint64         `json:"revision"`
	DataVersion   int            `json:"data_version"`
	Digest        string         `json:"digest"`
	Algorithm     string         `json:"algorithm"`
	CaseSensitive bool           `json:"case_sensitive"`
	Stripped      bool           `json:"stripped"`
	Bytes         int64          `json:"bytes"` // of the patches too
	Patches       int            `json:"patches,omitempty"`
	Kinds         map[string]int `json:"kinds"`
	Tags          map[string]int `json:"tags"`
	Languages     map[string]int `json:"languages"`
	// Translations has an entry for each language but the one that is translated from.
	Translations []translate.Count  `json:"translations,omitempty"`
	Layers       []string           `json:"layers,omitempty"` // that the build was asked for
	LayerRecords map[string]int     `json:"layer_records,omitempty"`
	Table        itemreg.TableStats `json:"table"`
}

func statsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "stats",
		Short:   "Show counts, size and the shape of the hash table",
		Example: "  itemreg stats",
		Args:    argCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			s, err := a.snapshot()
			if err != nil {
				return err
			}
			st := statsOf(s)
			origin, _ := project.Built(s, a.db())
			st.Layers, st.LayerRecords = origin.Layers(), diff.LayerRecords(s)
			if status, err := translate.StatusOf(s, a.db(), new(project.Cache)); err != nil {
				a.warnf("warning: translations are not counted: %v", err)
			} else {
				st.Translations = status.Counts()
			}
			st.Bytes, st.Patches = fileSize(a.db()), len(a.patches)
			for _, patch := range a.patches {
				st.Bytes += fileSize(patch)
			}
			if a.json {
				return a.printJSON(st)
			}
			a.table(st.rows(s))
			return nil
		},
	}
}

func statsOf(s *itemreg.Snapshot) stats {
	st := stats{
		Items: s.Len(), Templates: len(s.Templates()), Retired: len(s.Retired()), Revision: s.Revision(),
		DataVersion: s.DataVersion(), Digest: fmt.Sprintf("%016x", s.Digest()), Algorithm: s.Hasher().Algorithm.String(),
		CaseSensitive: s.Hasher().CaseSensitive, Stripped: s.Stripped(), Table: s.Stats(),
		Kinds: map[string]int{}, Tags: map[string]int{}, Languages: map[string]int{},
	}
	st.Redirects = st.Table.Entries - st.Items
	for it := range s.All() {
		if it.Kind() != "" {
			st.Kinds[it.Kind()]++
		}
		for _, tag := range it.Tags() {
			st.Tags[tag]++
		}
		for lang := range it.Labels() {
			st.Languages[lang]++
		}
	}
	return st
}

func (st stats) rows(s *itemreg.Snapshot) [][]string {
	var chains []string
	for n, buckets := range st.Table.Chains {
		chains = append(chains, fmt.Sprintf("%s of %d", numeral.Grouped(buckets), n))
	}
	form := "with names"
	if st.Stripped {
		form = "stripped"
	}
	if st.Patches > 0 {
		form = fmt.Sprintf("the pack and its patches together (%d files), %s", st.Patches+1, form)
	}
	return slices.DeleteFunc([][]string{
		{"items", numeral.Grouped(st.Items)},
		{"beside them", fmt.Sprintf("%s, %s, %s", numeral.Count(st.Templates, "template"), numeral.Count(st.Redirects, "redirect"), numeral.Count(st.Retired, "retired name"))},
		{"kinds", commonest(st.Kinds)},
		{"tags", commonest(st.Tags)},
		{"languages", commonest(st.Languages)},
		{"missing texts", byLanguage(st.Translations, func(c translate.Count) int { return c.Missing }, "")},
		{"stale texts", byLanguage(st.Translations, func(c translate.Count) int { return c.Stale }, "")},
		{"untracked texts", byLanguage(st.Translations, func(c translate.Count) int { return c.Untracked }, " (run 'itemreg translate track')")},
		{"built with", strings.Join(st.Layers, ", ")},
		{"layers' records", commonest(st.LayerRecords)},
		{"revision", fmt.Sprintf("%d, data version %d, digest %s", st.Revision, st.DataVersion, st.Digest)},
		{"file", fmt.Sprintf("%s, %s", numeral.Count(st.Bytes, "byte"), form)},
		{"hash", s.Hasher().String()},
		{"table", fmt.Sprintf("%s, load %.2f, %.2f entries visited per hit", numeral.Count(st.Table.Buckets, "bucket"), st.Table.Load, st.Table.Visits)},
		{"chains", strings.Join(chains, ", ")},
	}, func(row []string) bool { return row[1] == "" })
}

// byLanguage lists one of the counts of translations, with some advice, unless all are 0.
func byLanguage(counts []translate.Count, of func(translate.Count) int, advice string) string {
	var parts []string
	for _, c := range counts {
		if of(c) > 0 {
			parts = append(parts, c.Lang+" "+numeral.Grouped(of(c)))
		}
	}
	if parts == nil {
		return ""
	}
	return strings.Join(parts, ", ") + advice
}

// commonest lists the first few counts, largest first.
func commonest(counts map[string]int) string {
	const most = 12
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	var parts []string
	for _, key := range keys[:min(len(keys), most)] {
		parts = append(parts, key+" "+numeral.Grouped(counts[key]))
	}
	if len(keys) > most {
		parts = append(parts, numeral.Grouped(len(keys)-most)+" more")
	}
	return strings.Join(parts, ", ")
}
