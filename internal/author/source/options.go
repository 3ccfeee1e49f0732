package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// Options say how to read files. The zero value works for native records and
// for tables with a usual key column. Fields are named in any letter case.
type Options struct {
	Format   Format // by default from the extension, or else from the content
	Encoding string // of text files without a byte order mark; UTF-8 by default
	Dialect  string // "" or [Unreal]

	// At is the path to the records in a document, such as "Body" or
	// "data.items". It passes through lists, and "." is the document itself.
	At string
	// Sheets has names or patterns such as "item_*". By default all sheets are
	// read but hidden ones, those named #... or @..., and those without the key column.
	Sheets []string

	Key string // by default the first of ---, key, identifier, index, name and id
	// KeyParts are fields whose values, joined with [KeySeparator], make the name. They stay fields.
	KeyParts []string
	// KeyFirstOf are fields of which the first that a record has is its key.
	KeyFirstOf []string
	Keyless    bool   // name each record after its content, so that order doesn't matter
	Prefix     string // goes before every name and parent

	Label         string   // the field with the label in Lang; by default "label"
	Lang          string   // "en" by default
	Tags          []string // fields that hold tags, beside "tags"
	Parent        string   // the field that names the parent; by default "parent"
	KindField     string   // the field that holds the kind; by default "kind"
	Kind          string   // for records that don't give theirs
	TemplateField string   // the field that is true for a template; by default "template"
	TemplateHas   string   // a field that only templates have
	Templates     bool     // every record is a template
	Ignore        []string // fields to leave out
	// Where is an expression over what a record says. Those of which it is not true are left out.
	Where string

	// Translations says that the files hold no items, but their translations. The name of a
	// column is then no path, and a file may be [PO].
	Translations bool

	// Layer is the name of the layer that has the files, or "". Its records need not repeat the kinds of their items.
	Layer string
	// Changes gives operations other keys beside their own, as {"multiply": "proportional"} does beside "$multiply".
	Changes map[string]string
	// SkipUnfit passes over the relative changes that do not fit their values.
	SkipUnfit bool

	// DateOrder says how to read 01/02/2026 in a field that is declared as a date. Without it, the other dates there must show.
	DateOrder DateOrder

	// For tables.
	Separator     string   // of CSV: one character or "tab"; by default found by trying
	HeaderStart   int      // the row with the column names; by default found by looking
	HeaderRows    int      // how many rows the header has, from the names on; a second row may give types
	Decimal       string   // "." or ","; without it, a number such as 1,250 is refused
	Null          []string // texts that count as a blank cell
	ListSeparator string   // in a cell that holds a list; by default the first of | ; , that it has
	Transpose     bool     // names run down the first column, and each further column is a record
	// Continues has the paths of lists and maps to which a row adds an entry if its key is blank or repeats the one above.
	Continues []string
	// Columns give columns other names than their headings. The first that matches counts.
	Columns []ColumnPattern

	// Types gives fields a type as a header such as "sku:string" does.
	// The name "*" stands for every other column of a table.
	Types map[string]string

	// Schema converts values to their declared types, and spells fields as declared.
	Schema *schema.Schema
	// Stored, if set, is the registry that the records will join. Without a schema,
	// a field that it spells in another letter case gets a warning.
	Stored *itemreg.Snapshot
	// Merge says that the records will be laid over those of Stored. A table's
	// columns then take the spelling that they have there, and floats and text stay so.
	Merge bool
	// KindOf, if set, returns the kind that an item already has, for a record that gives none.
	KindOf func(name string) string

	// Open, if set, gives the bytes of a file, instead of [parse.ReadFile].
	Open func(path string) ([]byte, error)
	// Step, if set, is called now and then while a file is read, from any goroutine. See [Steps].
	Step func(file string)
	// Setting, if set, says how messages name an option, given the name of its
	// flag, such as "header-rows". By default they put "--" before it.
	Setting func(flag string) string

	below func(value.Path) *schema.Type // see [File.Over]
	known func() *storedFields          // of Stored
}

