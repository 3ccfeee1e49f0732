package review

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/rules"
	"github.com/itemreg/itemreg/schema"
)

func field(path string, old, now any) diff.Field {
	return diff.Field{Path: path, Old: &diff.Value{V: old}, New: &diff.Value{V: now}}
}

func TestChanges(t *testing.T) {
	for _, c := range []struct {
		old, now any
		want     string
	}{
		{int64(120), int64(150), "`+30` (+25%)"},
		{int64(3), int64(2), "`-1` (-33.3%)"},
		{int64(0), int64(5), "`+5`"},
		{int64(5), int64(0), "`-5` (-100%)"},
		{int64(100000), int64(1), "`-99999` (-99.9%)"},
		{int64(-10), int64(-5), "`+5` (+50%)"},
		{int64(-10), int64(-20), "`-10` (-100%)"},
		{int64(-10), int64(10), "`+20`"},
		{0.1, 0.3, "`+0.2` (+200%)"},
		{int64(1), 1.0, ""},
		{uint64(math.MaxUint64), uint64(math.MaxUint64 - 1), "`-1` (under 0.1%)"},
		{5e-324, 1e308, "`+1e+308` (over 1,000,000%)"},
		{1.0, math.Inf(1), ""},
		{math.NaN(), 1.0, ""},
		{"10", "20", ""},
		{[]any{"a", "b"}, []any{"b", "c", "b"}, "+`\"c\"`, +`\"b\"`, -`\"a\"`"},
	} {
		if got := changeOf(field("x", c.old, c.now)); got != c.want {
			t.Errorf("%v to %v is %q, want %q", c.old, c.now, got, c.want)
		}
	}
}

func TestLongTextsShowWhereTheyPart(t *testing.T) {
	start := strings.Repeat("ü", 500)
	old, now := pair(field("lore", start+"sharp"+start, start+"blunt"+start))
	if !strings.Contains(old, "sharp") || !strings.Contains(now, "blunt") || len([]rune(old)) > longestText+3 {
		t.Errorf("they are shown as %s and %s", old, now)
	}
}

// snapshot makes a registry of definitions in JSON.
func snapshot(t *testing.T, declared string, defs ...string) *itemreg.Snapshot {
	t.Helper()
	return registry(t, declared, defs...).Snapshot()
}

func registry(t *testing.T, declared string, defs ...string) *itemreg.Registry {
	t.Helper()
	r, err := itemreg.Open("", &itemreg.Options{InMemory: true, Rules: rules.New()})
	expect.OK(t, err)
	s, err := schema.Parse([]byte(declared))
	expect.OK(t, err, r.Update(func(tx *itemreg.Tx) error {
		for _, text := range defs {
			var def itemreg.Definition
			expect.OK(t, def.UnmarshalJSON([]byte(text)), tx.Put(def))
		}
		return tx.SetSchema(s)
	}))
	return r
}

