package formula

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// Rules is the [schema.Evaluator], and a [commit.Calculator].
type Rules struct{}

var _ commit.Calculator = Rules{}

// Compile returns the check for one rule of k, which cannot follow references.
func (r Rules) Compile(k *schema.Kind, text string) (func(map[string]any) (bool, string, error), error) {
	rule, err := r.CompileRule(nil, k, text)
	if err != nil {
		return nil, err
	}
	return func(fields map[string]any) (bool, string, error) { return rule.Check(fields, nil) }, nil
}

func ruleCompiler(s *schema.Schema, k *schema.Kind) *compiler {
	return &compiler{rule: true, schema: s, fields: k.Type(), names: declared(k.Type())}
}

// CompileRule implements [commit.Calculator].
func (Rules) CompileRule(s *schema.Schema, k *schema.Kind, text string) (commit.Rule, error) {
	c := ruleCompiler(s, k)
	rule, err := c.compile(text)
	return commit.Rule{Inputs: c.inputs, Text: text, Check: func(fields map[string]any, follow commit.Follow) (bool, string, error) {
		start := frame{item: Item{Fields: fields}, follow: follow}
		verdict, err := start.run(func(f *frame) any { return f.truth(rule.eval(f)) })
		if err == nil && verdict != false {
			return true, "", nil
		}
		return false, detail(start, c.shown), err
	}}, err
}

// detail shows the values of the fields that a rule reads.
func detail(start frame, shown []operand) string {
	const most = 100
	parts := make([]string, len(shown))
	for i, o := range shown {
		text := "absent"
		if v, _ := start.run(o.eval); v != nil {
			text = value.JSON(v)
		}
		if len(text) > most {
			text = strings.ToValidUTF8(text[:most], "") + "…"
		}
		parts[i] = o.path + " is " + text
	}
	return strings.Join(parts, ", ")
}

// A DefaultError is a fault in the formula of a field.
type DefaultError struct {
	Field *schema.Field
	Err   error
}

func (e *DefaultError) Error() string {
	return fmt.Sprintf("the default of %s, (%s): %v", e.Field.Name, e.Field.Formula, e.Err)
}

func (e *DefaultError) Unwrap() error { return e.Err }

// CompileDefaults implements [commit.Calculator]. The error is a [*DefaultError].
func (Rules) CompileDefaults(s *schema.Schema, k *schema.Kind) (defaults []commit.Default, _ error) {
	for _, field := range k.Fields {
		if field.Formula == "" {
			continue
		}
		c := ruleCompiler(s, k)
		c.named = true
		formula, err := c.compile(field.Formula)
		if err != nil {
			return nil, &DefaultError{field, err}
		}
		defaults = append(defaults, commit.Default{Inputs: c.inputs, Field: field, Compute: func(fields map[string]any, follow commit.Follow) (any, error) {
			v, err := frame{item: Item{Fields: fields}, follow: follow}.run(formula.eval)
			return roundedTo(field.Type, v), err
		}})
	}
	return defaults, checkCircles(k, defaults)
}

// checkCircles refuses a default that needs itself.
func checkCircles(k *schema.Kind, defaults []commit.Default) error {
	needs := map[string][]string{} // of those that are not yet known to be sound
	for _, d := range defaults {
		needs[d.Field.Name] = d.Own
	}
	var visit func(way []string, name string) error
	visit = func(way []string, name string) error {
		if i := slices.Index(way, name); i >= 0 {
			return &DefaultError{k.Field(name), fmt.Errorf("it needs itself, %s: give one of them a plain default, or none", strings.Join(append(way[i:], name), " → "))}
		}
		for _, need := range needs[name] {
			if err := visit(append(way, name), need); err != nil {
				return err
			}
		}
		delete(needs, name)
		return nil
	}
	for _, d := range defaults {
		if err := visit(nil, d.Field.Name); err != nil {
			return err
		}
	}
	return nil
}

// decimalDigits is how many digits of a float are free of its binary error. Going by
// those, 45 * 0.7 is 31.5 as on paper, and not 31.499999999999996.
const decimalDigits = 15

// roundedTo returns v with each float that t declares as an integer rounded to the nearest, halves away from zero.
func roundedTo(t *schema.Type, v any) any {
	if t == nil {
		return v
	}
	switch v := v.(type) {
	case float64:
		if t.Base != schema.Int && t.Base != schema.Uint {
			return v
		} else if math.Abs(v) < math.Pow10(decimalDigits-1) {
			v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', decimalDigits-1, 64), 64)
		}
		return math.Round(v)
	case []any:
		list := make([]any, len(v))
		for i, elem := range v {
			list[i] = roundedTo(t.Elem, elem)
		}
		return list
	case map[string]any:
		m := make(map[string]any, len(v))
		for key, elem := range v {
			inner := t.Elem
			if f := t.For(v).Field(key); f != nil {
				inner = f.Type
			}
			m[key] = roundedTo(inner, elem)
		}
		return m
	}
	return v
}
