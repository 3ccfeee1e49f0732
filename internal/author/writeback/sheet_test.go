package writeback

import (
	"html"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

var shortNumber = regexp.MustCompile(`^-?(0|[1-9]\d{0,8})(\.\d{0,5}[1-9])?$`)

// asWorkbook returns a workbook with the cells of a CSV file.
func asWorkbook(t testing.TB, text string) string {
	table, err := parse.CSV("", text, 0)
	ok(t, err)
	var rows []string
	for row := range table.Rows() {
		var cells []string
		for _, c := range row.Cells {
			if !shortNumber.MatchString(c.Text) && c.Text != "" {
				c.Text = ` t="inlineStr"><is><t>` + strings.NewReplacer("|", "&#124;", "\n", "&#10;").Replace(html.EscapeString(c.Text)) + "</t></is>"
			}
			cells = append(cells, c.Text)
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return string(xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Sheet", Rows: strings.Join(rows, "\n")}))
}

// The commands of the archives are run again with each CSV file made a workbook. Those that CSV takes must give the same items.
func TestSheetsTakeWhatCSVTakes(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			ok(t, err)
			files, books := projectIn(archive), map[string]string{}
			settings := files["itemreg.yaml"]
			for name, text := range files {
				// A sheet has no decimal commas.
				if stem, isCSV := strings.CutSuffix(name, ".csv"); isCSV && parse.GuessSeparator(text) != ';' && strings.Contains(files["itemreg.yaml"], name) {
					settings, name, text = strings.ReplaceAll(settings, name, stem+".xlsx"), stem+".xlsx", asWorkbook(t, text)
				}
				books[name] = text
			}
			if books["itemreg.yaml"] = settings; !strings.Contains(settings, ".xlsx") {
				return
			}
			for i, section := range archive.Files {
				command, isCommand := strings.CutPrefix(section.Name, "$ ")
				if !isCommand || !testenv.Full() && i%5 > 0 || !slices.ContainsFunc(strings.Split(string(section.Data), "\n"), func(line string) bool { return files[line] != "" && books[line] == "" }) {
					continue
				}
				command = strings.ReplaceAll(command, " && ", "\n")
				model, s := newSite(t, files), newSite(t, books)
				ok(t, model.do(command))
				if err := s.do(command); err != nil || !sameToReaders(model.reg.Snapshot(), s.reg.Snapshot()) {
					t.Errorf("%s: %v\n%s", command, err, diff.Text(diff.Snapshots(model.reg.Snapshot(), s.reg.Snapshot())))
				}
			}
		})
	}
}

// shownSheet returns the rows of a sheet with | between cells. Text that looks like another type has an apostrophe before it, a date
// has @, a merged copy is ^, and a formula stands before its result.
func (s *site) shownSheet(file, name string) string {
	s.t.Helper()
	b, err := openBook(file, []byte(s.files()[file]))
	ok(s.t, err)
	parsed, err := b.read(name)
	ok(s.t, err)
	var rows []string
	for row := range parsed.Rows() {
		var cells []string
		for col, c := range row.Cells {
			switch formula := b.Sheet(parsed).Row(row.Number).Formula(col); {
			case c.Merged:
				c.Text = "^"
			case formula != "":
				c.Text = formula + "→" + c.Text
			case c.Kind == parse.String:
				c.Text = "@" + c.Text
			case c.Kind == parse.Plain && (!source.StaysText(c.Text) || localMoment.MatchString(c.Text) || strings.HasPrefix(c.Text, "=")):
				c.Text = "'" + c.Text
			}
			cells = append(cells, c.Text)
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return strings.Join(rows, "\n")
}

func (s *site) expectSheet(file, name, want string) {
	s.t.Helper()
	if got := s.shownSheet(file, name); got != want {
		s.t.Errorf("the sheet %s is\n%s\nwant\n%s", name, got, want)
	}
}
