package editor

import (
	"regexp"
	"slices"

	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A sum is what is typed over a number to say how it is made: *0.8, +=5, -=5, or =80 for a plain value.
var sum = regexp.MustCompile(`^\s*([*×]=?|[-+]?=)\s*([-+]?\.?\d\S*)\s*$`)

// isSum reports whether text over a value is one. t is the value's declared type, or nil.
func isSum(text string, t *schema.Type, shown any) bool {
	if !sum.MatchString(text) {
		return false
	} else if t == nil || t.Base == schema.Any {
		_, isNumber := asFloat(shown)
		return isNumber
	}
	return t.Base == schema.Int || t.Base == schema.Uint || t.Base == schema.Float || t.Format == schema.Duration
}

// putSum makes a sum all that a layer's record says of a value. The item's own record keeps the value that it starts from.
func (sv *saver) putSum(name string, c column, text string) error {
	sub, parts := sv.subject(name), sum.FindStringSubmatch(text)
	layer, path, sign, amount := sv.layerFor(sub, c, false), c.target(), parts[1], parts[2]
	if err := sv.admit(sub, c, layer); err != nil {
		return err
	}
	if t := assign.TypeAt(sub.kind, c.path); t == nil || t.Format != schema.Duration || sign[len(sign)-1] != '=' {
		v, err := readCell(amount, &schema.Type{Base: schema.Float}, "")
		if err != nil {
			return err
		} else if _, isWhole := valueOf(amount).(int64); !isWhole {
			amount = value.JSON(v)
		}
	}
	if sign == "=" {
		return sv.in(layer).Apply(name, []assign.Assignment{{Path: path, Text: amount}})
	}
	changes := []assign.Assignment{{Path: path, Op: relative.Multiply}, {Path: path, Op: relative.Add}}
	switch {
	case sign == "-=" && amount[0] == '-':
		changes[1].Text = amount[1:]
	case sign == "-=":
		changes[1].Text = "-" + amount
	case sign == "+=":
		changes[1].Text = amount
	default:
		changes[0].Text = amount
	}
	if sv.liesOverValue(sub, c, layer) {
		changes = append(changes, assign.Assignment{Path: path})
	}
	return sv.in(layer).Apply(name, changes)
}

// liesOverValue reports whether a layer's plain value stands in for one of an earlier record or of a parent.
func (sv *saver) liesOverValue(sub *subject, c column, layer string) bool {
	under := *sub
	under.def, _ = sub.upTo(sub.def, layer)
	said, _ := under.def.In(layer)
	if _, _, says := sub.plainIn(said, c); !says {
		return false
	}
	said.Fields = nil
	under.def = under.def.With(layer, said, sv.origin.On())
	return slices.ContainsFunc(under.touches(c), func(t touch) bool { return t.op == "" })
}
