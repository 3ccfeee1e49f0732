package value

import (
	"encoding/hex"
	"encoding/json"
	"math/big"
	"os"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/strhash"
)

func TestMsgpackSuite(t *testing.T) {
	text, err := os.ReadFile(testenv.Data(t, "msgpack-test-suite", "msgpack-test-suite.json"))
	if err != nil {
		t.Fatal(err)
	}
	var groups map[string][]map[string]json.RawMessage
	if err := json.Unmarshal(text, &groups); err != nil {
		t.Fatal(err)
	}
	read, refused := 0, 0
	for group, cases := range groups {
		for _, c := range cases {
			var encodings []string
			if err := json.Unmarshal(c["msgpack"], &encodings); err != nil {
				t.Fatal(err)
			}
			want, isValue := suiteValue(t, c)
			for _, encoding := range encodings {
				data, _ := hex.DecodeString(strings.ReplaceAll(encoding, "-", ""))
				got, err := Decode(string(data), nil)
				if !isValue {
					if refused++; err == nil {
						t.Errorf("%s %s is read as %v", group, encoding, got)
					}
				} else if read++; err != nil || !sameNumberOrValue(got, want) {
					t.Errorf("%s %s = %v, %v; want %v", group, encoding, got, err, want)
				}
			}
			if own, _ := Encode(want); isValue {
				if got, err := Decode(own, nil); err != nil || !reflect.DeepEqual(got, want) {
					t.Errorf("%s: %v comes back as %v, %v", group, want, got, err)
				}
			}
		}
	}
	if read+refused != 233 || refused == 0 {
		t.Errorf("%d encodings were read and %d refused", read, refused)
	}
}

func suiteValue(t *testing.T, c map[string]json.RawMessage) (v any, isValue bool) {
	for _, key := range []string{"bignum", "nil", "bool", "number", "string", "array", "map"} {
		if text, ok := c[key]; ok {
			if key == "bignum" {
				text = text[1 : len(text)-1]
			}
			v, err := ParseJSON(text)
			if err != nil {
				t.Fatal(err)
			}
			return v, true
		}
	}
	return nil, false
}

// The suite also encodes whole numbers as floats.
func sameNumberOrValue(got, want any) bool {
	if f, isFloat := got.(float64); isFloat && got != want {
		return big.NewFloat(f).Text('f', -1) == JSON(want)
	}
	return reflect.DeepEqual(got, want)
}

func TestHostileMsgpackIsRefusedCheaply(t *testing.T) {
	for _, data := range []string{
		"\xdd\xff\xff\xff\xff", "\xdf\xff\xff\xff\xff", "\xdb\xff\xff\xff\xff", strings.Repeat("\x91", 100000) + "\x00",
		"\x82\xa1a\x01\xa1a\x02", "\x81\x01\x01", "\xa1\xff", "\xcb\x7f\xf0\x00\x00\x00\x00\x00\x00", "\xc1", "\x00\x00", "",
	} {
		if v, err := Decode(data, nil); err == nil {
			t.Errorf("%.20q is read as %v", data, v)
		}
	}
}

func TestPaths(t *testing.T) {
	fields := map[string]any{}
	for _, text := range []string{"a.b", "list[0].x", "list[1]", `m["a.b"]`, `[""]`} {
		p, err := ParsePath(text)
		if err != nil || p.String() != text || p.Set(fields, text) != nil {
			t.Fatalf("%s: %v, %v", text, p, err)
		}
		data, _ := Encode(fields)
		r := NewReader(data)
		if v, _ := p.Get(fields); v != text || !r.Seek(text, strhash.Hasher{}) || r.Next().S != text {
			t.Errorf("%s is not found in %v", text, fields)
		}
	}
	for text, want := range map[string]string{"list[5]": "next free index of list is 2", "a.b.c": `a.b is the text`} {
		p, _ := ParsePath(text)
		if err := p.Set(fields, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
	for _, text := range []string{"list.0", "a.b", "m", `[""]`} {
		if p, _ := ParsePath(text); !p.Unset(fields) {
			t.Errorf("%s was not there", text)
		}
	}
	if got := JSON(fields); got != `{"a":{},"list":["list[1]"]}` {
		t.Error(got)
	}
	for _, text := range []string{"", "a.", ".a", "a[", "a[-1]", "a[x]", "[0]", "a]"} {
		if p, err := ParsePath(text); err == nil {
			t.Errorf("%q is read as %v", text, p)
		}
	}
}

func TestJSONIsExact(t *testing.T) {
	const text = `{"a":[1.0,-0.0,1e+21,1e-07,18446744073709551615,-9223372036854775808,null],"b":"<\"\\\n\u001b\u2028é>"}`
	if v, err := ParseJSON([]byte(text)); err != nil || JSON(v) != text {
		t.Errorf("%s, %v", JSON(v), err)
	}
	if v, err := ParseJSON([]byte(`"\ud83d\ude00\\ud83d"`)); err != nil || v != `😀\ud83d` {
		t.Errorf("%v, %v", v, err)
	}
	for _, bad := range []string{`{"a":1,"a":2}`, `18446744073709551616`, `1e999`, `"\ud83d"`, `"\ude00\ud83d"`, `"\`, `[1`, `1 2`, "\"\xff\"", strings.Repeat("[", 100) + strings.Repeat("]", 100)} {
		if v, err := ParseJSON([]byte(bad)); err == nil {
			t.Errorf("%s is read as %v", bad, v)
		}
	}
}

func FuzzMsgpack(f *testing.F) {
	seed, _ := Encode(map[string]any{"n": 300, "s": "text", "l": []any{1.5, nil}, "m": map[string]any{"n": 1}, "r": Ref{1, "x"}})
	f.Add(seed)
	type target struct {
		N int16
		S string
		L []*float32
		M *target
		R strhash.Hash
		X map[int8]any
	}
	binder, _ := NewBinder(reflect.TypeFor[target]())
	f.Fuzz(func(t *testing.T, data string) {
		_ = binder.Decode(data, nil, unsafe.Pointer(new(target)))
		Refs(StripRefs(data), func(string, Ref) {})
		v, err := Decode(data, nil)
		if err != nil {
			return
		}
		own, _ := Encode(v)
		var theirs any
		if err := msgpack.Unmarshal([]byte(own), &theirs); err != nil {
			t.Fatal(err)
		}
		if again, _ := Normalize(theirs); JSON(again) != JSON(v) {
			t.Fatalf("the library reads %v, not %v", again, v)
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add(`{"a":[1,2.0,"x"]}`)
	f.Add(`a[0]["b"].c`)
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := ParseJSON([]byte(text)); err == nil {
			if again, err := ParseJSON([]byte(JSON(v))); err != nil || !reflect.DeepEqual(again, v) {
				t.Fatalf("%v comes back as %v, %v", v, again, err)
			}
		}
		if p, err := ParsePath(text); err == nil {
			if again, err := ParsePath(p.String()); err != nil || !reflect.DeepEqual(again, p) {
				t.Fatalf("%v comes back as %v, %v", p, again, err)
			}
		}
	})
}
