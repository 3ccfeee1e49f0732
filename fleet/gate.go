package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/clients"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/schema"
)

// A BreakError refuses to move a channel without Force, because saved games
// could break, or the release changes more than its rules allow.
type BreakError struct {
	// Breaks has each live name that would no longer resolve and that no
	// migration retired, each numeric id that would change, and the like.
	Breaks []Break
	// Violations come rule by rule, and then by item.
	Violations []Violation
}

// A Violation is one way in which a release goes against the release rules of
// the project that it was built from.
type Violation struct {
	// Kind is "rule" for an item that breaks one, "limit" if too many items
	// change, and "undecided" if the rule cannot be evaluated.
	Kind string `json:"kind"`
	// Item is the name in the new release, or "" if this is about no one item.
	Item     string `json:"item,omitempty"`
	Rule     string `json:"rule"`
	RuleName string `json:"rule_name,omitempty"`
	RuleAt   string `json:"rule_at"` // such as "itemreg.yaml:12"
	// Old and New have what the rule read, by path, unless it is absent.
	Old map[string]json.RawMessage `json:"old,omitempty"`
	New map[string]json.RawMessage `json:"new,omitempty"`
	// Items are all that a limit counted, sorted.
	Items   []string `json:"items,omitempty"`
	Message string   `json:"message"`
}

// String returns the violation as one line.
func (v Violation) String() string { return gate.Violation(v).String() }

// A Break is one way in which a save would go wrong. Its fields are those of
// the Break of package migrate, which a server need not link.
type Break struct {
	Kind    string `json:"kind"` // as there, one of the client gate's, or "unreadable" if the live release is
	Item    string `json:"item,omitempty"`
	Message string `json:"message"`
}

// String returns the break as one line.
func (b Break) String() string { return gate.Break{Item: b.Item, Message: b.Message}.String() }

// Error shows the first ten breaks, and as many violations.
func (e *BreakError) Error() string {
	var parts []string
	if len(e.Breaks) > 0 || len(e.Violations) == 0 {
		parts = append(parts, "saved games could break: "+firstOf(e.Breaks))
	}
	if len(e.Violations) > 0 {
		parts = append(parts, "the release goes against its rules: "+firstOf(e.Violations))
	}
	return strings.Join(parts, "; ")
}

func firstOf[T fmt.Stringer](list []T) string {
	const shown = 10
	var lines []string
	for _, v := range list[:min(shown, len(list))] {
		lines = append(lines, v.String())
	}
	if more := len(list) - shown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "; ")
}

// A candidate is a release that is to replace a channel's current one.
type candidate struct {
	snapshot  *itemreg.Snapshot
	whole     *itemreg.Snapshot // that snapshot is a part of, or nil
	rules     gate.Rules
	evaluator schema.Evaluator
	clients   *clientGate // nil for a rollback, which goes to data that has been read before
}

// A clientGate says what to do about changes that code generated from the live release would misread.
type clientGate struct {
	strict bool
	waive  []string
}

// takeClientGate has a candidate checked for clients, and returns the waivers that are left for its rules.
func (c *candidate) takeClientGate(strict bool, waive []string) (rules []string, err error) {
	c.clients = &clientGate{strict: strict}
	rules, c.clients.waive, err = clients.SplitWaivers(waive)
	return rules, err
}

// takeRules gives a candidate the rules of the registry that it is made from, but for those that
// are waived. It returns what the object is to carry for a promotion, which has its own waivers.
func (f *Fleet) takeRules(c *candidate, s *itemreg.Snapshot, waive []string) (carried string, err error) {
	whole := cmp.Or(c.whole, s)
	rules, err := gate.RulesOf(whole)
	if err = cmp.Or(err, rules.CheckNames(waive)); err != nil {
		return "", err
	}
	rules, warnings := rules.Narrow(whole, s, c.evaluator)
	f.warnOfRules(warnings)
	if c.rules = rules.Without(waive); whole != s {
		rules = rules.Disclosable(s, c.evaluator)
	}
	return rules.Encode(), nil
}

func (f *Fleet) warnOfRules(warnings []string) {
	for _, w := range warnings {
		f.log.Warn("release rules", "reason", w)
	}
}

// pass fails unless the candidate resolves all the names of the live release, and keeps to its rules.
func (f *Fleet) pass(ctx context.Context, b *buckets, live Release, c candidate) error {
	old, _, err := f.fetch(ctx, b, live)
	if errors.Is(err, errDamaged) || errors.Is(err, itemreg.ErrTooNew) {
		why := fmt.Sprintf("the live names cannot be checked, because release %d is unreadable: %v", live.Number, err)
		return &BreakError{Breaks: []Break{{Kind: "unreadable", Message: why}}}
	} else if err != nil {
		return fmt.Errorf("release %d: %w", live.Number, err)
	}
	var refusal BreakError
	breaks := gate.CheckTarget(old, c.snapshot, c.whole)
	for _, b := range breaks {
		refusal.Breaks = append(refusal.Breaks, Break{string(b.Kind), b.Item, b.Message})
	}
	if c.clients != nil {
		opts := clients.Options{Reported: breaks, Waive: c.clients.waive, Warn: func(message string) { f.log.Warn(message) }}
		for _, found := range clients.Breaking(clients.Check(old, c.snapshot, opts)) {
			if c.clients.strict || found.Kind == clients.NoTarget { // what has gone out cannot be taken back
				refusal.Breaks = append(refusal.Breaks, Break{Kind: string(found.Kind), Message: found.String()})
			} else {
				f.log.Warn("code generated from the live release would misread this one", "reason", found.String())
			}
		}
	}
	violations, warnings := c.rules.Apply(old, c.snapshot, c.evaluator)
	f.warnOfRules(warnings)
	for _, v := range violations {
		refusal.Violations = append(refusal.Violations, Violation(v))
	}
	if len(refusal.Breaks)+len(violations) > 0 {
		return &refusal
	}
	return nil
}
