package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/schema"
)

// The bodies of finders whose key has a reference, which may be an old hash. Each takes the call of the index.
const (
	goTryOne = `for try := x.finders.Try(); ; {
		if found, ok := %s; ok && try.Hit() {
			return found, true
		} else if !try.Again() {
			return nil, false
		}
	}`
	goTryCount = `for try := x.finders.Try(); ; {
		if found := %s; found > 0 && try.Hit() {
			return found
		} else if !try.Again() {
			return 0
		}
	}`
	goTryAll = `try := x.finders.Try()
	for ok := true; ok; ok = try.Again() {
		%s(func(found *%s) bool { return try.Hit() && yield(found) })
	}`
)

func (w *writer) goFinders(v *goView, ix *goIndex) {
	declared := each(ix.parts, func(p goKeyPart) string { return p.param + " " + w.goType(p.typ) })
	if len(ix.parts) > 1 {
		w.linef("\ntype %s struct {\n%s\n}", ix.keyType, strings.Join(declared, "\n"))
	}
	params, hasRef := strings.Join(declared, ", "), slices.ContainsFunc(ix.parts, goKeyPart.isRef)
	key := ix.key(each(ix.parts, goKeyPart.argument)...)
	one, many := "(*"+v.typ+", bool)", goSeq("*"+v.typ)
	finder := func(m *goMethod, does, params, result, call string) {
		call = "x." + ix.member + "." + call
		body := "return " + call
		switch {
		case hasRef && result == one:
			body = fmt.Sprintf(goTryOne, call)
		case hasRef && result == many:
			body = "return " + many + " {\n" + fmt.Sprintf(goTryAll, call, v.typ) + "\n}"
		case hasRef:
			body = fmt.Sprintf(goTryCount, call)
		case result == many && key != ix.parts[0].param:
			// A loop allocates unless the finder is inlined, and making the key would put it over the compiler's limit.
			body = "return " + many + " {\n" + call + "(yield)\n}"
		}
		w.blank()
		w.comment(m.name + " " + fmt.Sprintf(does, strings.Join(ix.Fields, " and ")))
		w.linef("func (x *%s) %s(%s) %s {\n%s\n}", v.indexesType, m.name, params, result, body)
	}
	switch ix.Form {
	case schema.UniqueIndex:
		finder(ix.finder, "finds the one item by %s.", params, one, "Get("+key+")")
	case schema.GroupIndex:
		finder(ix.finder, "finds items by %s.", params, many, "All("+key+")")
		finder(ix.count, "counts items by %s.", params, "int", "Count("+key+")")
	case schema.SortedIndex:
		finder(ix.finder, "yields the items whose %s is from lo to hi, ends included, in rising order.",
			"lo, hi "+w.goType(ix.parts[0].typ), many, "Range("+ix.key("lo")+", "+ix.key("hi")+")")
		finder(ix.floor, "returns the last item whose %s is at most the given one.", params, one, "Floor("+key+")")
		finder(ix.ceiling, "returns the first item whose %s is at least the given one.", params, one, "Ceiling("+key+")")
	}
}

func (p goKeyPart) isRef() bool { return p.typ.Base == schema.Ref }

// argument returns the part's value inside a finder.
func (p goKeyPart) argument() string {
	if p.isRef() {
		return "try.Hash(" + p.param + ")"
	}
	return p.param
}