func TestEachChangeStandsUnderItsCause(t *testing.T) {
	const declared = `{"fields": {"id": "int32 id", "price": "int32", "sell": "int32 = (price / 2)", "wait": "duration", "stats": "map<string,int32>"}}`
	side := func(price, factor, attack int, wait, parent string) *itemreg.Snapshot {
		return snapshot(t, declared,
			fmt.Sprintf(`{"name": "root", "template": true, "tags": [%q], "fields": {"price": %d, "stats": {"attack": %d}}}`, parent, price, attack),
			`{"name": "middle", "template": true, "parent": "root"}`,
			`{"name": "cheap", "template": true, "fields": {"price": 2}}`,
			`{"name": "dear", "template": true, "fields": {"price": 8}}`,
			fmt.Sprintf(`{"name": "heir", "parent": "middle", "fields": {"id": %d, "wait": %q, "stats": {"block": %d}}}`, factor, wait, attack),
			`{"name": "doubled", "parent": "middle", "$multiply": {"price": 2}, "fields": {"id": 10, "sell": 1}}`,
			fmt.Sprintf(`{"name": "scaled", "parent": "cheap", "$multiply": {"price": %d}, "fields": {"id": 11, "sell": 1}}`, factor),
			fmt.Sprintf(`{"name": "moved", "parent": %q, "fields": {"id": 12, "sell": 1}}`, parent))
	}
	old, now := side(100, 2, 5, "1m", "cheap"), side(120, 3, 6, "90s", "dear")
	text := (&Report{Parts: []Part{{Old: old, New: now, Entries: diff.Snapshots(old, now)}}}).Markdown()
	for heading, rows := range map[string][]string{
		"Without a kind": {"`root` (template) | `price` | `100` | `120`", "`heir` | `stats.block`", "`scaled` | `price` | `4` | `6`", "`moved` | `parent`",
			"`heir` | `id` | `2` | `3` | another id", "`heir` | `wait` | `\"1m\"` | `\"1m30s\"` | +50%"},
		"Inherited from `root`":                   {"`heir` | `price` | `100` | `120`", "`doubled` | `price` | `200` | `240`", "`heir` | `stats.attack`", "`heir` | `tags[0]`"},
		"From the new parent `dear`":              {"`moved` | `price` | `2` | `8`"},
		"From the schema's defaults and formulas": {"`heir` | `sell` | `50` | `60`"},
	} {
		_, section, _ := strings.Cut(text, "### "+heading+"\n")
		section, _, _ = strings.Cut(section, "###")
		for _, row := range rows {
			if !strings.Contains(section, row) || strings.Count(text, row) != 1 {
				t.Errorf("%s does not stand once, under %q, in\n%s", row, heading, text)
			}
		}
	}
}

func TestARenameDoesNotHideAnEdit(t *testing.T) {
	const declared = `{"kinds": {"bar": {}, "axe": {"fields": {"recipe": "map<ref,int32>"}}, "step": {"saved": false, "fields": {"item": "ref", "cost": "int32"}}}}`
	side := func(name string, n int) *itemreg.Registry {
		return registry(t, declared, `{"name": "tin", "kind": "bar"}`,
			fmt.Sprintf(`{"name": "axe", "kind": "axe", "fields": {"recipe": {"tin": %d}}}`, n),
			`{"name": "pick", "kind": "axe", "fields": {"recipe": {"tin": 1}}}`,
			fmt.Sprintf(`{"name": "step/%s/1", "kind": "step", "fields": {"item": "tin", "cost": %d}}`, name, n))
	}
	renamed := side("zinc", 3)
	expect.OK(t, renamed.Update(func(tx *itemreg.Tx) error { return tx.Rename("tin", "zinc") }))
	old, now := side("tin", 2).Snapshot(), renamed.Snapshot()
	text := (&Report{Parts: []Part{{Old: old, New: now, Entries: diff.Snapshots(old, now)}}}).Markdown()
	own, followed, _ := strings.Cut(text, "### References that follow a rename")
	for _, row := range []string{"1 item changed, 2 renamed; 1 item changed indirectly", "`axe` | `recipe.zinc` | `2` | `3`", "`step/tin/1` | `step/zinc/1`", "`step/zinc/1` | `cost` | `2` | `3`"} {
		if !strings.Contains(own, row) || !strings.Contains(followed, "`axe`, `pick` | `recipe` | `\"tin\"` | `\"zinc\"`") {
			t.Fatalf("no %s, or not the references, in\n%s", row, text)
		}
	}
}

