package value

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/syntax/jsonscan"
)

// JSON returns a value as compact JSON text. See [AppendJSON].
func JSON(v any) string { return string(AppendJSON(nil, v)) }

// AppendJSON appends a value as compact JSON with sorted keys. Unlike
// encoding/json it keeps a whole float a float: 1.0.
func AppendJSON(b []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(b, "null"...)
	case bool:
		return strconv.AppendBool(b, v)
	case int64:
		return strconv.AppendInt(b, v, 10)
	case uint64:
		return strconv.AppendUint(b, v, 10)
	case float64:
		return append(b, FormatFloat(v)...)
	case string:
		return appendString(b, v)
	case []any:
		b = append(b, '[')
		for i, e := range v {
			if i > 0 {
				b = append(b, ',')
			}
			b = AppendJSON(b, e)
		}
		return append(b, ']')
	case map[string]any:
		b = append(b, '{')
		for i, k := range slices.Sorted(maps.Keys(v)) {
			if i > 0 {
				b = append(b, ',')
			}
			b = AppendJSON(append(appendString(b, k), ':'), v[k])
		}
		return append(b, '}')
	}
	if plain, err := Normalize(v); err == nil {
		return AppendJSON(b, plain)
	}
	return appendString(b, fmt.Sprint(v))
}

// FormatFloat returns the shortest text that reads back as the same float, and
// not as an integer.
func FormatFloat(f float64) string {
	if abs := math.Abs(f); abs != 0 && (abs < 1e-6 || abs >= 1e21) {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func appendString(b []byte, s string) []byte {
	b = append(b, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case r == '\t':
			b = append(b, `\t`...)
		case r < ' ' || r >= 0x7f && r < 0xa0 || r == '\u2028' || r == '\u2029':
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}

// ParseNumber reads the text of a JSON number: an integer stays exact, and
// anything with a point or an exponent is a float.
func ParseNumber(text string) (any, error) {
	if strings.ContainsAny(text, ".eE") {
		f, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return nil, fmt.Errorf("the number %s does not fit a 64-bit float", clip(text, 40))
		}
		return f, nil
	}
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return i, nil
	}
	if u, err := strconv.ParseUint(text, 10, 64); err == nil {
		return u, nil
	}
	return nil, fmt.Errorf("the number %s does not fit 64 bits: put it in quotes to keep it as text", clip(text, 40))
}

// ParseJSON reads one JSON value exactly. A repeated key is an error.
func ParseJSON(text []byte) (any, error) {
	if !utf8.Valid(text) {
		return nil, errors.New("the text is not UTF-8")
	}
	// A record wraps its fields in a few levels of its own.
	s := jsonscan.Scanner{Text: string(text), MaxDepth: MaxDepth + 5}
	v, err := readJSON(&s)
	switch s.Space(); {
	case s.Err != nil && s.Err.TooDeep:
		return nil, tooDeep()
	case s.Err != nil && s.Err.Missing != "":
		return nil, errors.New("the JSON text ends too soon")
	case s.Err != nil:
		return nil, s.Err
	case err != nil:
		return nil, err
	case s.Pos < len(text):
		return nil, errors.New("more text follows the JSON value")
	}
	return v, nil
}

// readJSON leaves errors of syntax in the scanner.
func readJSON(s *jsonscan.Scanner) (any, error) {
	switch kind := s.Value(); kind {
	case jsonscan.List:
		list := []any{}
		for s.More(kind, len(list) == 0) {
			v, err := readJSON(s)
			if err != nil {
				return nil, err
			}
			list = append(list, v)
		}
		return list, nil
	case jsonscan.Map:
		object := map[string]any{}
		for s.More(kind, len(object) == 0) {
			s.Key()
			key := s.Token()
			if _, repeated := object[key]; repeated {
				return nil, fmt.Errorf("the key %q appears twice: remove one", key)
			}
			s.Colon()
			v, err := readJSON(s)
			if err != nil {
				return nil, err
			}
			object[key] = v
		}
		return object, nil
	case jsonscan.Number:
		return ParseNumber(s.Token())
	case jsonscan.Bool:
		return s.Token() == "true", nil
	case jsonscan.String:
		return s.Token(), nil
	default:
		return nil, nil
	}
}
