package source

import (
	"strings"

	"github.com/itemreg/itemreg/schema"
)

// storedSample is how many of a registry's items show what its fields are like.
const storedSample = 20000

// storedFields is what the items of a registry without a schema say about their fields.
type storedFields struct {
	types     map[string]*schema.Type // floatType or stringType if all the values are, else nil
	spellings map[string]string       // by lower case
}

func (o *Options) stored() *storedFields {
	if o.known == nil {
		return &storedFields{}
	}
	return o.known()
}

func (o *Options) storedFields() *storedFields {
	k := &storedFields{types: map[string]*schema.Type{}, spellings: map[string]string{}}
	if o.Stored == nil || o.Schema != nil {
		return k
	}
	items := 0
	for it := range o.Stored.All() {
		for name, v := range it.Fields() {
			k.add(name, v)
		}
		if items++; items == storedSample {
			break
		}
	}
	return k
}

func (k *storedFields) add(name string, v any) {
	var t *schema.Type
	switch v.(type) {
	case float64:
		t = floatType
	case string:
		t = stringType
	}
	if old, seen := k.types[name]; seen {
		if old != t {
			k.types[name] = nil
		}
		return
	}
	k.types[name] = t
	if folded := strings.ToLower(name); k.spellings[folded] == "" || name < k.spellings[folded] {
		k.spellings[folded] = name
	}
}

// spelling returns a field's name as the registry has it.
func (k *storedFields) spelling(name string) string {
	if _, exact := k.types[name]; !exact {
		if other, ok := k.spellings[strings.ToLower(name)]; ok {
			return other
		}
	}
	return name
}

// followStored makes a column agree with the field that it is merged into. The
// few rows of an update often look like integers where the whole table did not.
func (t *tableReader) followStored(b *branch) {
	known := t.opts.stored()
	if !b.exact {
		b.step.Key = known.spelling(b.step.Key)
	}
	if len(b.columns) != 1 {
		return
	}
	col := &t.columns[b.columns[0]]
	switch typ := known.types[b.step.Key]; {
	case col.typ != nil || col.rowType != nil || col.survey.cells == 0:
	case typ == floatType && col.inferred == intType:
		col.inferred = floatType
	case typ == stringType && (col.inferred == intType || col.inferred == floatType || col.inferred == boolType):
		t.warnf(t.table.Place(t.names, b.columns[0]), `%q is read as text, which it is in the registry: head the column "%[1]s:%s" to change that`, col.name, col.inferred.Base)
		col.inferred, col.warnings = stringType, warningsPerColumn
	}
}
