package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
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
	if half := loneSurrogate(text); half != nil {
		return nil, fmt.Errorf("%s is half of a character: add its other half, or remove it", half)
	}
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	v, err := parseJSON(dec, 0)
	if errors.Is(err, io.EOF) {
		return nil, errors.New("the JSON text ends too soon")
	} else if err != nil {
		return nil, err
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the JSON value")
	}
	return v, nil
}

// loneSurrogate returns the first escape that encoding/json would read as
// U+FFFD without a word, or nil.
func loneSurrogate(text []byte) []byte {
	const size = len(`\ud800`)
	unit := func(b []byte) rune {
		if len(b) < size || b[0] != '\\' || b[1] != 'u' {
			return 0
		}
		n, _ := strconv.ParseUint(string(b[2:size]), 16, 16)
		return rune(n)
	}
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return nil
		}
		text = text[i:]
		if first := unit(text); !utf16.IsSurrogate(first) {
			text = text[min(2, len(text)):]
		} else if utf16.DecodeRune(first, unit(text[size:])) != utf8.RuneError {
			text = text[2*size:]
		} else {
			return text[:size]
		}
	}
}

func parseJSON(dec *json.Decoder, depth int) (any, error) {
	token, err := dec.Token()
	if n, ok := token.(json.Number); ok {
		return ParseNumber(string(n))
	}
	open, ok := token.(json.Delim)
	if !ok {
		return token, err
	}
	// A record wraps its fields in a few levels of its own.
	if depth > MaxDepth+4 {
		return nil, tooDeep()
	}
	list, object := []any{}, map[string]any{}
	for dec.More() {
		if open == '{' {
			if token, err = dec.Token(); err != nil {
				return nil, err
			}
		}
		v, err := parseJSON(dec, depth+1)
		if err != nil {
			return nil, err
		}
		if key, ok := token.(string); !ok {
			list = append(list, v)
		} else if _, repeated := object[key]; repeated {
			return nil, fmt.Errorf("the key %q appears twice: remove one", key)
		} else {
			object[key] = v
		}
	}
	if _, err = dec.Token(); open == '{' {
		return object, err
	}
	return list, err
}
