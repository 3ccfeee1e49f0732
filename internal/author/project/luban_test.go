package project

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

func TestLubanSuite(t *testing.T) {
	c := public(t, "later/luban-suite")
	s := snapshot(t, c)
	equal(t, "inputs", len(s.Schema().Kinds()), 8)
	for _, kind := range s.Schema().Kinds() {
		data, err := os.ReadFile(testenv.Data(t, "suites", "luban", kind.Name+".expected.json"))
		expect.OK(t, err)
		var want []map[string]any
		expect.OK(t, json.Unmarshal(data, &want))
		if kind.Name == "full_type" {
			// The published result is older than the workbook, which has 0X200 and 0x100 here.
			want[10]["x12"], want[11]["x12"] = map[string]any{"x1": 512.0}, map[string]any{"x1": 256.0}
		}
		records := slices.DeleteFunc(slices.Clone(c.Records), func(r *source.Record) bool { return r.Kind != kind.Name })
		if len(records) != len(want) {
			t.Fatalf("%s has %d records, want %d", kind.Name, len(records), len(want))
		}
		for i, r := range records {
			got, expected := asLuban(item(t, s, r.Name).Fields(), kind.Type()), fromLuban(want[i], kind.Type())
			if !reflect.DeepEqual(got, expected) {
				t.Errorf("%s:\ngot  %v\nwant %v", r.Name, got, expected)
			}
		}
	}
	for _, format := range []source.Format{source.JSON, source.JSONLines, source.YAML, source.CSV, source.XLSX} {
		if entries := diff.Snapshots(s, reimport(t, s, format)); len(entries) > 0 {
			t.Errorf("%d differences through %s, first:\n%s", len(entries), format, diff.Text(entries[:1]))
		}
	}
}

// asLuban returns a value as Luban writes it: numbers for enums, flags and times, and zeros for what is absent.
func asLuban(v any, t *schema.Type) any {
	text, _ := v.(string)
	list, _ := v.([]any)
	m, _ := v.(map[string]any)
	switch {
	case t.Format == schema.DateTime:
		moment, _ := time.Parse(time.RFC3339, text)
		return float64(moment.Unix())
	case t.Format == schema.Flags:
		bits := 0.0
		for _, flag := range list {
			bits += asLuban(flag, t.Elem).(float64)
		}
		return bits
	case t.Numbers != nil && v != nil:
		return float64(t.Numbers[slices.Index(t.Values, text)])
	case t.Base == schema.String || t.Base == schema.Enum && t.Numbers == nil:
		return text
	case t.Base == schema.Bool:
		return v == true
	case t.Base == schema.List:
		out := []any{}
		for _, e := range list {
			out = append(out, asLuban(e, t.Elem))
		}
		return out
	case t.Base == schema.Map:
		out := map[string]any{}
		for key, e := range m {
			if t.Key.Base == schema.Enum {
				key = fmt.Sprint(asLuban(key, t.Key))
			}
			out[key] = asLuban(e, t.Elem)
		}
		return out
	case t.Base == schema.Record:
		out := map[string]any{}
		for _, f := range t.For(m).Fields {
			if m[f.Name] != nil || f.Type.Base != schema.Record {
				out[f.Name] = asLuban(m[f.Name], f.Type)
			}
		}
		return out
	}
	var number float64
	_ = json.Unmarshal([]byte(value.JSON(v)), &number) // null leaves it 0
	return number
}

// fromLuban makes maps of Luban's lists of pairs, and tags of its $type.
func fromLuban(v any, t *schema.Type) any {
	switch v := v.(type) {
	case []any:
		list, m := []any{}, map[string]any{}
		for _, e := range v {
			if pair, _ := e.([]any); t.Base == schema.Map {
				m[fmt.Sprint(pair[0])] = fromLuban(pair[1], t.Elem)
			} else {
				list = append(list, fromLuban(e, t.Elem))
			}
		}
		if t.Base == schema.Map {
			return m
		}
		return list
	case map[string]any:
		m := map[string]any{}
		for key, e := range v {
			if name, _ := e.(string); key == "$type" {
				m[t.Tag] = name[strings.LastIndexByte(name, '.')+1:]
			} else {
				m[key] = fromLuban(e, t.Field(key).Type)
			}
		}
		return m
	}
	return v
}
