package writeback

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/rules"
)

const propertySchema = `
schema:
  fields:
    price: int64
    weight: float
    rare: bool
    note: string
    words: list<string>
    resist: map<int>
    size: {w: int, h: float}
    recipe: [{item: ref, count: int}]
    next: ref
`

// Each has the items a, b and still, and comments. No edit touches a line with KEEP.
var propertyFiles = map[string]string{
	"comma.csv": `# KEEP
key,label,tags,price,weight,rare,note,words,resist,size.w,size.h,recipe,next,parent,label.de
a,A,x|y,1,1.50,TRUE,"n, n",p;q,fire=1;ice=2,1,2.5,b:1|still:2,b,,
still,  "KEEP" ,,007,1e3,y,,,,,,,,,
b,B,,2,,,,,,,,,,,
`,
	"semicolon.csv": `sep=;
"key";"label";"tags";"price";"weight";"rare";"note";"words[]";"words[]";"resist";"size";"recipe.0.item";"recipe.0.count"
"a";"A";"x, y";"1";"1,5";"1";"";"p";"q";"";"1:2";"b";"1"
"b";"B";"";"2";"";"";"";"";"";"";"";"";""
still;KEEP
`,
	"block.yaml": `# KEEP
items:

  - key: a   # a's
    label: 'A'
    tags:
    - x
    note: >
      folded
      text
    recipe:
    -   item: b
        count: 1
    size:
        w: 1

  # KEEP
  - key: still
    label: "KEEP"

  - key: b
    words: [p,
      q]
    resist: { fire: 1 }
`,
	"documents.yaml": `# KEEP
name: a
fields:
  note: |
    one
    two
---
name: still # KEEP
---
{name: b, fields: {price: 2}}
`,
	"keyed.yaml": `a:
  price: 1
still: {note: KEEP}
# KEEP
"b":
  tags: [x]
  labels: {en: B}
`,
	"pretty.json": `[ // KEEP
  {
    "name": "a",
    "tags": [ "x" ],
    "fields": {
      "price": 1, /* low */
      "recipe": [
        {"item": "b", "count": 1},
      ]
    }
  },
  {"name": "still", "labels": {"en": "KEEP"}},
  {
    "name": "b"
  }
]
`,
	"lines.jsonl": `{"key":"a","label":"A","price":1,"words":["p","q"]}
{"key" : "still", "note":"KEEP"}
{"key":"b","size":{"w":1}}
`,
}

var awkwardTexts = []string{
	"plain", "two words", "a, b", "a;b|c", `"quoted"`, "it's", " padded ", "line\nbreak", "ends\n", "\n starts", "cr\r\nlf", "tab\there", "=1+1", "'=x", "-5", "+x", "@home",
	"007", "1.5", "1,5", "true", "no", "null", "~", "2024-01-02", "# hash", "a #b", "a: b", "a:", "- dash", "[x]", "{y}", "(z)", "*star", "&and", "!bang", "|", ">", "%", "`", `back\slash`,
	"鉄の剣", "🗡️", "no\u00a0break", "\u2028", "\u0085", "\x1b[0m", "---", "...", "//", "<<", "?",
}

type editor struct {
	*rand.Rand
	names []string // that may change
	made  int
	trims bool // texts have no space at their ends, which a sheet's cells lose
}

func pick[T any](e *editor, from ...T) T { return from[e.IntN(len(from))] }

func several[T any](e *editor, one func() T) []T {
	list := make([]T, 1+e.IntN(3))
	for i := range list {
		list[i] = one()
	}
	return list
}

func (e *editor) text() string {
	text := pick(e, awkwardTexts...)
	if e.trims {
		return cmp.Or(strings.TrimSpace(text), "blank")
	}
	return text
}

func (e *editor) value(field string) any {
	number := func() any { return pick[any](e, 0, 7, -3, 1250, int64(1)<<62+1) }
	fraction := func() any { return pick[any](e, 0.0, 2.0, -0.25, 1.125, 1234.5, 1e21, 1e-9, 0.1+0.2, 3) }
	item := func() any { return pick(e, append([]string{"still"}, e.names...)...) }
	switch field {
	case "price":
		return number()
	case "weight":
		return fraction()
	case "rare":
		return e.IntN(2) == 0
	case "note":
		return e.text()
	case "words":
		return several(e, e.text)
	case "resist":
		return map[string]any{pick(e, "fire", "ice"): number(), e.text(): number()}
	case "size":
		return pick(e, map[string]any{"w": number()}, map[string]any{"h": fraction()}, map[string]any{"w": number(), "h": fraction()})
	case "recipe":
		return several(e, func() any { return map[string]any{"item": item(), "count": number()} })
	}
	return item()
}

