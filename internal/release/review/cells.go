package review

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/value"
)

const (
	longestText = 120 // in characters, of a name or a value
	mostListed  = 8   // things in one cell or sentence
)

// code shows users' text as a code span. Escapes would not do: GitHub finds
// mentions, issue numbers and addresses after it has read those.
func code(text string) string { return span(text, longestText) }

func span(text string, longest int) string {
	var b strings.Builder
	n, run, longestRun := 0, 0, 0
	for _, r := range text {
		if n++; n > longest {
			b.WriteString("…")
			break
		}
		if run++; r != '`' {
			run = 0
		}
		if longestRun = max(longestRun, run); unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	text = b.String()
	if text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	fence := strings.Repeat("`", longestRun+1)
	return fence + text + fence
}

// pair shows a field's old and new value. Long ones start shortly before they part.
func pair(f diff.Field) (old, now string) {
	const absent, context = "none", 20
	switch {
	case f.Old == nil && f.New == nil:
		return absent, absent
	case f.Old == nil:
		return absent, code(value.JSON(f.New.V))
	case f.New == nil:
		return code(value.JSON(f.Old.V)), absent
	}
	a, b := []rune(value.JSON(f.Old.V)), []rune(value.JSON(f.New.V))
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if max(len(a), len(b)) > longestText && same > 2*context {
		return code("…" + string(a[same-context:])), code("…" + string(b[same-context:]))
	}
	return code(string(a)), code(string(b))
}

// changeOf says by how much a number has changed, or what a list has gained and lost.
func changeOf(f diff.Field) string {
	if old, now := number(f.Old), number(f.New); old != nil && now != nil {
		return difference(old, now)
	}
	if f.Old == nil || f.New == nil {
		return ""
	}
	old, ok1 := f.Old.V.([]any)
	now, ok2 := f.New.V.([]any)
	if !ok1 || !ok2 {
		return ""
	}
	return some(append(surplus("+", now, old), surplus("-", old, now)...))
}

// surplus lists the entries that a has more often than b.
func surplus(sign string, a, b []any) (entries []string) {
	have := map[string]int{}
	for _, v := range b {
		have[value.JSON(v)]++
	}
	for _, v := range a {
		text := value.JSON(v)
		if have[text]--; have[text] < 0 {
			entries = append(entries, sign+code(text))
		}
	}
	return entries
}

// number takes a value as it is written, so that 0.3 less 0.1 is 0.2. It is nil for anything but a finite number.
func number(v *diff.Value) *big.Rat {
	if v == nil {
		return nil
	}
	switch v.V.(type) {
	case int64, uint64, float64:
		n, _ := new(big.Rat).SetString(value.JSON(v.V))
		return n
	}
	return nil
}

func difference(old, now *big.Rat) string {
	delta := new(big.Rat).Sub(now, old)
	if delta.Sign() == 0 {
		return ""
	}
	digits, _ := delta.FloatPrec()
	text := delta.FloatString(digits)
	if len(text) > 24 {
		text = new(big.Float).SetRat(delta).Text('g', 6)
	}
	if delta.Sign() > 0 {
		text = "+" + text
	}
	// In a span, since GitHub would link seven digits that happen to start a commit's id.
	if share := percentage(old, now); share != "" {
		return code(text) + " (" + share + ")"
	}
	return code(text)
}

// percentage gives a change as a share of the old number's size, or "" if that is zero or the sign has turned.
func percentage(old, now *big.Rat) string {
	if old.Sign() == 0 || old.Sign() == -now.Sign() {
		return ""
	}
	delta := new(big.Rat).Sub(now, old)
	share, _ := delta.Quo(delta, new(big.Rat).Abs(old)).Float64()
	switch size := math.Abs(share); {
	case size < 0.0005:
		return "under 0.1%"
	case size > 10_000:
		return "over 1,000,000%"
	case size > 0.999 && size < 1: // -100% would read as down to nothing
		share = math.Copysign(0.999, share)
	}
	return strings.TrimSuffix(fmt.Sprintf("%+.1f", share*100), ".0") + "%"
}

// duration takes a value of that type as a number, or is nil.
func duration(v *diff.Value) *big.Rat {
	if v == nil {
		return nil
	}
	text, _ := v.V.(string)
	d, err := time.ParseDuration(text)
	if err != nil {
		return nil
	}
	return big.NewRat(int64(d), 1)
}

// values lists what an added item has.
func values(fields []diff.Field) string {
	var list []string
	for _, f := range fields {
		if f.Path != "$kind" && f.New != nil {
			list = append(list, code(diff.Unmarked(f.Path)+": "+value.JSON(f.New.V)))
		}
	}
	return numeral.AtMost(3*mostListed, list)
}

// leaves splits a map that came or went into its values.
func leaves(f diff.Field) (fields []diff.Field) {
	var m map[string]any
	if f.Old == nil {
		m, _ = f.New.V.(map[string]any)
	} else if f.New == nil {
		m, _ = f.Old.V.(map[string]any)
	}
	if len(m) == 0 {
		return []diff.Field{f}
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		part := diff.Field{Path: value.JoinKey(f.Path, key), New: &diff.Value{V: m[key]}}
		if f.New == nil {
			part.Old, part.New = part.New, nil
		}
		fields = append(fields, leaves(part)...)
	}
	return fields
}

func some(list []string) string { return numeral.AtMost(mostListed, list) }
