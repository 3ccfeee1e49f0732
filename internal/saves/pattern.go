package saves

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/value"
)

// A segment is one step of a pattern.
type segment struct {
	key   string
	index int  // that the key also stands for, or -1
	any   bool // *
	deep  bool // **
	// inBrackets says that it is written as for a list: [0] or [*].
	inBrackets bool
}

// A pattern is matched by keeping, for each node on the way down, the set of
// segments that could come next, as bits. Bit len(pattern) means a match.
type pattern []segment

const maxSegments = 63

func parsePattern(text string) (pattern, error) {
	rest := text
	if strings.HasPrefix(rest, "$.") || strings.HasPrefix(rest, "$[") || rest == "$" {
		rest = rest[1:]
	} else if rest == "." {
		rest = ""
	} else if !strings.HasPrefix(rest, "[") && !strings.HasPrefix(rest, ".") {
		rest = "." + rest
	}
	var p pattern
	for rest != "" {
		if after, ok := strings.CutPrefix(rest, "[*]"); ok {
			p, rest = append(p, segment{any: true, inBrackets: true}), after
			continue
		}
		if after, ok := strings.CutPrefix(rest, "[]"); ok {
			p, rest = append(p, segment{any: true, inBrackets: true}), after
			continue
		}
		if strings.HasPrefix(rest, "..") {
			p, rest = append(p, segment{deep: true}), rest[1:]
		}
		quoted := rest[0] == '['
		step, after, ok := value.CutStep(rest, false)
		s := segment{key: step.Key, index: step.Index, any: !quoted && step.Key == "*", deep: !quoted && step.Key == "**"}
		if !ok || !quoted && !s.any && !s.deep && strings.Contains(s.key, "*") {
			return nil, fmt.Errorf(`%q is not a path: write it like inventory[*].id, **.item or slots["a.b"]`, text)
		}
		if s.index >= 0 {
			s.key, s.inBrackets = strconv.Itoa(s.index), true
		} else if i, err := strconv.ParseUint(s.key, 10, 31); err == nil {
			s.index = int(i)
		}
		p, rest = append(p, s), after
	}
	if len(p) > maxSegments {
		return nil, fmt.Errorf("the path %q is past the limit of %d steps", text, maxSegments)
	}
	return p, nil
}

// parseVersionPath splits a path after its last wildcard.
func parseVersionPath(text string) (save pattern, version []segment, err error) {
	p, err := parsePattern(text)
	cut := 0
	for i, s := range p {
		if s.any {
			cut = i + 1
		} else if s.deep {
			cut = len(p)
			break
		}
	}
	if err == nil && cut == len(p) {
		err = fmt.Errorf("the version's path %q must end with a key and have no **: write it like meta.version or players[*].version", text)
	}
	return p[:cut], p[cut:], err
}

func (p pattern) start() uint64 { return p.skipDeep(1) }

func (p pattern) matches(state uint64) bool { return state>>len(p)&1 != 0 }

func (p pattern) hasDeep() bool {
	return slices.ContainsFunc(p, func(s segment) bool { return s.deep })
}

// skipDeep adds the states in which ** stands for nothing.
func (p pattern) skipDeep(state uint64) uint64 {
	for i, s := range p {
		if s.deep && state>>i&1 != 0 {
			state |= 2 << i
		}
	}
	return state
}

// A label is a child's key or, in a list, its index.
type label struct {
	key     string
	index   int
	anyCase bool // as for a column, which databases spell as they like
	unnamed bool // the key is neither text nor a number, so a path can reach it only with a wildcard
}

// next returns the state of a child.
func (p pattern) next(state uint64, label label) (next uint64) {
	for state &^= 1 << len(p); state != 0; state &= state - 1 {
		switch i := bits.TrailingZeros64(state); {
		case p[i].deep:
			next |= 1 << i
		case p[i].any || p[i].is(label):
			next |= 2 << i
		}
	}
	if next == 0 {
		return 0
	}
	return p.skipDeep(next)
}

func (s segment) is(l label) bool {
	if l.index >= 0 {
		return l.index == s.index
	}
	return l.key == s.key || l.anyCase && strings.EqualFold(l.key, s.key)
}
