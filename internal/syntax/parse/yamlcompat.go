package parse

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// This file hides from the library the parts of YAML 1.2 that it refuses.

var version12 = regexp.MustCompile(`(?m)^(%YAML[ \t]+1\.)2([ \t]*(?:#.*)?\r?\n(?:(?:%.*|[ \t]*(?:#.*)?\r?)\n)*---)`)

// as11 makes each directive %YAML 1.2 say 1.1.
func as11(text string) string {
	if !strings.Contains(text, "%YAML") {
		return text
	}
	return version12.ReplaceAllString(text, "${1}1$2")
}

// standIns are ASCII names that took the place of others: the mark, a number and an underscore.
type standIns struct {
	mark  string
	names []string
}

// withASCIIAnchors replaces what may be the name of an anchor or alias, such as
// &剣 or *base.sword, unless the library takes it. Only the library can tell which
// of these are just text, so the names are put back wherever they turn up.
func withASCIIAnchors(text string) (string, standIns) {
	var out strings.Builder
	var s standIns
	numbers, copied := map[string]int{}, 0
	for at := 0; ; {
		i := strings.IndexAny(text[at:], "&*")
		if i < 0 {
			break
		}
		if at += i + 1; at > 1 && !strings.Contains(" \t\r\n[{,", text[at-2:at-1]) {
			continue
		}
		end := strings.IndexFunc(text[at:], func(r rune) bool {
			return isYAMLSpace(r) || r < utf8.RuneSelf && r != '.' && r != '/' && !isAnchorLetter(r)
		})
		if end < 0 {
			end = len(text) - at
		}
		name := text[at : at+end]
		if !strings.ContainsFunc(name, func(r rune) bool { return !isAnchorLetter(r) }) {
			continue
		}
		if s.mark == "" {
			for s.mark = "Q_"; strings.Contains(text, s.mark); {
				s.mark = "Q" + strconv.Itoa(len(s.mark)) + s.mark[1:] + s.mark[1:]
			}
		}
		if _, known := numbers[name]; !known {
			numbers[name], s.names = len(s.names), append(s.names, name)
		}
		out.WriteString(text[copied:at] + s.mark + strconv.Itoa(numbers[name]) + "_")
		copied = at + end
	}
	if copied == 0 {
		return text, s
	}
	return out.String() + text[copied:], s
}

func isAnchorLetter(r rune) bool {
	return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '_' || r == '-'
}

func (s standIns) restore(text string) string {
	if s.mark == "" {
		return text
	}
	parts := strings.Split(text, s.mark)
	for i := 1; i < len(parts); i++ {
		number, rest, _ := strings.Cut(parts[i], "_")
		if n, err := strconv.ParseUint(number, 10, 31); err == nil && int(n) < len(s.names) {
			parts[i] = s.names[n] + rest
		} else {
			parts[i] = s.mark + parts[i]
		}
	}
	return strings.Join(parts, "")
}

func (s standIns) restoreAll(y *yaml.Node) {
	if s.mark == "" {
		return
	}
	y.Anchor, y.Value, y.Tag = s.restore(y.Anchor), s.restore(y.Value), s.restore(y.Tag)
	for _, inner := range y.Content {
		s.restoreAll(inner)
	}
}
