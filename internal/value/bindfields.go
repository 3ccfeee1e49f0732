package value

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// An embedded is a pointer to a struct whose fields count as the outer one's.
type embedded struct {
	offset uintptr
	target reflect.Type
}

// in returns the field's place in the struct at p. It makes the embedded
// structs on the way.
func (f *structField) in(p unsafe.Pointer) unsafe.Pointer {
	for _, e := range f.through {
		at := (*unsafe.Pointer)(unsafe.Add(p, e.offset))
		if *at == nil {
			*at = reflect.New(e.target).UnsafePointer()
		}
		p = *at
	}
	return unsafe.Add(p, f.offset)
}

// collectFields lists the fields of the last type of line, in which each struct
// embeds the next. through and offset say where that one lies.
func collectFields(line []reflect.Type, through []embedded, offset uintptr) (fields []*structField, err error) {
	t := line[len(line)-1]
	for sf := range t.Fields() {
		tag, own := sf.Tag.Lookup("itemreg")
		jsonKey, _, _ := strings.Cut(sf.Tag.Get("json"), ",")
		key, options, _ := strings.Cut(tag, ",")
		if key == "" && (!own || jsonKey != "-") {
			key = jsonKey
		}
		inner, innerThrough, innerOffset := sf.Type, through, offset+sf.Offset
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
			innerThrough, innerOffset = append(slices.Clip(through), embedded{innerOffset, inner}), 0
		}
		switch {
		case key == "-":
		case key == "" && sf.Anonymous && inner.Kind() == reflect.Struct:
			if slices.Contains(line, inner) {
				continue // all its fields are shadowed
			}
			more, err := collectFields(append(slices.Clip(line), inner), innerThrough, innerOffset)
			if err != nil {
				return nil, err
			}
			fields = append(fields, more...)
		case sf.IsExported():
			f := &structField{goName: sf.Name, key: cmp.Or(key, sf.Name), goType: sf.Type, through: through, offset: offset + sf.Offset, depth: len(line)}
			if err := f.setOptions(options); err != nil {
				return nil, fmt.Errorf("%s.%s: %w", t, sf.Name, err)
			}
			fields = append(fields, f)
		case own:
			return nil, fmt.Errorf("%s.%s has an itemreg tag but is not exported: start its name with a capital", t, sf.Name)
		}
	}
	return fields, nil
}

func (f *structField) setOptions(options string) error {
	for options != "" {
		// The name of a union's tag or case runs to the end, and so may hold commas.
		if role, name, _ := strings.Cut(options, "="); name != "" && (role == "tag" || role == "case") {
			f.key, f.isTag, f.isCase = name, role == "tag", role == "case"
			break
		}
		var option string
		switch option, options, _ = strings.Cut(options, ","); option {
		case "":
		case "optional":
			f.optional = true
		case "required":
			f.required = true
		default:
			return fmt.Errorf("its tag has the unknown option %q: use optional or required, or in a union tag=FIELD or case=NAME", option)
		}
	}
	return nil
}
