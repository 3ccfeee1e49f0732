package gate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/schema"
)

// RulesNote is the key of the note in which a build leaves the project's release rules,
// as [Rules.Encode] writes them. Being a note, it is in no digest, stripped copy or pack.
const RulesNote = "itemreg.release_rules"

// A Rule limits what a release may change. It has either a Text or limits.
type Rule struct {
	Name  string   `json:"name,omitempty"`
	At    string   `json:"at,omitempty"`    // file and line
	Kinds []string `json:"kinds,omitempty"` // none stands for all

	Text string `json:"rule,omitempty"` // an expression over one item's old and new values

	Field      string `json:"field,omitempty"` // if set, only its changes count for MaxChanged
	MaxChanged Limit  `json:"max_changed,omitempty"`
	MaxRemoved Limit  `json:"max_removed,omitempty"`
	MaxAdded   Limit  `json:"max_added,omitempty"`

	// For a part of a registry: see [Rules.Narrow] and [Rules.Disclosable].
	Except   []string `json:"except,omitempty"` // kinds that lack a field there
	Sound    bool     `json:"sound,omitempty"`  // the whole has every kind and field that the rule names
	Withheld bool     `json:"withheld,omitempty"`
}

// String returns the rule on one line, as the project file has it, without its kinds.
func (r Rule) String() string {
	parts := strings.Fields(r.Text)
	for _, pair := range [][2]string{{"field", r.Field}, {"max_changed", string(r.MaxChanged)}, {"max_removed", string(r.MaxRemoved)}, {"max_added", string(r.MaxAdded)}} {
		if pair[1] != "" {
			parts = append(parts, pair[0]+": "+pair[1]+",")
		}
	}
	return strings.TrimSuffix(strings.Join(parts, " "), ",")
}

// title is what messages call the rule.
func (r Rule) title() string {
	return fmt.Sprintf("`%s` (%s)", r, strings.TrimPrefix(r.Name+", "+r.At, ", "))
}

func (r Rule) covers(kind string) bool {
	return (len(r.Kinds) == 0 || slices.Contains(r.Kinds, kind)) && !slices.Contains(r.Except, kind)
}

// WithHeirs returns the rule with the kinds that extend its own in s, which may be nil.
func (r Rule) WithHeirs(s *schema.Schema) Rule {
	kinds := slices.Clone(r.Kinds)
	for _, kind := range r.Kinds {
		kinds = append(kinds, s.Heirs(kind)...)
	}
	slices.Sort(kinds)
	r.Kinds = slices.Compact(kinds)
	return r
}

// A Limit is a number of items, or a share of those of the old release such as "2.5%". "" is no limit.
type Limit string

var limitForm = regexp.MustCompile(`^([0-9]{1,18}|[0-9]{1,9}(\.[0-9]{1,9})?%)$`)

// Valid reports whether l has one of the two forms.
func (l Limit) Valid() bool { return limitForm.MatchString(string(l)) }

// of returns how many items a valid limit allows among a total.
func (l Limit) of(total int) int64 {
	number, share := strings.CutSuffix(string(l), "%")
	most, _ := new(big.Rat).SetString(number)
	if share {
		most.Mul(most, big.NewRat(int64(total), 100))
	}
	return new(big.Int).Quo(most.Num(), most.Denom()).Int64()
}

// Rules are the release rules of a project.
type Rules []Rule

// Encode returns the rules as JSON, or "" if there are none.
func (rules Rules) Encode() string {
	if len(rules) == 0 {
		return ""
	}
	text, _ := json.Marshal(rules) // only strings
	return string(text)
}

// DecodeRules is the reverse of [Rules.Encode]. It refuses what it does not know, since
// to pass over a part of a rule would let a release through.
func DecodeRules(text string) (rules Rules, err error) {
	if text == "" {
		return nil, nil
	}
	d := json.NewDecoder(strings.NewReader(text))
	d.DisallowUnknownFields()
	err = d.Decode(&rules)
	for _, r := range rules {
		for _, l := range []Limit{r.MaxChanged, r.MaxRemoved, r.MaxAdded} {
			if l != "" && !l.Valid() {
				err = cmp.Or(err, fmt.Errorf("%q is no limit", l))
			}
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the release rules cannot be read, so a later version of itemreg may have stored them: %w", err)
	}
	return rules, nil
}

// RulesOf returns the release rules that a build left in a registry.
func RulesOf(s *itemreg.Snapshot) (Rules, error) {
	rules, err := DecodeRules(s.Note(RulesNote))
	for i, r := range rules {
		rules[i] = r.WithHeirs(s.Schema())
	}
	return rules, err
}

// CheckNames fails unless each name is that of a rule.
func (rules Rules) CheckNames(names []string) error {
	var known []string
	for _, r := range rules {
		if r.Name != "" {
			known = append(known, r.Name)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			hint := cmp.Or(suggest.Hint(suggest.Nearest(name, known)), ": a rule can be waived once it has a `name:` in the project file, and a finding of the client gate as "+ClientsPrefix+name)
			return fmt.Errorf("no release rule is called %q%s", name, hint)
		}
	}
	return nil
}

// Without returns the rules that have none of the names.
func (rules Rules) Without(names []string) Rules {
	return slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool { return r.Name != "" && slices.Contains(names, r.Name) })
}

// ClientsPrefix starts a waiver that is not for a rule, but for the client gate.
const ClientsPrefix = "clients:"