// TestTextStaysText has GitHub's own parser read the report. All that users wrote must come out, and only in code spans, where GitHub links nothing.
func TestTextStaysText(t *testing.T) {
	parser := testenv.Tool(t, "cmark-gfm")
	for _, text := range []string{
		"a|b", `a\|b`, `a\\|b`, `end\`, "`", "a``b`", " ` ", "<img src=x onerror=y>", "</table><!--", "one\ntwo\r\n\n# three", "@octocat", "#123", "GH-1",
		"[a](https://example.com) www.example.com a@example.com", "**b** _i_ ~~s~~ $x$ :smile: &amp;", "\u202e\u2028\x00",
	} {
		text = "U" + text
		entries := []diff.Entry{
			{Op: itemreg.Changed, What: diff.Registry, Fields: []diff.Field{field("schema."+text, text, text+"2")}},
			{Op: itemreg.Changed, What: diff.Item, Name: text, Kind: text, Fields: []diff.Field{field(text, []any{}, []any{text})}},
			{Op: itemreg.Renamed, What: diff.Item, Name: text[1:] + "U", OldName: text},
			{Op: itemreg.Added, What: diff.Item, Name: text, Fields: []diff.Field{{Path: "x", New: &diff.Value{V: text}}}},
			{Op: itemreg.Removed, What: diff.Item, Name: text},
		}
		report := Report{From: text, To: text, Notes: []string{text}, Parts: []Part{{Entries: entries}, {Layer: text, Entries: entries}}}
		cmd := exec.Command(parser, "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough")
		cmd.Stdin = strings.NewReader(report.Markdown() + "\n" + Failure([]string{text}))
		html, err := cmd.Output()
		expect.OK(t, err)
		var spans []string
		elements, inSpan := map[string]int{}, false
		for d := xml.NewDecoder(strings.NewReader(string(html))); ; {
			token, err := d.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			expect.OK(t, err)
			switch token := token.(type) {
			case xml.StartElement:
				elements[token.Name.Local]++
				inSpan = token.Name.Local == "code"
			case xml.EndElement:
				inSpan = false
			case xml.CharData:
				if inSpan {
					spans = append(spans, string(token))
				} else if strings.ContainsAny(string(token), "U@#|`<") {
					t.Errorf("with %q, %q is outside a span", text, token)
				}
			}
		}
		expect.Equal(t, elements, map[string]int{"p": 3, "strong": 2, "code": 34, "ul": 2, "li": 2, "h3": 4, "h4": 3, "table": 10, "thead": 10, "tbody": 10, "tr": 20, "th": 28, "td": 28})
		if want := strings.NewReplacer("\u202e", `\u202e`, "\u2028", `\u2028`).Replace(value.JSON(text)); !slices.Contains(spans, want) {
			t.Errorf("%s is not among %q", want, spans)
		}
	}
}

func TestALongReportIsCutWithCounts(t *testing.T) {
	more := regexp.MustCompile(`(?:and|with) ([\d,]+) (?:more )?rows?\.`)
	for _, kinds := range []int{1, 30, 3000} {
		const items = 9000
		entries := []diff.Entry{{Op: itemreg.Removed, What: diff.Item, Name: "item_gone", Kind: "last"}}
		for i := range items - 1 {
			entries = append(entries, diff.Entry{Op: itemreg.Changed, What: diff.Item, Name: fmt.Sprint("item_", i), Kind: fmt.Sprint("kind_", i%kinds),
				Fields: []diff.Field{field("lore", strings.Repeat("剣|", 300), "")}})
		}
		text := (&Report{Notes: slices.Repeat([]string{"a note"}, 5000), Parts: []Part{{Entries: entries}}}).Markdown()
		told := strings.Count(text, "| `item_")
		for _, m := range more.FindAllStringSubmatch(text, -1) {
			n, _ := strconv.Atoi(strings.ReplaceAll(m[1], ",", ""))
			told += n
		}
		if len(text) > limit || len(text) < limit*3/4 || told != items || !strings.HasPrefix(text, "**8,999 items changed, 1 removed**") {
			t.Errorf("with %d kinds, %d bytes tell of %d items: %.60s", kinds, len(text), told, text)
		}
		if kinds <= 30 && !strings.Contains(text, "item_gone") {
			t.Errorf("with %d kinds, long tables hide the last", kinds)
		}
	}
}
