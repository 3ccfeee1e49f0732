// Package propose writes a first itemreg.yaml from data files.
//
//	files ─▶ tables ─▶ keys, labels ─▶ joins ─▶ kinds, prefixes ─▶ types, references ─▶ text
//
// Everything in a proposal is a guess that the data bears out. It never hides a
// fault of the data, such as a repeated key: the build reports that, and the
// proposal says in a comment what could be done.
package propose

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/strhash"
)

// A Proposal is a project file.
type Proposal struct {
	Text string
	// Notes say which files were left out and what was taken for a placeholder, and why. They also stand in Text, as comments.
	Notes []string
	// Items is how many it builds, unless there are Problems.
	Items    int
	Problems source.Problems
}

type proposer struct {
	path       string         // of the project file
	defaults   source.Options // only those that the user gave
	tables     []*table       // of items
	joins      []join
	layers     []layer
	noted      map[string]bool
	notes      []string
	kinds      []*kind
	missing    []string         // names that references hold and no item has
	loose      map[fieldOf]bool // those that are declared as any
	hasMoments bool             // some field is a datetime

	index       *tableIndex               // of tables, made anew when they change
	kindsByName map[string][]int          // the places in kinds of those that have a folded name
	fileCounts  map[string]map[string]int // by folder and extension, as far as they were needed
}

// Project proposes the project file at path for some files and folders. Of the
// options it uses the encoding, the decimal mark and the header's start and rows.
func Project(path string, inputs []string, opts source.Options) (*Proposal, error) {
	p := &proposer{path: path, noted: map[string]bool{}, fileCounts: map[string]map[string]int{}, defaults: source.Options{
		Encoding: opts.Encoding, Decimal: opts.Decimal, HeaderStart: opts.HeaderStart, HeaderRows: opts.HeaderRows, Setting: project.Setting,
	}}
	seen := map[string]bool{p.relative(path): true}
	var catalogues []string // of gettext
	for _, input := range inputs {
		info, err := os.Stat(input)
		if err != nil {
			return nil, err
		}
		files := []string{input}
		if info.IsDir() {
			if files, err = project.DataFiles(input, ".po"); err != nil {
				return nil, err
			}
			files = slices.DeleteFunc(files, func(file string) bool { return isToolFile(project.Relative(input, file)) })
		}
		for _, file := range files {
			if seen[p.relative(file)] {
				continue
			} else if seen[p.relative(file)] = true; strings.EqualFold(filepath.Ext(file), ".po") {
				catalogues = append(catalogues, file)
			} else {
				p.read(file, !info.IsDir())
			}
		}
	}
	p.findLayers()
	p.gatherCopies()
	p.dropVersions()
	p.index = newTableIndex(p.bySize())
	p.findJoins()
	p.group()
	if len(p.tables) == 0 {
		return nil, errors.New(strings.Join(append(p.notes, "found no table of items: name the CSV, XLSX, JSON, YAML, TOML or XML files that hold them"), "\n"))
	}
	p.index = newTableIndex(p.bySize())
	p.findPO(catalogues)
	p.nameKinds()
	for _, t := range p.tables {
		if t.keyless {
			t.keyParts = t.compositeKey()
		} else if t.isSettings {
			t.keys[strhash.Fold(t.kind)] = true
		}
	}
	p.choosePrefixes()
	if p.survey(); p.findPlaceholders() {
		p.survey()
		p.findPlaceholders()
	}
	p.chooseTimes()
	p.chooseTexts()
	return p.finish()
}

func (p *proposer) relative(file string) string { return project.Relative(filepath.Dir(p.path), file) }

func (p *proposer) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !p.noted[note] {
		p.notes, p.noted[note] = append(p.notes, note), true
	}
}

// isToolFile reports whether a file that was found in a folder belongs to itemreg or another tool.
func isToolFile(name string) bool {
	parts := strings.Split(strings.ToLower(name), "/")
	base := parts[len(parts)-1]
	return slices.ContainsFunc(parts, func(part string) bool {
		return slices.Contains([]string{"migrations", "node_modules", "vendor", project.FileName, "package.json", "package-lock.json", "tsconfig.json",
			"cargo.toml", "pyproject.toml", "pom.xml", "androidmanifest.xml"}, part)
	}) || strings.HasSuffix(base, ".schema.json")
}

// dropVersions keeps only the last of several files that hold the same items.
func (p *proposer) dropVersions() {
	type family struct{ stem, sheet string }
	familyOf, newest, order := map[*table]family{}, map[family]*table{}, map[*table]string{}
	for _, t := range p.tables {
		f := family{strings.Join(words(t.stem()), " "), t.sheet + t.opts.At}
		familyOf[t], order[t] = f, padNumbers(t.files[0])
		if newest[f] == nil || order[t] > order[newest[f]] {
			newest[f] = t
		}
	}
	p.tables = slices.DeleteFunc(p.tables, func(t *table) bool {
		last := newest[familyOf[t]]
		if t == last || t.key != last.key || len(t.rows) < 2 || t.hasLanguageName() || 2*t.shares(last) <= len(t.rows) {
			return false
		}
		p.notef("Left out %s, which looks like another version of %s", p.relative(t.files[0]), p.relative(last.files[0]))
		return true
	})
}

// group makes one table of the files of a folder that are alike, such as those with one item each.
func (p *proposer) group() {
	first := map[string]*table{}
	p.tables = slices.DeleteFunc(p.tables, func(t *table) bool {
		if t.sheet != "" || t.unread || t.whole || t.isSettings || t.copies {
			return false
		}
		fields := strings.Join(slices.Sorted(slices.Values(t.fields)), ",")
		if t.single {
			fields = ""
		}
		form := fmt.Sprintf("%q", []any{filepath.Dir(t.files[0]), filepath.Ext(t.files[0]), t.key, t.secondKey, t.templateHas, t.label, p.settings(t), t.layout(), fields})
		into := first[form]
		if into == nil {
			first[form] = t
			return false
		}
		if !t.single && t.shares(into) > 0 {
			return false
		}
		into.absorb(t)
		return true
	})
	p.tables = slices.DeleteFunc(p.tables, func(t *table) bool {
		lone := t.single && !t.named && len(t.rows) == 1
		if lone {
			p.notef("Left out %s, which has no list of records", p.relative(t.files[0]))
		}
		return lone
	})
}

// choosePrefixes gives a prefix to each table that shares a key with a larger one.
func (p *proposer) choosePrefixes() {
	taken := map[string]bool{}
	for _, t := range p.bySize() {
		for key := range t.keys {
			if taken[key] {
				t.prefix = t.kind + "/"
			}
		}
		switch {
		case t.keyless:
			t.prefix = t.kind + "/"
		case t.prefix == "":
			for key := range t.keys {
				taken[key] = true
			}
		}
	}
}

// bySize returns the tables of items, largest first.
func (p *proposer) bySize() []*table {
	return slices.SortedStableFunc(slices.Values(p.tables), func(a, b *table) int { return len(b.rows) - len(a.rows) })
}
