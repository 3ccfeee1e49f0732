package commit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A rule is compiled for one kind.
type rule struct {
	text  string
	check func(fields map[string]any) (ok bool, detail string, err error)
}

// A ruleSet has the rules of each kind. A program's own evaluator need not be safe for concurrent use.
type ruleSet struct {
	mu     sync.Mutex
	byKind map[*schema.Kind][]rule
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
	r.rules = &ruleSet{byKind: map[*schema.Kind][]rule{}}
	var faults []error
	for _, k := range append(slices.Clone(s.Kinds()), s.Kind("")) {
		if k != nil {
			faults = append(faults, r.compileKind(k))
		}
	}
	return errors.Join(faults...)
}

func (r *resolver) compileKind(k *schema.Kind) error {
	r.rules.byKind[k] = nil
	for _, text := range k.Rules {
		check, err := r.tx.Rules.Compile(k, text)
		if err != nil {
			return fmt.Errorf("the schema's rule %q: %w", text, err)
		}
		r.rules.byKind[k] = append(r.rules.byKind[k], rule{text, check})
	}
	return nil
}

func (r *resolver) checkRules(k *schema.Kind, item, encoded string) {
	if len(k.Rules) == 0 {
		return
	}
	fields := record.Fields(encoded, value.Ref.String)
	r.rules.mu.Lock()
	defer r.rules.mu.Unlock()
	if _, compiled := r.rules.byKind[k]; !compiled { // an undeclared kind of an open schema
		if err := r.compileKind(k); err != nil {
			r.report(Problem{Item: item, Message: err.Error()})
		}
	}
	for _, rule := range r.rules.byKind[k] {
		if ok, detail, err := rule.check(fields); err != nil {
			r.report(Problem{Item: item, Message: fmt.Sprintf("the rule %q cannot be checked: %v", rule.text, err)})
		} else if !ok {
			r.report(Problem{Item: item, Message: strings.TrimSuffix(fmt.Sprintf("it breaks the rule %q: %s", rule.text, detail), ": ")})
		}
	}
}
