package merge_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/author/merge"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

// A model is a table of items. Nobody edits its column "uid", by which the tests know a row whatever its key.
type model struct {
	columns []string
	rows    []map[string]string
}

func (m model) clone() model {
	c := model{columns: slices.Clone(m.columns)}
	for _, row := range m.rows {
		c.rows = append(c.rows, maps.Clone(row))
	}
	return c
}

// facts lists what a table says: "uid.column" has a value, and "uid" and ".column" exist.
func (m model) facts() map[string]string {
	facts := map[string]string{}
	for _, column := range m.columns {
		facts["."+column] = "exists"
		for _, row := range m.rows {
			if facts[row["uid"]] = "exists"; row[column] != "" {
				facts[row["uid"]+"."+column] = row[column]
			}
		}
	}
	return facts
}

// An editor changes one side at random. If it is polite, it keeps to its own rows, columns and cells.
type editor struct {
	*rand.Rand
	side   int
	polite bool
}

func (e editor) owns(names ...string) bool {
	sum := 0
	for _, b := range []byte(strings.Join(names, "")) {
		sum += int(b)
	}
	return !e.polite || sum%2 == e.side
}

// Polite editors remove only these rows and columns, and write in none of them.
func isSpare(name string) bool { return strings.HasSuffix(name, "0") || strings.HasSuffix(name, "1") }

func (e editor) edit(m model) model {
	m = m.clone()
	free := func(column string) bool { return strings.HasPrefix(column, "c") }
	fill := func(row map[string]string, column string) {
		if free(column) && (!e.polite || !isSpare(column) && !isSpare(row["uid"])) {
			row[column] = []string{"", "5", fmt.Sprint(e.IntN(1e6) + 10), fmt.Sprintf(`a, "b" %d`, e.IntN(1e6))}[e.IntN(4)]
		}
	}
	touched := map[string]bool{} // a rename is only plain if the rest of the row stays
	for range 1 + e.IntN(6) {
		i, col := e.IntN(len(m.rows)), e.IntN(len(m.columns))
		row, column := m.rows[i], m.columns[col]
		switch op := e.IntN(12); {
		case op < 5 && e.owns(row["uid"], column) && row["key"] == "k"+row["uid"]:
			fill(row, column)
			touched[row["uid"]] = true
		case op == 5 && len(m.rows) > 2 && (!e.polite || isSpare(row["uid"])):
			m.rows = slices.Delete(m.rows, i, i+1)
		case op == 6 && free(column) && (!e.polite || isSpare(column)) && len(column) == 2:
			m.columns = slices.Delete(m.columns, col, col+1)
		case op == 7:
			if uid := fmt.Sprint("n", 2+e.IntN(4)); e.owns(uid) && m.facts()[uid] == "" {
				added := map[string]string{"uid": uid, "key": "k" + uid, "echo": uid + "!"}
				for _, column := range m.columns {
					fill(added, column)
				}
				m.rows = slices.Insert(m.rows, e.IntN(len(m.rows)+1), added)
			}
		case op == 8:
			if name := fmt.Sprint("cnew", 2+e.IntN(4)); e.owns(name) && !slices.Contains(m.columns, name) {
				m.columns = slices.Insert(m.columns, e.IntN(len(m.columns)+1), name)
				for _, row := range m.rows {
					fill(row, name)
				}
			}
		case op == 9:
			e.Shuffle(len(m.rows), func(i, j int) { m.rows[i], m.rows[j] = m.rows[j], m.rows[i] })
		case op == 10:
			e.Shuffle(len(m.columns), func(i, j int) { m.columns[i], m.columns[j] = m.columns[j], m.columns[i] })
		case op == 11 && e.owns(row["uid"]) && !touched[row["uid"]] && row["uid"][0] == 'u' && (!e.polite || !isSpare(row["uid"])):
			row["key"] = fmt.Sprint("renamed", e.side, row["uid"])
		}
	}
	return m
}

func randomModel(r *rand.Rand) model {
	m := model{columns: []string{"key", "uid", "c0", "c1", "c2", "c3", "echo"}}
	for i := range 4 + r.IntN(6) {
		uid := fmt.Sprint("u", i)
		row := map[string]string{"uid": uid, "key": "k" + uid, "echo": uid + "!"}
		for _, column := range m.columns[2:6] {
			row[column] = fmt.Sprint(column, "v", r.IntN(3))
		}
		m.rows = append(m.rows, row)
	}
	return m
}

