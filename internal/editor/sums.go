package editor

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/fieldtype"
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
	return fieldtype.IsNumber(t) || t.Format == schema.Duration
}

// readSum returns a sum's operation, which is "" for a plain value, and its operand. t may be nil.
func readSum(text string, t *schema.Type) (op, amount string, err error) {
	parts := sum.FindStringSubmatch(text)
	sign, amount := parts[1], parts[2]
	if op = relative.Multiply; sign == "=" {
		op = ""
	} else if sign == "+=" || sign == "-=" {
		op = relative.Add
	}
	if t == nil || t.Format != schema.Duration || op == relative.Multiply {
		v, err := readCell(amount, &schema.Type{Base: schema.Float}, "")
		if err != nil {
			return "", "", err
		} else if _, isWhole := valueOf(amount).(int64); !isWhole {
			amount = value.JSON(v)
		}
	}
	amount = strings.TrimPrefix(amount, "+")
	if positive, negative := strings.CutPrefix(amount, "-"); sign == "-=" && negative {
		amount = positive
	} else if sign == "-=" {
		amount = "-" + amount
	}
	return op, amount, nil
}

// work returns what a sum makes of a value of a type that may be nil.
func work(op, amount string, t *schema.Type, start any) (result any, err error) {
	change := relative.Change{Op: op, Report: func(step relative.Step) {
		if result = step.Result; step.Unfit != "" {
			err = errors.New(step.Unfit)
		}
	}}
	holder := &schema.Type{Base: schema.Map, Key: textType, Elem: cmp.Or(t, anyType)}
	change.Apply(holder, map[string]any{"value": start}, map[string]any{"value": valueOf(amount)})
	return result, err
}

// putSum applies a sum to the value that an item had before the save. A record that gives a plain
// value gets the result, and any other a relative change.
func (sv *saver) putSum(before *subject, c column, text string) error {
	name := before.def.Name
	sub, t := sv.subject(name), assign.TypeAt(before.kind, c.path)
	layer := sv.layerFor(sub, c, false)
	op, amount, err := readSum(text, t)
	if err != nil {
		return err
	}
	_, start, startErr := sv.beneath(before, c, layer)
	at, now, err := sv.beneath(sub, c, layer)
	if err = cmp.Or(startErr, err, sv.admit(sub, c, layer)); err != nil {
		return err
	}
	apply := func() error {
		return sv.beneathLater(sub, layer, func() error {
			return sv.in(layer).Apply(name, []assign.Assignment{{Path: at.target(), Op: op, Text: amount}})
		})
	}
	if op == "" {
		sv.expect(sub, c, layer, valueOf(amount))
		return apply()
	} else if start == nil {
		return apply()
	}
	want, err := work(op, amount, t, start)
	if err != nil {
		return err
	} else if !sub.isChangedAfter(c, layer) {
		sv.expect(sub, c, layer, want)
	}
	if isSame(now, want) { // an ancestor's change has done it
		return nil
	}
	// An addend applies after a factor, so it can join one. Otherwise what the record has is adjusted.
	touches := sub.touches(c)
	if joins := op == relative.Add && says(touches, layer, relative.Multiply); !says(touches, layer, relative.Add) && (joins || !says(touches, layer, "", op)) {
		if err := apply(); err != nil {
			return err
		}
		sub = sv.subject(name)
	}
	return sv.putIn(sub, c, layer, value.JSON(want))
}