// Check returns an error if the options make no sense, whatever the files.
func (o *Options) Check() error {
	var errs []error
	fail := func(flag, format string, args ...any) {
		errs = append(errs, fmt.Errorf("%s: %s", o.setting(flag), fmt.Sprintf(format, args...)))
	}
	if _, err := ParseFormat(string(o.Format)); o.Format != "" && err != nil {
		fail("format", "%v", err)
	}
	if _, err := parse.Encoding(o.Encoding); o.Encoding != "" && err != nil {
		fail("encoding", "%v", err)
	}
	if o.Dialect != "" && o.Dialect != Unreal {
		fail("dialect", "the only dialect is %s, not %q", Unreal, o.Dialect)
	}
	if o.Decimal != "" && o.Decimal != "." && o.Decimal != "," {
		fail("decimal", `the decimal mark is "." or ",", not %q`, o.Decimal)
	}
	if !slices.Contains([]DateOrder{"", DayFirst, MonthFirst, YearFirst}, o.DateOrder) {
		fail("date-order", "give dmy for the day first, mdy for the month first or ymd, not %q", o.DateOrder)
	}
	if o.Separator != "" && o.separator() == 0 {
		fail("separator", `give one ASCII character or "tab", not %q`, o.Separator)
	}
	if o.HeaderStart < 0 {
		fail("header-start", "rows count from 1")
	}
	if o.HeaderRows < 0 || o.HeaderRows > headerSearch {
		fail("header-rows", "rows count from 1, and a header has at most %d", headerSearch)
	}
	if o.Keyless && len(o.keyFields()) > 0 {
		fail("keyless", "cannot go with %s", o.setting("key"))
	}
	if min(len(o.Key), 1)+min(len(o.KeyParts), 1)+min(len(o.KeyFirstOf), 1) > 1 {
		fail("key", "%s and %s cannot go with it, or with each other", o.setting("key-parts"), o.setting("key-first-of"))
	}
	for i, part := range o.KeyParts {
		if part == "" || findName(o.KeyParts[:i], part) != "" {
			fail("key-parts", "name each part once, not %s", listOf(o.KeyParts))
			break
		}
	}
	if err := o.checkChanges(); err != nil {
		fail("change", "%v", err)
	}
	if o.Where != "" {
		if _, _, err := formula.CompileOpen(o.Where, nil); err != nil {
			fail("where", "%v", err)
		}
	}
	for _, column := range slices.Sorted(maps.Keys(o.Types)) {
		if headerType(o.Types[column]) == nil {
			fail("type", "%q is not a column type: use string, int, float, bool, json, list, or a list such as int[]", o.Types[column])
		}
	}
	return errors.Join(errs...)
}

func (o *Options) setting(flag string) string {
	if o.Setting != nil {
		return o.Setting(flag)
	}
	return "--" + flag
}

func (o *Options) separator() byte {
	switch s := o.Separator; {
	case strings.EqualFold(s, "tab") || s == `\t`:
		return '\t'
	case len(s) == 1 && s[0] < 0x80 && !strings.ContainsAny(s, "\"\r\n"):
		return s[0]
	}
	return 0
}

type namedField struct{ setting, field string }

// namedFields lists the fields that the options name, but for the key.
func (o *Options) namedFields() []namedField {
	named := []namedField{{"label", o.Label}, {"parent", o.Parent}, {"kind-field", o.KindField}, {"template-field", cmp.Or(o.TemplateField, o.TemplateHas)}}
	for _, field := range o.Tags {
		named = append(named, namedField{"tags", field})
	}
	for _, field := range o.Continues {
		named = append(named, namedField{"continues", field})
	}
	for _, field := range o.Ignore {
		named = append(named, namedField{"ignore", field})
	}
	for _, field := range slices.Sorted(maps.Keys(o.Types)) {
		if field != "*" {
			named = append(named, namedField{"type", field})
		}
	}
	return slices.DeleteFunc(named, func(n namedField) bool { return n.field == "" })
}
