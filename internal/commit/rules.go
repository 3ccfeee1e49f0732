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

// MaxSteps bounds one evaluation of an expression, in values visited or made.
const MaxSteps = 5_000_000

// ErrTooManySteps ends such an evaluation. It may take as long for every other item, so those are best left untried.
var ErrTooManySteps = fmt.Errorf("the expression takes more than %d steps: simplify it", MaxSteps)

// A program is the rules and the computed defaults of one kind, compiled.
type program struct {
	rules    []Rule
	defaults []Default
}

// defaultOf returns the place of a field among the defaults, or -1. p may be nil.
func (p *program) defaultOf(field string) int {
	if p == nil {
		return -1
	}
	return slices.IndexFunc(p.defaults, func(d Default) bool { return d.Field.Name == field })
}

var (
	errNoEvaluator  = errors.New("the schema has rules, and this program cannot check them: set Options.Rules to rules.New()")
	errNoCalculator = errors.New("the schema has computed defaults, and this program cannot compute them: set Options.Rules to rules.New()")
)

// compile gives each kind that needs one its program.
func (r *resolver) compile() error {
	s := r.tx.schema
	if !s.HasRules() {
		return nil
	}
	calculator, ok := r.tx.Rules.(Calculator)
	if !ok {
		calculator = &plainCalculator{evaluator: r.tx.Rules, trusting: r.tx.trusting}
	}
	r.programs = map[*schema.Kind]*program{}
	var faults []error
	for _, k := range append(s.Kinds(), s.Kind("")) {
		if k == nil {
			continue
		}
		p, err := compileKind(calculator, s, k)
		if errors.Is(err, errNoEvaluator) || errors.Is(err, errNoCalculator) {
			return err
		} else if faults = append(faults, err); err == nil && len(p.rules)+len(p.defaults) > 0 {
			r.programs[k] = &p
		}
	}
	return errors.Join(faults...)
}

func compileKind(c Calculator, s *schema.Schema, k *schema.Kind) (p program, err error) {
	for _, text := range k.Rules {
		rule, err := c.CompileRule(s, k, text)
		if errors.Is(err, errNoEvaluator) {
			return p, err
		} else if err != nil {
			return p, fmt.Errorf("the schema's rule %q: %w", text, err)
		}
		p.rules = append(p.rules, rule)
	}
	p.defaults, err = c.CompileDefaults(s, k)
	return p, err
}

// A plainCalculator stands for a program's own evaluator, or for none. Such an
// evaluator knows only rules, and need not be safe for concurrent use.
type plainCalculator struct {
	evaluator schema.Evaluator
	trusting  bool // a computed default is what the base has, which suits a check of that
	mu        sync.Mutex
}

func (c *plainCalculator) CompileRule(_ *schema.Schema, k *schema.Kind, text string) (Rule, error) {
	if c.evaluator == nil {
		return Rule{}, errNoEvaluator
	}
	check, err := c.evaluator.Compile(k, text)
	return Rule{Text: text, Check: func(fields map[string]any, _ Follow) (bool, string, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		return check(fields)
	}}, err
}

func (c *plainCalculator) CompileDefaults(_ *schema.Schema, k *schema.Kind) (defaults []Default, _ error) {
	for _, f := range k.Fields {
		if f.Formula != "" && !c.trusting {
			return nil, errNoCalculator
		} else if f.Formula != "" {
			defaults = append(defaults, Default{Field: f})
		}
	}
	return defaults, nil
}

func (r *resolver) checkRules(rules []Rule, item, encoded string) {
	if len(rules) == 0 || r.exhausted {
		return
	}
	fields := record.Fields(encoded, value.Ref.String)
	for _, rule := range rules {
		r.unsound = false
		switch ok, detail, err := rule.Check(fields, r.follow); {
		case r.unsound:
		case err != nil:
			r.exhausted = r.exhausted || errors.Is(err, ErrTooManySteps) && !r.lenient
			r.report(Problem{Item: item, Message: fmt.Sprintf("the rule %q cannot be checked: %v", rule.Text, err)})
		case !ok:
			r.report(Problem{Item: item, Message: strings.TrimSuffix(fmt.Sprintf("it breaks the rule %q: %s", rule.Text, detail), ": ")})
		}
	}
}
