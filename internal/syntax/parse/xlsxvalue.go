package parse

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

func appendEntity(b []byte, entity string) []byte {
	digits, numeric := strings.CutPrefix(entity, "#")
	if !numeric {
		return append(b, html.UnescapeString("&"+entity+";")...)
	}
	base := 10
	if hex, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = hex, 16
	}
	r, err := strconv.ParseUint(digits, base, 21)
	if err != nil {
		r = utf8.RuneError
	}
	return utf8.AppendRune(b, rune(r))
}

// escapeRun matches the way a workbook writes characters that XML cannot hold.
var escapeRun = regexp.MustCompile(`(?:_x[0-9A-Fa-f]{4}_)+`)

func cellText(text []byte) []byte { return bytes.TrimSpace(unescapeUnits(text)) }

// Unescape reads the escapes, such as _x000D_, that a workbook has in text and in the names of a table's columns.
func Unescape(text string) string { return string(unescapeUnits([]byte(text))) }

func unescapeUnits(text []byte) []byte {
	if bytes.Contains(text, []byte("_x")) {
		text = escapeRun.ReplaceAllFunc(text, func(run []byte) []byte {
			var units []uint16
			for ; len(run) > 0; run = run[len("_x0000_"):] {
				unit, _ := strconv.ParseUint(string(run[2:6]), 16, 16)
				units = append(units, uint16(unit))
			}
			return []byte(string(utf16.Decode(units)))
		})
	}
	return text
}

// numberText gives a stored number as a spreadsheet knows it, to 15 digits, so
// that =1.1*100 is 110. A whole number has neither point nor exponent.
func numberText(stored []byte) ([]byte, bool) {
	if digits, rest := cutDigits(strings.TrimPrefix(string(stored), "-")); digits != "" && rest == "" && digits[0] != '0' {
		return stored, true
	}
	f, err := strconv.ParseFloat(string(stored), 64)
	if err != nil || math.IsInf(f, 0) || math.IsNaN(f) {
		return nil, false
	}
	if rounded, err := strconv.ParseFloat(strconv.FormatFloat(f, 'e', 14, 64), 64); err == nil {
		f = rounded
	}
	switch {
	case f == 0:
		return append(stored[:0], '0'), true
	case math.Abs(f) >= 1e18 || math.Abs(f) < 1e-9:
		return strconv.AppendFloat(stored[:0], f, 'e', -1, 64), true
	}
	return strconv.AppendFloat(stored[:0], f, 'f', -1, 64), true
}

// A dateStyle is what a number format makes of a number.
type dateStyle uint8

const (
	notDate dateStyle = iota
	asDate
	asTime
)

// builtinDateStyle knows the numbered formats of ECMA-376 part 1, 18.8.30.
func builtinDateStyle(id int) dateStyle {
	switch {
	case 18 <= id && id <= 21, 45 <= id && id <= 47, id == 32, id == 33, id == 75, id == 76, 78 <= id && id <= 80:
		return asTime
	case id == 34, id == 35, id == 52, id == 53, id == 55, id == 56:
		return asTime // in Chinese. In Japanese and Korean they are dates, which the size of the number tells
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58, 71 <= id && id <= 81:
		return asDate
	}
	return notDate
}

var (
	elapsedTime   = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	formatLiteral = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|g/\S+`)
)

func dateStyleOfCode(code string) dateStyle {
	code = formatLiteral.ReplaceAllString(elapsedTime.ReplaceAllString(strings.ToLower(code), "h"), "")
	switch {
	case strings.ContainsAny(code, "#?") || strings.HasPrefix(code, "0"):
		return notDate
	case strings.ContainsAny(code, "ydปว"):
		return asDate
	case strings.ContainsAny(code, "hsชท"):
		return asTime
	case strings.Contains(code, "m"):
		return asDate
	}
	return notDate
}

// dateText spells a count of days in ISO 8601.
func dateText(stored []byte, style dateStyle, date1904 bool) (string, bool) {
	const lastDay = 2958465 // 9999-12-31
	days, err := strconv.ParseFloat(string(stored), 64)
	if err != nil || !(days >= 0 && days <= lastDay) {
		return "", false
	}
	ms := int64(math.Round(days * 86400e3))
	if style == asTime && days < 366 {
		text := fmt.Sprintf("%02d:%02d:%02d.%03d", ms/3600e3, ms/60e3%60, ms/1e3%60, ms%1e3)
		return strings.TrimSuffix(text, ".000"), true
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if date1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 61 {
		epoch = epoch.AddDate(0, 0, 1) // spreadsheets count a 29 February 1900
	}
	t := time.UnixMilli(epoch.UnixMilli() + ms).UTC()
	return strings.TrimSuffix(t.Format("2006-01-02T15:04:05.999"), "T00:00:00"), true
}

// errorShape is what the errors of all spreadsheets and languages have in common: #BUSY!, #¿NOMBRE?, #N/B.
var errorShape = regexp.MustCompile(`^#(?:[¡¿]?\p{Lu}[\p{Lu}\p{M}\d/_. ]{1,24}[!?]|\p{Lu}{1,3}[/.]\p{Lu}{1,3}\.?|\p{Lu}{2,}(?:_\p{Lu}+)+|#{3,})$`)

// LooksLikeError reports whether text has the shape of a spreadsheet's error, or
// is the row of signs that stands for a value too wide for its column.
func LooksLikeError(text string) bool {
	return strings.HasPrefix(text, "#") && errorShape.MatchString(text)
}

// IsErrorText reports whether text is how a spreadsheet shows a failed formula.
// CSV files have it in the language of the program that saved them.
func IsErrorText(text string) bool {
	switch text {
	case "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!",
		"#NV", "#BEZUG!", "#WERT!", "#ZAHL!", "#VALEUR!", "#NOM?", "#NOMBRE!",
		"#N/D", "#¡REF!", "#¡VALOR!", "#¡DIV/0!", "#¿NOMBRE?", "#¡NUM!", "#VALOR!", "#NOME?", "#NÚM!", "#RIF!", "#VALORE!",
		"#Н/Д", "#ССЫЛКА!", "#ЗНАЧ!", "#ДЕЛ/0!", "#ИМЯ?", "#ЧИСЛО!":
		return true
	}
	// LibreOffice numbers most of its errors.
	code, numbered := strings.CutPrefix(text, "Err:5")
	return numbered && len(code) == 2 && strings.Trim(code, "0123456789") == ""
}