func (e *editor) alter(def *itemreg.Definition) {
	def.Fields, def.Labels = maps.Collect(maps.All(def.Fields)), maps.Collect(maps.All(def.Labels))
	for range 1 + e.IntN(3) {
		field := pick(e, "price", "weight", "rare", "note", "words", "resist", "size", "recipe", "next")
		switch e.IntN(10) {
		case 0, 1:
			delete(def.Fields, field)
		case 2:
			def.Labels[pick(e, "en", "de")] = e.text()
		case 3:
			delete(def.Labels, pick(e, "en", "de"))
		case 4:
			def.Tags = pick(e, nil, []string{"x"}, []string{"y", "x"}, []string{"big one", "z", "x"})
		case 5:
			def.Parent = pick(e, "", "still")
		default:
			def.Fields[field] = e.value(field)
		}
	}
}

// edit returns a random change to one or two items, which may be invalid.
func (e *editor) edit(s *itemreg.Snapshot) func(*itemreg.Tx) error {
	e.names = nil
	for it := range s.All() {
		if it.Name() != "still" {
			e.names = append(e.names, it.Name())
		}
	}
	slices.Sort(e.names)
	var steps []func(*itemreg.Tx) error
	for range 1 + e.IntN(2) {
		it, _ := s.Lookup(pick(e, e.names...))
		e.made++
		def, fresh := it.Definition(), fmt.Sprintf(pick(e, "new_%d", "Épée %d", "%d", "a,%d: x"), e.made)
		switch n := e.IntN(12); {
		case n == 0 && len(e.names) > 2 && len(it.Redirects()) == 0:
			return func(tx *itemreg.Tx) error { return tx.Delete(def.Name) }
		case n == 1:
			return func(tx *itemreg.Tx) error { return tx.Rename(def.Name, fresh) }
		case n <= 3:
			def.Name = fresh
		}
		e.alter(&def)
		steps = append(steps, func(tx *itemreg.Tx) error { return tx.Put(def) })
	}
	return func(tx *itemreg.Tx) error {
		for _, step := range steps {
			if err := step(tx); err != nil {
				return err
			}
		}
		return nil
	}
}

// A plain registry is the model: every edit that it takes must be written, and give the same items.
func TestRandomEditsMatchAPlainRegistry(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	savings := []struct {
		name       string
		save, load func(string) string
	}{
		{"LF", func(s string) string { return s }, func(s string) string { return s }},
		{"BOM, CRLF, no last line end", func(s string) string { return "\uFEFF" + strings.ReplaceAll(strings.TrimSpace(s), "\n", "\r\n") }, func(s string) string {
			if !strings.HasPrefix(s, "\uFEFF") || strings.HasSuffix(s, "\n") {
				return ""
			}
			return s
		}},
		{"UTF-16", func(s string) string { s, _ = utf16.NewEncoder().String(s); return s }, func(s string) string { s, _ = utf16.NewDecoder().String(s); return s }},
	}
	steps := testenv.Size(10, 40)
	for i, name := range slices.Sorted(maps.Keys(propertyFiles)) {
		for j, saving := range savings {
			t.Run(name+"/"+saving.name, func(t *testing.T) {
				t.Parallel()
				s := newSite(t, map[string]string{"itemreg.yaml": "sources: [{files: " + name + "}]" + propertySchema, name: saving.save(propertyFiles[name])})
				model := copyOf(t, s.reg.Snapshot())
				e := &editor{Rand: rand.New(rand.NewPCG(uint64(i), uint64(j)))}
				for step := range steps {
					before, edit := model.Snapshot(), e.edit(model.Snapshot())
					invalid, err := Update(model, "", edit), Update(s.reg, s.db, edit)
					text := saving.load(s.files()[name])
					if entries := diff.Snapshots(model.Snapshot(), s.reg.Snapshot()); (err == nil) != (invalid == nil) || !sameToReaders(model.Snapshot(), s.reg.Snapshot()) {
						t.Fatalf("step %d: %v\nmeant:\n%sdiffers:\n%s\n%s", step, err, diff.Text(diff.Snapshots(before, model.Snapshot())), diff.Text(entries), text)
					}
					for line := range strings.Lines(propertyFiles[name]) {
						if line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), ","); strings.Contains(line, "KEEP") && !strings.Contains(text, line) {
							t.Fatalf("step %d lost the line %q:\n%s", step, line, text)
						}
					}
				}
			})
		}
	}
}

func copyOf(t testing.TB, s *itemreg.Snapshot) *itemreg.Registry {
	reg, err := itemreg.Open("", &itemreg.Options{InMemory: true, Rules: rules.New()})
	ok(t, err)
	ok(t, reg.Update(func(tx *itemreg.Tx) error {
		for it := range s.All() {
			ok(t, tx.Put(it.Definition()))
		}
		return tx.SetSchema(s.Schema())
	}))
	return reg
}

// sameToReaders reports whether two snapshots give readers the same items, which a field said as 3 or as 3.0 does.
func sameToReaders(a, b *itemreg.Snapshot) bool {
	show := func(s *itemreg.Snapshot) (lines []string) {
		for it := range s.All() {
			text, _ := it.MarshalJSON()
			lines = append(lines, fmt.Sprint(string(text), it.Redirects(), slices.Sorted(maps.Keys(it.Definition().Fields))))
		}
		slices.Sort(lines)
		return lines
	}
	return slices.Equal(show(a), show(b))
}
