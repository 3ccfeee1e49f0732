package parse

import "strings"

// YAMLKind tells what text means in YAML when it has no quotes.
func YAMLKind(s string) Kind {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return Bool
	}
	if digits, ok := strings.CutPrefix(s, "0x"); ok && digits != "" && strings.Trim(digits, "0123456789abcdefABCDEF") == "" {
		return Number
	}
	if digits, ok := strings.CutPrefix(s, "0o"); ok && digits != "" && strings.Trim(digits, "01234567") == "" {
		return Number
	}
	s = trimSign(s)
	if strings.EqualFold(s, ".inf") || strings.EqualFold(s, ".nan") {
		return Number
	}
	whole, s := cutDigits(s)
	fraction := ""
	if rest, ok := strings.CutPrefix(s, "."); ok {
		fraction, s = cutDigits(rest)
	}
	if whole == "" && fraction == "" || len(whole) > 1 && whole[0] == '0' || s != "" && !isExponent(s) {
		return String
	}
	return Number
}

func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && '0' <= s[i] && s[i] <= '9' {
		i++
	}
	return s[:i], s[i:]
}

func isExponent(s string) bool {
	if len(s) < 2 || s[0]|0x20 != 'e' {
		return false
	}
	digits, rest := cutDigits(trimSign(s[1:]))
	return digits != "" && rest == ""
}

func trimSign(s string) string {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:]
	}
	return s
}
