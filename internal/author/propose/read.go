package propose

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/strhash"
)

func readSet(content *source.Content, opts source.Options) *source.Set {
	var set source.Set
	set.Add(&opts, source.Parse(&opts, content, nil))
	return &set
}

func mentions(problems source.Problems, flag string) bool {
	return slices.ContainsFunc(problems, func(p source.Problem) bool { return strings.Contains(p.Message, project.Setting(flag)) })
}

// read adds a file's tables.
func (p *proposer) read(file string, named bool) {
	data, err := parse.ReadFile(file)
	content := source.NewContent(file, data)
	problems := parse.AsProblems(err, source.Place{File: file})
	var found []*table
	for _, keyless := range []bool{false, true} {
		if err == nil && len(found) == 0 {
			found, problems = p.findTables(content, keyless, named)
		}
	}
	for _, t := range found {
		t.named, t.onlySheet = named, len(found) == 1
		p.noteHeading(t)
		t.single = len(t.rows) == 1 && t.opts.At == "" && !t.format.IsTable() && t.format != source.JSONLines && (t.format == source.TOML || !listStart.Match(data))
		if t.content, t.errors = nil, nil; t.opts.Decimal != p.defaults.Decimal {
			p.notef("Took the cells with commas in %s for numbers, with %q as the decimal mark: if they are lists, declare them so", p.relative(file), t.opts.Decimal)
		}
	}
	p.tables = append(p.tables, found...)
	switch format, _ := source.ParseFormat(filepath.Ext(file)); {
	case len(found) > 0:
	case named || format.IsTable() || format == source.JSONLines:
		p.tables = append(p.tables, &table{files: []string{file}, opts: p.defaults, unread: true, keys: map[string]bool{}})
	case len(problems) > 0:
		p.notef("Left out %s: %s", p.relative(file), problems[0].Message)
	}
}

// listStart matches a JSON or YAML file that starts as a list does.
var listStart = regexp.MustCompile(`^\x{FEFF}?(\s|#.*|%.*|---)*(\[|-\s)`)

// findTables returns the tables of a file that have one of the usual keys or, if keyless, all of them.
func (p *proposer) findTables(content *source.Content, keyless, named bool) (tables []*table, _ source.Problems) {
	opts := p.defaults
	opts.Keyless = keyless
	whole := readSet(content, opts)
	add := func(set *source.Set, in *source.Input, opts source.Options) {
		t := &table{files: []string{content.Path}, content: content, sheet: in.Sheet, format: in.Format, opts: opts}
		_, t.whole = set.Hasher()
		t.opts.Keyless, t.opts.At = false, cmp.Or(in.At, opts.At)
		t.load(set, in, opts.Keyless)
		tables = append(tables, t)
	}
	// A document with records in several places gives a table for each.
	for _, opts.At = range whole.Choices {
		opts.Keyless = false
		set := readSet(content, opts)
		if opts.Keyless = len(set.Inputs) == 0 && (named || len(tables) > 0); opts.Keyless {
			set = readSet(content, opts)
		}
		if len(set.Inputs) > 0 {
			add(set, set.Inputs[0], opts)
		}
	}
	if len(whole.Choices) > 0 {
		p.noteUnread(whole.Sections, tables)
		return tables, whole.Errors
	}
	guesses := p.guessHeaders(content)
	for _, in := range whole.Inputs {
		if _, guessed := guesses[in.Sheet]; !guessed && (!keyless || in.Format != source.XML || named || in.Records > 1) {
			add(whole, in, opts)
		}
	}
	for _, sheet := range slices.Sorted(maps.Keys(guesses)) {
		opts.HeaderStart, opts.HeaderRows = guesses[sheet].Start, guesses[sheet].Rows
		if set, in := readSheet(content, sheet, opts); in != nil {
			add(set, in, opts)
		}
	}
	for _, w := range whole.Warnings {
		if w.Line == 0 && w.Sheet != "" && len(tables) > 0 && !slices.ContainsFunc(tables, func(t *table) bool { return t.sheet == w.Sheet }) {
			p.notef("%s:%s: %s", p.relative(w.File), w.Sheet, w.Message)
		}
	}
	p.noteUnread(whole.Sections, tables)
	return tables, whole.Errors
}

// noteUnread names the sections of a document in which none of its tables is.
func (p *proposer) noteUnread(sections []string, tables []*table) {
	for _, section := range sections {
		reads := func(t *table) bool { return t.opts.At == "." || strings.HasPrefix(t.opts.At+".", section+".") }
		if len(tables) > 0 && !slices.ContainsFunc(tables, reads) {
			p.notef("Left out %s of %s: if it holds items, add a source with `at:` for it", parse.Quote(section), p.relative(tables[0].files[0]))
		}
	}
}

// guessHeaders returns the settings that the file's tables need for their headers, unless the user has given some.
func (p *proposer) guessHeaders(content *source.Content) map[string]source.HeaderGuess {
	if p.defaults.HeaderStart+p.defaults.HeaderRows > 0 {
		return nil
	}
	opts := p.defaults
	opts.Keyless, opts.Open = true, func(string) ([]byte, error) { return content.Data, nil }
	return source.GuessHeaders(opts, content.Path)
}

// readSheet reads one table of a file. The input is nil if that fails.
func readSheet(content *source.Content, sheet string, opts source.Options) (*source.Set, *source.Input) {
	if sheet != "" {
		opts.Sheets = []string{sheet}
	}
	set := readSet(content, opts)
	if i := slices.IndexFunc(set.Inputs, func(in *source.Input) bool { return in.Sheet == sheet }); i >= 0 {
		return set, set.Inputs[i]
	}
	return set, nil
}

