package phrase

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A placeholder is a part of a text that the game fills in.
type placeholder struct {
	text     string // as it is written
	name     string // what a translation must have too: {0} for {0:N2}, and %s for %1$-8s
	position string // the 1 of %1$s
	counted  bool   // two of them are two values, as with %s, and not one value twice
}

var (
	// The flag that is a space is left out, or "50% slower" would have a %s.
	printfVerb = regexp.MustCompile(`^%(?:([1-9]\d*)\$|\((\w+)\))?[-+0#]*\d*(?:\.\d+)?(?:ll?|z)?([sdiufgxXcv@])`)
	// What follows the name is the end, a format as in {0:N2} or {0,8}, or the type of an ICU argument.
	braceStart = regexp.MustCompile(`^\{\s*([\pL\pN_$][\pL\pM\pN_.\-\[\]]*)\s*(?:,\s*(plural|selectordinal|select)\s*,|(?:[,:!|][^{}]*)?\})`)
)

// placeholders lists the placeholders of a text. In a source text it takes only what cannot be prose, and in
// a translation all that may be a placeholder, so that a doubtful case is never an error.
func placeholders(text string, isSource bool) (found []placeholder) {
	var inChoices []bool // for each open brace, whether it is an ICU plural or select, whose braces hold messages
	last := 0            // where the last placeholder ended
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case rest[0] == '}' && len(inChoices) > 0:
			inChoices = inChoices[:len(inChoices)-1]
		case rest[0] == '{':
			var m []string
			if len(inChoices) == 0 || !inChoices[len(inChoices)-1] {
				m = braceStart.FindStringSubmatch(rest)
			}
			if m == nil || m[2] != "" {
				inChoices = append(inChoices, m != nil)
			}
			if m == nil {
				continue
			}
			p := placeholder{text: m[0], name: "{" + m[1] + "}"}
			if m[2] != "" {
				p.text += " ...}"
			}
			// Before a number or a format the sign is a currency, which may move, as in "{0} $".
			if strings.HasSuffix(text[:i], "$") && m[0] == p.name && !unicode.IsDigit(rune(m[1][0])) {
				if !isSource {
					found = append(found, p)
				}
				p.text, p.name = "$"+p.text, "$"+p.name
			}
			found, i = append(found, p), i+len(m[0])-1
		case strings.HasPrefix(rest, "%%"):
			i++
			last = i + 1
		case rest[0] == '%':
			m := printfVerb.FindStringSubmatch(rest)
			if m == nil || isSource && m[1]+m[2] == "" && isProse(text[last:i], m[0], rest[len(m[0]):]) {
				continue
			}
			p := placeholder{text: m[0], name: "%" + strings.Replace(m[3], "i", "d", 1), position: m[1], counted: m[2] == ""}
			if m[2] != "" {
				p.name = "%(" + m[2] + ")"
			}
			found, i = append(found, p), i+len(m[0])-1
			last = i + 1
		}
	}
	return found
}

// isProse reports whether what looks like a verb of printf is a percentage ("+5%de", "5 %de"),
// the start of a word ("%damage") or part of an address ("a%20dog"). A unit may follow a verb, as in "%dkg".
func isProse(before, verb, after string) bool {
	letters := len(after) - len(strings.TrimLeftFunc(after, func(r rune) bool { return unicode.Is(unicode.Latin, r) }))
	previous, _ := utf8.DecodeLastRuneInString(before)
	spaced, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(before, unicode.IsSpace))
	return unicode.IsDigit(previous) || letters > 2 || letters > 0 && unicode.IsDigit(spaced) ||
		unicode.IsLetter(previous) && len(verb) == 4 && verb[1] == '2'
}

// MayHavePlaceholders is a quick test that most texts fail.
func MayHavePlaceholders(text string) bool { return strings.ContainsAny(text, "{%") }

// Check returns an error if a translation lacks a placeholder of its source, or would take values that the game does not give.
func Check(source, translation string) error {
	if !MayHavePlaceholders(source) {
		return nil
	}
	type value struct{ name, position string }
	positions := map[value]bool{}
	have := map[string]int{} // values by name, of which those with no position fit any
	free := map[string]int{}
	for _, p := range placeholders(translation, false) {
		if p.position == "" {
			free[p.name]++
		} else if positions[value{p.name, p.position}] {
			continue
		}
		positions[value{p.name, p.position}] = true
		have[p.name]++
	}
	var lost []string
	seen := map[value]bool{}
	for _, p := range placeholders(source, true) {
		v := value{p.name, p.position}
		if seen[v] && (!p.counted || p.position != "") {
			continue
		}
		seen[v] = true
		switch {
		case p.position == "" && have[p.name] > 0, p.position != "" && positions[v]:
			have[p.name]--
		case p.position != "" && free[p.name] > 0:
			free[p.name]--
		default:
			lost = append(lost, p.text)
		}
	}
	const most = 5
	switch lost = slices.Compact(lost); len(lost) {
	case 0:
		return checkValues(source, translation)
	case 1:
		return fmt.Errorf("the translation lacks the placeholder %s of its source %.80q: put it in as it is", lost[0], source)
	}
	return fmt.Errorf("the translation lacks the placeholders %s of its source %.80q: put them in as they are", strings.Join(lost[:min(len(lost), most)], ", "), source)
}

// checkValues finds what makes printf or String.Format fail, since they take their values by position: one
// more than the source has, or verbs that have changed places. A name may be one that the game has to spare.
func checkValues(source, translation string) error {
	verbs, highest := byPosition(source, false)
	got, gotHighest := byPosition(translation, true)
	if highest >= 0 && gotHighest > highest {
		return fmt.Errorf("the translation has the placeholder {%d}, and its source %.80q has not: take it out", gotHighest, source)
	}
	sure, _ := byPosition(source, true)
	all, _ := byPosition(translation, false)
	if !maps.Equal(sure, verbs) || !maps.Equal(all, got) || len(verbs) == 0 { // prose makes the positions doubtful
		return nil
	}
	for _, at := range slices.Sorted(maps.Keys(got)) {
		switch want, ok := verbs[at]; {
		case !ok:
			return fmt.Errorf("the translation has one placeholder %s more than its source %.80q: take it out, or write %%%% for a per cent sign", got[at].text, source)
		case want.name != got[at].name:
			return fmt.Errorf("the translation has the placeholder %s where its source %.80q has %s: keep their order, or number them as in %%2$d and %%1$s", got[at].text, source, want.text)
		}
	}
	return nil
}

// byPosition returns the verbs of printf in a text by the value that each takes, and the highest number in braces or -1.
func byPosition(text string, onlySure bool) (verbs map[int]placeholder, highest int) {
	verbs, highest = map[int]placeholder{}, -1
	next := 1
	for _, p := range placeholders(text, onlySure) {
		if n, err := strconv.Atoi(strings.Trim(p.name, "{}")); err == nil {
			highest = max(highest, n)
		} else if n, err := strconv.Atoi(p.position); err == nil {
			verbs[n] = p
		} else if p.counted {
			verbs[next] = p
			next++
		}
	}
	return verbs, highest
}
