package writeback

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/export"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// tableauProject takes the settings of a source and its kind. Fields are named as Tableau names them.
const tableauProject = `
time_zone: Asia/Shanghai
sources: [{files: sheet.csv, kind: row, SOURCE}]
schema:
  enums:
    fruit: {apple: 1, orange: 2, banana: 3}
    flavor: {fragrant: 1, sour: 2}
  records:
    stack: {id: uint32, num: int32}
    reward: {id: uint32, itemList: list<stack>}
    prop: {id: int32, value: int64}
    namedProp: {propId: int32, propValue: int64}
    mission: {id: int32, level: uint32, damage: int64}
    person: {id: int32, name: string}
    beast: {health: uint32, attack: int64}
  unions:
    target:
      $tag: case
      pvp: {type: int32, damage: int64, types: list<fruit>}
      pve: {mission: mission, heros: list<int32>, dungeons: "map<int32, int64>"}
      story: {cost: stack, fruits: "map<int32, fruit>", flavors: "map<flavor, int32>"}
      skill: {id: int32, damage: int64}
    typed: {$tag: case, fruit: {value: fruit}, point: {value: int32}, item: stack, player: person, friend: person, monster: beast, boss: beast}
  kinds:
    row: {KIND}
`

const (
	byID     = "header_rows: 3, key: ID, "
	numbered = `columns: {"Prop{n}ID": "LIST[{n}].id", "Prop{n}Value": "LIST[{n}].value"}`
	below    = `columns: {PropID: LIST.propId, PropValue: LIST.propValue}, continues: LIST`
	unmarked = `, where: 'not fields["#IGNORE"]'`
)

var tableauSheets = []struct {
	name, source, kind string
	edit, cell, text   string // a change, the one cell that it changes, and what that then says
}{
	{"HorizontalListInHMap", `header_rows: 3, columns: {"Reward{n}ID": "rewardMap[{n}].id", "Reward{n}Item{m}ID": "rewardMap[{n}].itemList[{m}].id", "Reward{n}Item{m}Num": "rewardMap[{n}].itemList[{m}].num"}`,
		`single: true, fields: {rewardMap: "map<uint32, reward>"}`, "row | rewardMap.1.itemList[1].num=21", "E4", "21"},
	{"HorizontalListInVerticalMap", byID + strings.ReplaceAll(numbered, "LIST", "propList"), "fields: {id: uint32, name: string, propList: list<prop>}", "1 | propList[1].value=21", "F4", "21"},
	{"HorizontalMapInVerticalMap", byID + strings.ReplaceAll(numbered, "LIST", "propMap"), `fields: {id: uint32, name: string, propMap: "map<int32, prop>"}`, "2 | propMap.3.value=31", "D5", "31"},
	{"PredefinedUnion", byID + `columns: {TargetType: target.case, "TargetField{n}": "target.{n}"}`, "fields: {id: int32, target: target, progress: int32}", "2 | target.mission.level=101", "C5", "1,101,999"},
	{"RowAndLine", "key: ID", "fields: {id: int32, name: string}", "3 | fields.name=Spear", "B4", "Spear"},
	{"StructInVerticalMap", byID + "columns: {ItemID: item.id, ItemNum: item.num}", "fields: {id: int32, item: stack}", "2 | item.num=21", "C5", "21"},
	{"Transpose", byID + "transpose: true, columns: {Skill: skillList}" + unmarked, "fields: {id: int32, name: string, desc: string, skillList: list<int32>}", "789 | skillList[1]=9", "F4", "300,9,302"},
	{"TypedUnion", `header_rows: 3, columns: {Type: "unionTypedTargetList[].case", "Field{n}": "unionTypedTargetList[].{n}"}`,
		"single: true, fields: {unionTypedTargetList: list<typed>}", "row | unionTypedTargetList[5].attack=101", "C9", "101"},
	{"VerticalListInVerticalMap", byID + strings.ReplaceAll(below, "LIST", "propList"), "fields: {id: uint32, name: string, propList: list<namedProp>}", "2 | propList[1].propValue=31", "D6", "31"},
	{"VerticalMapInVerticalMap", byID + strings.ReplaceAll(below, "LIST", "propMap") + unmarked, `fields: {id: uint32, name: string, propMap: "map<int32, namedProp>"}`, "2 | propMap.2.propValue=31", "D6", "31"},
	{"WellKnownTypeDatetime", "header_rows: 3, columns: {Datetime: datetimeList}", "single: true, fields: {beginDatetime: datetime, endDatetime: datetime, datetimeList: list<datetime>}",
		"row | beginDatetime=2021-01-01 10:25:00", "A4", "2021-01-01 10:25:00"},
	{"WellKnownTypeDuration", "header_rows: 3, columns: {Duration: durationList}", "single: true, fields: {duration1: duration, duration2: duration, durationList: list<duration>}",
		"row | duration1=90s", "A4", "90s"},
}

