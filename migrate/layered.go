package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/relative"
)

// foresee has the commit engine work out the subjects that more than one line of plain parents shapes. Parents come first in the list.
func foresee(tx *Tx, list []*subject) {
	wanted := map[string]*subject{}
	for _, s := range list {
		if len(s.own.MoreParents)+len(s.own.Relative)+len(s.own.Layers) > 0 || s.parent != nil && wanted[s.parent.own.Name] != nil {
			wanted[s.own.Name] = s
		}
	}
	if len(wanted) == 0 {
		return
	}
	results, _ := commit.Of(tx.Tx).Foresee(true)
	for it := range results {
		if s := wanted[it.Name]; s != nil {
			s.result = new(formula.OfDefinition(it))
		}
	}
}

// valuesOf returns an item's own fields, and then its operands and the fields and operands of its layers.
func valuesOf(def itemreg.Definition) (list []map[string]any) {
	list = slices.AppendSeq([]map[string]any{def.Fields}, maps.Values(def.Relative))
	for _, l := range def.Layers {
		list = slices.AppendSeq(append(list, l.Fields), maps.Values(l.Relative))
	}
	return list
}

// changeAll makes a step's change wherever the item says the value. A result is of the whole item,
// so it has no place where relative changes or layers would then be applied to it once more.
func (s *step) changeAll(sub *subject, result any) (err error) {
	values := valuesOf(sub.own)
	switch {
	case len(values) == 1:
		return s.change(sub, result)
	case s.op == opAddTag:
		err = s.change(sub, result)
		sub.own = itemreg.Definition(commit.Definition(sub.own).Map(func(_ string, said commit.Definition) commit.Definition {
			s.dropTags(said.Relative[relative.Remove]) // else they would go again
			return said
		}))
		return err
	case s.op == opRemoveTag:
		sub.own = itemreg.Definition(commit.Definition(sub.own).Map(s.withoutTags))
		return nil
	case s.op == opSet || s.expr != "":
		if slices.ContainsFunc(values[1:], s.reworks) && (result != nil || s.expr == "") {
			return fmt.Errorf("a relative change or a layer has a say in %s, and would change the new value again: unset it first, or narrow the step with where", s.path)
		}
		return s.change(sub, result)
	case s.op == opConvert: // a factor or an entry to append is not of the field's type
		values = []map[string]any{sub.own.Fields}
		for _, l := range sub.own.Layers {
			values = append(values, l.Fields)
		}
	}
	for _, fields := range values {
		if s.reworks(fields) {
			err = cmp.Or(err, s.change(&subject{own: itemreg.Definition{Fields: fields}}, nil))
		}
	}
	return err
}

func (s *step) withoutTags(_ string, said commit.Definition) commit.Definition {
	said.Tags = slices.DeleteFunc(said.Tags, func(tag string) bool { return slices.Contains(s.names, tag) })
	s.dropTags(said.Relative[relative.Append])
	return said
}

// dropTags takes the step's tags out of the operands of a relative change.
func (s *step) dropTags(operands map[string]any) {
	named := func(v any) bool { tag, _ := v.(string); return slices.Contains(s.names, tag) }
	if tags, isList := operands["tags"].([]any); isList {
		operands["tags"] = slices.DeleteFunc(tags, named)
	} else if named(operands["tags"]) {
		delete(operands, "tags")
	}
}