// A reading is the records of a table under some settings.
type reading struct {
	opts     source.Options
	in       *source.Input // nil if it could not be read
	rows     []itemreg.Definition
	errors   source.Problems
	warnings source.Problems
}

func readingOf(set *source.Set, in *source.Input, opts source.Options) reading {
	r := reading{opts: opts, in: in, errors: set.Errors, warnings: set.Warnings}
	for _, rec := range set.Records {
		if rec.Input == in {
			r.rows = append(r.rows, rec.Definition())
		}
	}
	return r
}

// try reads the table under other settings. Every column is then among the fields, the key too.
func (t *table) try(change func(*source.Options)) reading {
	opts := t.opts
	change(&opts)
	opts.Keyless = opts.Key == ""
	set, in := readSheet(t.content, t.sheet, opts)
	r := readingOf(set, in, opts)
	for i := range r.rows {
		if row := &r.rows[i]; !opts.Keyless {
			row.Fields = maps.Collect(maps.All(row.Fields))
			row.Fields[opts.Key] = row.Name
		}
	}
	return r
}

// adopt makes a reading the table's, unless it has more errors than the one before.
func (t *table) adopt(r reading) bool {
	if r.in == nil || t.in != nil && len(r.errors) > len(t.errors) {
		return false
	}
	t.opts, t.in, t.rows, t.errors, t.warnings = r.opts, r.in, r.rows, r.errors, len(r.warnings)
	t.fields, t.places, t.spelt = nil, map[string]int{}, map[string]string{}
	for _, name := range r.in.Fields {
		t.addField(name)
	}
	return true
}

// load takes the records of an input, and chooses how to read them, their key and their label.
func (t *table) load(set *source.Set, in *source.Input, keyless bool) {
	first := readingOf(set, in, t.opts)
	ownNames := in.Native || in.Key == "" && !keyless
	if ownNames || !t.adopt(t.try(func(*source.Options) {})) {
		t.adopt(first)
	}
	if !ownNames && t.takeAsSettings() {
		t.chooseLayout("", nil)
		t.keys = map[string]bool{}
		return
	}
	if !ownNames {
		usual := t.chooseLayout(in.Key, first.warnings)
		t.chooseKey(usual)
		t.markTemplates(t.key)
		t.keyless = t.key == ""
		for i := range t.rows {
			t.rows[i].Name = text(t.rows[i].Fields[t.key])
		}
	}
	t.keys = map[string]bool{}
	for _, row := range t.rows {
		if row.Name != "" {
			t.keys[strhash.Fold(row.Name)] = true
		}
	}
	if !in.Native {
		t.chooseLabel()
	}
	t.languages = t.languageColumns()
}

// chooseLayout adopts the settings that the cells call for. It returns the key that a reader would then take.
func (t *table) chooseLayout(usual string, warnings source.Problems) string {
	if t.format.IsTable() && t.transpose() {
		usual = cmp.Or(t.field("key"), t.field("id"), t.field("name"))
	}
	if usual != unrealKey && (mentions(warnings, "dialect") || t.format == source.XLSX && t.hasText(source.IsUnrealValue)) {
		t.adopt(t.try(func(o *source.Options) { o.Dialect = source.Unreal }))
	}
	if tags := t.gameplayTags(); len(tags) > 0 && (t.opts.Dialect != "" || usual == unrealKey) {
		t.adopt(t.try(func(o *source.Options) { o.Tags = tags }))
	}
	if words := t.nullTexts(); len(words) > 0 {
		t.adopt(t.try(func(o *source.Options) { o.Null = words }))
	}
	if t.format.IsTable() {
		t.settleCommas()
		t.gatherNumbered()
	}
	return usual
}

// settleCommas deals with cells such as 6,25 that a reader refuses to guess at. It adopts the one decimal mark
// that reads them all, or else takes their columns as text. Where both marks do, only the user can tell.
func (t *table) settleCommas() {
	if t.opts.Decimal != "" || !mentions(t.errors, "decimal") {
		return
	}
	var fitting []reading
	for _, mark := range []string{".", ","} {
		if r := t.try(func(o *source.Options) { o.Decimal = mark }); !mentions(r.errors, "decimal") && len(r.warnings) <= t.warnings {
			fitting = append(fitting, r)
		}
	}
	switch len(fitting) {
	case 0:
		types := map[string]string{}
		for _, p := range t.errors {
			if mentions(source.Problems{p}, "decimal") && slices.Contains(t.fields, p.Path) {
				types[p.Path] = "string"
			}
		}
		t.adopt(t.try(func(o *source.Options) { o.Types = types })) // the schema will say the same
	case 1:
		t.adopt(fitting[0])
	}
}

const unrealKey = "---"

// hasText reports whether some field or label passes a test.
func (t *table) hasText(test func(string) bool) bool {
	for _, row := range t.rows {
		for _, v := range row.Fields {
			if s, ok := v.(string); ok && test(s) {
				return true
			}
		}
		if slices.ContainsFunc(slices.Collect(maps.Values(row.Labels)), test) {
			return true
		}
	}
	return false
}

// gameplayTags returns the fields that hold Unreal's containers of tags, and are named for the item's own.
func (t *table) gameplayTags() (fields []string) {
	for _, field := range t.fields {
		if slices.Contains([]string{"gameplaytags", "itemtags", "ownedtags", "assettags"}, strings.Join(words(field), "")) && slices.ContainsFunc(t.rows, func(row itemreg.Definition) bool {
			container, _ := row.Fields[field].(map[string]any)
			return container["GameplayTags"] != nil
		}) {
			fields = append(fields, field)
		}
	}
	return fields
}