func TestTableauSheets(t *testing.T) {
	for _, sheet := range tableauSheets {
		t.Run(sheet.name, func(t *testing.T) {
			text, err := os.ReadFile(testenv.Data(t, "suites", "tableau", sheet.name+".csv"))
			ok(t, err)
			expected, err := os.ReadFile(testenv.Data(t, "suites", "tableau", sheet.name+".expected.json"))
			ok(t, err)
			want, err := value.ParseJSON(expected)
			ok(t, err)
			s := newSite(t, map[string]string{"sheet.csv": string(text), "itemreg.yaml": strings.NewReplacer("SOURCE", sheet.source, "KIND", sheet.kind).Replace(tableauProject)})

			built, items := s.reg.Snapshot(), map[string]any{}
			for it := range built.All() {
				items[it.Name()] = it.Fields()
			}
			kind := built.Schema().Kind("row")
			got, typ := items["row"], kind.Type()
			if !kind.Single {
				for _, want = range want.(map[string]any) { // its one map
					got, typ = items, &schema.Type{Base: schema.Map, Elem: typ}
				}
			}
			if !likeTableau(want, got, typ) {
				t.Errorf("got %s\nwant %s", value.JSON(got), value.JSON(want))
			}
			checkExports(t, built)

			ok(t, s.do("set "+sheet.edit))
			before, after := cellsOf(t, string(text)), cellsOf(t, s.files()["sheet.csv"])
			before[sheet.cell] = sheet.text
			if d := differ("", before, after, func(string, any, any) bool { return false }); d != nil {
				t.Errorf("after the change, cell %s is %v, want %v", d.path, d.has, d.want)
			}
			ok(t, Revert(s.reg, s.db, s.reg.Snapshot().Revision(), nil))
			if s.files()["sheet.csv"] != string(text) {
				t.Error("the revert did not restore the file")
			}
		})
	}
}

func cellsOf(t *testing.T, text string) map[string]any {
	table, err := parse.CSV("", text, ',')
	ok(t, err)
	cells := map[string]any{}
	for row := range table.Rows() {
		for col, c := range row.Cells {
			cells[parse.CellName(col, row.Number)] = c.Text
		}
	}
	return cells
}

// checkExports imports each form of export into a registry with the same schema.
func checkExports(t *testing.T, s *itemreg.Snapshot) {
	for _, format := range []source.Format{source.CSV, source.XLSX, source.JSON, source.YAML} {
		var out bytes.Buffer
		_, err := export.Write(&out, s, format, export.Options{})
		ok(t, err)
		var set source.Set
		set.Read(source.Options{Format: format, Schema: s.Schema(), Open: func(string) ([]byte, error) { return out.Bytes(), nil }}, "out")
		again, err := itemreg.New()
		ok(t, err)
		ok(t, again.Update(func(tx *itemreg.Tx) error {
			ok(t, tx.SetSchema(s.Schema()))
			_, err := set.Apply(tx, source.ApplyOptions{})
			return err
		}))
		if again.Snapshot().Digest() != s.Digest() || len(set.Warnings) > 0 {
			t.Errorf("%s comes back as another registry, or with warnings: %v %v", format, again.Snapshot().Changes(s), set.Warnings)
		}
	}
}

// likeTableau reports whether a value of type t is what Tableau writes as want.
func likeTableau(want, got any, t *schema.Type) bool {
	members, _ := want.(map[string]any)
	own, _ := got.(map[string]any)
	switch {
	case got == nil:
		return want == nil || isEmpty(want)
	case t.Tag != "":
		chosen := t.For(got)
		inner, isRecord := members[chosen.Name].(map[string]any)
		if !isRecord {
			inner = map[string]any{"value": members[chosen.Name]}
		}
		inner[t.Tag] = members["type"]
		return !slices.ContainsFunc(value.SortedKeys(inner, own), func(key string) bool { return !likeTableau(inner[key], own[key], chosen.Member(key)) })
	case t.Base == schema.Map && t.Key != nil && t.Key.Base == schema.Enum: // each entry has its key in it
		byName := map[string]any{}
		for number, entry := range members {
			name, _ := t.Key.Choice(number)
			byName[name] = entry.(map[string]any)["value"]
		}
		return likeTableau(byName, got, &schema.Type{Base: schema.Map, Elem: t.Elem})
	case t.Base == schema.Map || t.Base == schema.Record:
		return !slices.ContainsFunc(value.SortedKeys(members, own), func(key string) bool { return !likeTableau(members[key], own[key], t.Member(key)) })
	case t.Base == schema.List:
		wanted, _ := want.([]any)
		list := got.([]any)
		for i := range min(len(wanted), len(list)) {
			if !likeTableau(wanted[i], list[i], t.Elem) {
				return false
			}
		}
		return len(wanted) == len(list)
	case t.Base == schema.Enum:
		return strings.HasSuffix(textOf(want), "_"+strings.ToUpper(textOf(got)))
	case t.Format == schema.DateTime:
		moment, err := time.Parse(time.RFC3339, textOf(want))
		return err == nil && moment.UTC().Format(time.RFC3339) == got
	case t.Format == schema.Duration:
		a, errA := time.ParseDuration(textOf(want))
		b, errB := time.ParseDuration(textOf(got))
		return errA == nil && errB == nil && a == b
	}
	return textOf(want) == textOf(got)
}