// store writes a table as CSV, or as a workbook in which "echo" is a formula.
func (m model) store(workbook bool) []byte {
	separator := map[bool]string{false: ",", true: "|"}[workbook]
	lines := []string{strings.Join(m.columns, separator)}
	for i, row := range m.rows {
		var cells []string
		for _, column := range m.columns {
			switch text := row[column]; {
			case workbook && column == "echo":
				cells = append(cells, formula(parse.CellName(slices.Index(m.columns, "uid"), i+2)+`&amp;"!"`, text))
			case !workbook && strings.Contains(text, ","):
				cells = append(cells, parse.QuoteCell(text))
			default:
				cells = append(cells, text)
			}
		}
		lines = append(lines, strings.Join(cells, separator))
	}
	if workbook {
		return xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Items", Rows: strings.Join(lines, "\n")})
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

func load(t *testing.T, data []byte) (m model) {
	t.Helper()
	for _, cells := range grid(t, data, 0) {
		if m.columns == nil {
			m.columns = cells
			continue
		}
		row := map[string]string{}
		for col, text := range cells {
			row[m.columns[col]] = text
		}
		m.rows = append(m.rows, row)
	}
	return m
}

// TestNoEditIsLost holds random merges to a model. Whatever a side has changed is in the result, unless a
// conflict names its row or column, and then it is there if that side wins. Edits that do not meet never conflict.
func TestNoEditIsLost(t *testing.T) {
	conflicts := 0
	for seed := range uint64(rounds) {
		r := rand.New(rand.NewPCG(seed, 20))
		workbook, polite := seed%8 < 2, seed%2 == 0
		base := randomModel(r)
		edited := [2]model{editor{r, 0, polite}.edit(base), editor{r, 1, polite}.edit(base)}
		old, facts := base.facts(), [2]map[string]string{edited[0].facts(), edited[1].facts()}
		for winner, rest := range []merge.Side{merge.Ours, merge.Theirs} {
			result, err := merge.Files(base.store(workbook), edited[0].store(workbook), edited[1].store(workbook), merge.Options{File: "t", Rest: rest})
			var settled []merge.Conflict
			if err == nil {
				settled = result.Settled
			}
			failf := func(format string, args ...any) {
				t.Fatalf("seed %d, %s wins: %s\nbase\n%sours\n%stheirs\n%s%v", seed, rest, fmt.Sprintf(format, args...), base.store(false), edited[0].store(false), edited[1].store(false), settled)
			}
			if err != nil || !result.Clean() || polite && len(result.Settled) > 0 {
				failf("not clean: %v", err)
			}
			conflicts += len(result.Settled)
			merged := load(t, result.Data)
			got := merged.facts()
			isReported := func(uid, column string) bool {
				return slices.ContainsFunc(result.Settled, func(c merge.Conflict) bool {
					inRow := uid != "" && strings.HasSuffix(c.Item, uid)
					return c.What == "row" && inRow || c.What == "column" && c.Path == column || inRow && c.Path == column
				})
			}
			for _, all := range []map[string]string{old, facts[0], facts[1], got} {
				for fact := range all {
					uid, column, isCell := strings.Cut(fact, ".")
					isCell = isCell && uid != ""
					wasChanged := false
					for side, own := range facts {
						if isCell && (own[uid] == "" || own["."+column] == "") {
							wasChanged = wasChanged || old[fact] != "" // it went with its row or column
						} else if own[fact] != old[fact] {
							if wasChanged = true; got[fact] != own[fact] && (side == winner || !isReported(uid, column)) {
								failf("%s is %q, and side %d has %q\n%s", fact, got[fact], side, own[fact], merged.store(false))
							}
						}
					}
					if !wasChanged && got[fact] != old[fact] {
						failf("%s is %q, which nobody wrote\n%s", fact, got[fact], merged.store(false))
					}
				}
			}
			if uids := len(merged.rows); uids != len(slices.DeleteFunc(slices.Collect(maps.Keys(got)), func(fact string) bool { return strings.Contains(fact, ".") })) {
				failf("a row is there twice\n%s", merged.store(false))
			}
		}
	}
	if conflicts < rounds/10 {
		t.Errorf("only %d conflicts came up", conflicts)
	}
}

const rounds = 400

// grid returns the texts of a CSV file, or of one of a workbook's sheets.
func grid(t *testing.T, data []byte, sheet int) (rows [][]string) {
	t.Helper()
	table, err := parse.CSV("t", string(data), ',')
	if parse.IsZip(data) {
		var w *parse.Workbook
		w, err = parse.OpenWorkbook("t", data)
		expect.OK(t, err)
		table, err = w.Table(w.Sheets[sheet])
	}
	expect.OK(t, err)
	for row := range table.Rows() {
		var texts []string
		for _, c := range row.Cells {
			texts = append(texts, c.Text)
		}
		rows = append(append(rows, make([][]string, row.Number-1-len(rows))...), texts)
	}
	return rows
}

// formula returns a cell for package xlsxtest.
func formula(text, result string) string {
	if strings.Trim(result, "0123456789") == "" {
		return " ><f>" + text + "</f><v>" + result + "</v>"
	}
	return ` t="str"><f>` + text + "</f><v>" + result + "</v>"
}

// TestAnyGridMerges merges tables that need not make sense: with repeated keys and
// names, comments, gaps and no header. Each side writes new words in some cells.
func TestAnyGridMerges(t *testing.T) {
	words := []string{"", "", "key", "a", "b", "1", "# c", "list"}
	settings := []source.Options{{}, {Transpose: true}, {Continues: []string{"list"}}, {KeyParts: []string{"key", "a"}}}
	for seed := range uint64(rounds / 3) {
		r := rand.New(rand.NewPCG(seed, 21))
		workbook, opts := seed%3 == 0, reading(settings[r.IntN(len(settings))])
		randomRow := func() (row []string) {
			for range 1 + r.IntN(4) {
				row = append(row, words[r.IntN(len(words))])
			}
			return row
		}
		base := [][]string{{"key", "a", "list"}}[:r.IntN(2)]
		for range r.IntN(6) {
			base = append(base, randomRow())
		}
		var written []string
		edit := func(side string) (rows [][]string) {
			for _, row := range base {
				if row = slices.Clone(row); r.IntN(3) == 0 {
					written = append(written, fmt.Sprint(side, len(written), "."))
					row[r.IntN(len(row))] = written[len(written)-1]
				} else if r.IntN(5) == 0 {
					continue
				}
				if rows = append(rows, row); r.IntN(5) == 0 {
					rows = slices.Insert(rows, r.IntN(len(rows)+1), randomRow())
				}
			}
			return rows
		}
		store := func(rows [][]string) []byte {
			var text string
			for _, row := range rows {
				text += strings.Join(row, ",") + "\n"
			}
			if workbook {
				return xlsxtest.Book(nil, xlsxtest.Sheet{Name: "S", Rows: strings.ReplaceAll(text, ",", "|")})
			}
			return []byte(text)
		}
		ours, theirs := edit("ours"), edit("theirs")
		run := func(ours, theirs [][]string) (*merge.Result, string) {
			result, err := merge.Files(store(base), store(ours), store(theirs), opts)
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			} else if workbook {
				return result, fmt.Sprint(grid(t, savedAgain(t, result.Data), 0))
			}
			return result, string(result.Data)
		}
		result, text := run(ours, theirs)
		for _, word := range written {
			if !strings.Contains(text, word) {
				t.Fatalf("seed %d: %q, %q and %q give %s without %s: %v", seed, base, ours, theirs, text, word, result.Conflicts)
			}
		}
		// A side that has changed nothing, or the same, leaves the other as it is.
		filled := func(text string) []string {
			return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("[], \n", r) })
		}
		for _, pair := range [][2][][]string{{ours, base}, {base, ours}, {ours, ours}} {
			if result, text := run(pair[0], pair[1]); !result.Clean() || !slices.Equal(filled(text), filled(fmt.Sprint(ours))) {
				t.Fatalf("seed %d: %q, %q and %q give %q: %v", seed, base, pair[0], pair[1], text, result.Conflicts)
			}
		}
	}
}
