package commit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A rule is compiled for one kind.
type rule struct {
	text  string
	check func(fields map[string]any) (ok bool, detail string, err error)
}

var errNoEvaluator = errors.New("the schema has rules, and this program cannot check them: set Options.Rules to rules.New()")

func (r *resolver) compileRules() error {
	s := r.tx.schema
	if !s.HasRules() {
		return nil
	}
	if r.tx.Rules == nil {
		return errNoEvaluator
	}
	r.rules = map[*schema.Kind][]rule{}
	var faults []error
	for _, k := range append(slices.Clone(s.Kinds()), s.Kind("")) {
		if k != nil {
			faults = append(faults, r.compileKind(k))
		}
	}
	return errors.Join(faults...)
}

func (r *resolver) compileKind(k *schema.Kind) error {
	r.rules[k] = nil
	for _, text := range k.Rules {
		check, err := r.tx.Rules.Compile(k, text)
		if err != nil {
			return fmt.Errorf("the schema's rule %q: %w", text, err)
		}
		r.rules[k] = append(r.rules[k], rule{text, check})
	}
	return nil
}

func (r *resolver) checkRules(k *schema.Kind, item, encoded string) {
	if len(k.Rules) == 0 {
		return
	}
	if _, compiled := r.rules[k]; !compiled { // an undeclared kind of an open schema
		if err := r.compileKind(k); err != nil {
			r.report(Problem{Item: item, Message: err.Error()})
		}
	}
	fields := record.Fields(encoded, value.Ref.String)
	for _, rule := range r.rules[k] {
		if ok, detail, err := rule.check(fields); err != nil {
			r.report(Problem{Item: item, Message: fmt.Sprintf("the rule %q cannot be checked: %v", rule.text, err)})
		} else if !ok {
			r.report(Problem{Item: item, Message: strings.TrimSuffix(fmt.Sprintf("it breaks the rule %q: %s", rule.text, detail), ": ")})
		}
	}
}
