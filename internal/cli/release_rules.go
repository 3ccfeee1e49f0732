package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/rules"
)

func addWaive(cmd *cobra.Command, names *[]string) {
	cmd.Flags().StringArrayVar(names, "waive", nil, "do not apply the release rule called `NAME`, or with clients:PATH or clients:KIND pass over such findings; may be repeated")
}

// applyReleaseRules applies the rules of whole to next, which is whole or a target of it.
// passed is the sentence to print if there are no violations.
func (a *app) applyReleaseRules(old, next, whole *itemreg.Snapshot, waive []string) (passed string, _ []gate.Violation, _ error) {
	list, err := gate.RulesOf(whole)
	if err = cmp.Or(err, list.CheckNames(waive)); err != nil {
		return "", nil, err
	}
	list, leftOut := list.Without(waive).Narrow(whole, next, rules.New())
	violations, warnings := list.Apply(old, next, rules.New())
	for _, w := range append(leftOut, warnings...) {
		a.warnf("warning: release rules: %s", w)
	}
	if len(leftOut)+len(warnings) > 0 {
		passed = " It passes the release rules as far as they apply."
	} else if len(list) > 0 {
		passed = " It passes " + numeral.Count(len(list), "release rule") + "."
	}
	return passed, violations, nil
}

// A violation has the place of its item in the sources, if that is known.
type violation struct {
	source.Place
	gate.Violation
}

func (v violation) String() string {
	if v.File == "" {
		return v.Violation.String()
	}
	return v.Place.String() + ": " + v.Violation.String()
}

// located finds the items in the sources of the chosen registry, whose content is s. That may be nil.
func (a *app) located(list []gate.Violation, s *itemreg.Snapshot) []violation {
	var origin *project.Origin
	if s != nil && len(list) > 0 {
		origin, _ = project.Built(s, a.db())
	}
	placed, blame := make([]violation, len(list)), origin.Blamer()
	for i, v := range list {
		if placed[i].Violation = v; origin != nil {
			if it, ok := s.Lookup(v.Item); ok {
				placed[i].Place = blame(it, changedField(v))
			}
		}
	}
	return placed
}

// changedField returns the first value that a rule has read and that differs between the releases, or "".
func changedField(v gate.Violation) string {
	for _, path := range slices.Sorted(maps.Keys(v.New)) {
		if !bytes.Equal(v.Old[path], v.New[path]) {
			return path
		}
	}
	return ""
}

// refusal is [problems] for the release gate. It shows only the first items of each rule, so that every rule is seen.
func refusal[B fmt.Stringer](breaks []B, violations []violation, what string) *problemsError {
	const perRule = 5
	all := make([]fmt.Stringer, 0, len(breaks)+len(violations))
	for _, b := range breaks {
		all = append(all, b)
	}
	lines := problemLines(all)
	var waivers []string
	for len(violations) > 0 {
		first, n := violations[0], 0
		for ; n < len(violations) && violations[n].RuleAt == first.RuleAt && violations[n].Rule == first.Rule && violations[n].RuleName == first.RuleName; n++ {
			if all = append(all, violations[n]); n < perRule {
				lines = append(lines, violations[n].String())
			}
		}
		if n > perRule {
			lines = append(lines, fmt.Sprintf("... and %s more for the rule at %s; --json lists them all", numeral.Grouped(n-perRule), first.RuleAt))
		}
		if first.RuleName != "" {
			waivers = append(waivers, first.RuleName)
		}
		violations = violations[n:]
	}
	if len(waivers) > 0 {
		what += "; if the change is meant, --waive NAME passes over a rule: " + strings.Join(waivers, ", ")
	}
	return &problemsError{summary: fmt.Sprintf("%s; %s", numeral.Count(len(all), "problem"), what), lines: lines, json: map[string]any{"problems": all}}
}
