package commit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
)

// A Definition is an itemreg.Definition, and converts to one.
type Definition struct {
	Name, Kind, Parent string
	Tags               []string
	Labels             map[string]string
	Fields             map[string]any
	Template           bool
	MoreParents        []string
	Relative           map[string]map[string]any
	SkipUnfit          bool
	Layers             []Layer
}

// A Layer is an itemreg.Layer.
type Layer = struct {
	Name, Kind, Parent string
	Tags               []string
	Labels             map[string]string
	Fields             map[string]any
	MoreParents        []string
	Relative           map[string]map[string]any
	SkipUnfit          bool
}

// Parents returns Parent and MoreParents as one list.
func (d Definition) Parents() []string {
	if d.Parent == "" {
		return slices.Clone(d.MoreParents)
	}
	return append([]string{d.Parent}, d.MoreParents...)
}

// FinalParents returns the parents that apply: those of the last layer that names any, or else the item's own.
func (d Definition) FinalParents() []string {
	for _, l := range slices.Backward(d.Layers) {
		if l.Parent != "" {
			return append([]string{l.Parent}, l.MoreParents...)
		}
	}
	if d.Parent == "" {
		return nil
	}
	return d.Parents()
}

// SetParents is the reverse of [Definition.Parents].
func (d *Definition) SetParents(names []string) {
	if d.Parent, d.MoreParents = "", nil; len(names) > 0 {
		d.Parent, d.MoreParents = names[0], append([]string(nil), names[1:]...)
	}
}

// In returns what one layer says about the item, or for "" what the item itself says, as a
// definition with no layers. It shares maps with d, and reports false if the layer says nothing.
func (d Definition) In(layer string) (Definition, bool) {
	if layer == "" {
		d.Layers = nil
		return d, true
	}
	i := slices.IndexFunc(d.Layers, func(l Layer) bool { return l.Name == layer })
	if i < 0 {
		return Definition{Name: d.Name, Template: d.Template, Fields: map[string]any{}}, false
	}
	l := d.Layers[i]
	return Definition{d.Name, l.Kind, l.Parent, l.Tags, l.Labels, l.Fields, d.Template, l.MoreParents, l.Relative, l.SkipUnfit, nil}, true
}

// With is the reverse of [Definition.In]. A layer that is new to the item takes its place by
// order, which has the names of all layers, or else comes last.
func (d Definition) With(layer string, said Definition, order []string) Definition {
	if layer == "" {
		said.Layers = d.Layers
		return said
	}
	l := Layer{layer, said.Kind, said.Parent, said.Tags, said.Labels, said.Fields, said.MoreParents, said.Relative, said.SkipUnfit}
	d.Name, d.Template, d.Layers = said.Name, said.Template, slices.Clone(d.Layers)
	if i := slices.IndexFunc(d.Layers, func(l Layer) bool { return l.Name == layer }); i >= 0 {
		d.Layers[i] = l
		return d
	}
	rank, at := slices.Index(order, layer), len(d.Layers)
	for rank >= 0 && at > 0 && slices.Index(order, d.Layers[at-1].Name) > rank {
		at--
	}
	d.Layers = slices.Insert(d.Layers, at, l)
	return d
}

// Without returns the definition with nothing said by a layer.
func (d Definition) Without(layer string) Definition {
	if d.Layers = slices.DeleteFunc(slices.Clone(d.Layers), func(l Layer) bool { return l.Name == layer }); len(d.Layers) == 0 {
		d.Layers = nil
	}
	return d
}

// IsSilent reports whether the definition, apart from its layers, says nothing but a name.
func (d Definition) IsSilent() bool {
	size := len(d.Kind) + len(d.Parent) + len(d.MoreParents) + len(d.Tags) + len(d.Labels) + len(d.Fields)
	for _, operands := range d.Relative {
		size += len(operands)
	}
	return size == 0
}

// Map returns the definition with f applied to what the item itself says, and then to what each layer says.
func (d Definition) Map(f func(layer string, said Definition) Definition) Definition {
	own, _ := d.In("")
	out := d.With("", f("", own), nil)
	for _, l := range d.Layers {
		said, _ := out.In(l.Name)
		out = out.With(l.Name, f(l.Name, said), nil)
	}
	return out
}

// DefinitionOf returns what the item of a record itself says. ref names the
// references of a release copy, which keeps only the result.
func DefinitionOf(rec record.Record, ref value.RefFunc) Definition {
	p := rec.Parts()
	own := *cmp.Or(p.Own, &record.Own{Kind: p.Kind, Tags: p.Tags, Fields: p.Fields})
	e := Encoded{p.Flags & record.Template, p.Name, own.Kind, p.Parent.Text, own.Tags, p.Labels, own.Fields, own.Statements}
	return e.decode(ref)
}

// Decode returns the definition in new maps.
func (e *Encoded) Decode() Definition { return e.decode(nil) }

func (e *Encoded) decode(ref value.RefFunc) (def Definition) {
	for _, s := range e.statements() {
		said := Definition{
			Name: e.Name, Kind: s.Kind, Tags: record.Texts(s.Tags), Labels: record.Labels(s.Labels), Fields: record.Fields(s.Fields, ref),
			Template: e.Flags&record.Template != 0, Relative: DecodeRelative(s.Relative), SkipUnfit: s.SkipUnfit,
		}
		said.SetParents(s.Parents)
		def = def.With(s.Layer, said, nil)
	}
	return def
}

// DecodeRelative is the reverse of [EncodeRelative].
func DecodeRelative(encoded string) map[string]map[string]any {
	if encoded == "" {
		return nil
	}
	changes := map[string]map[string]any{}
	for op, operands := range record.Fields(encoded, nil) {
		changes[op], _ = operands.(map[string]any)
	}
	return changes
}

// EncodeRelative checks and encodes relative changes. It gives "" if there are none.
func EncodeRelative(changes map[string]map[string]any) (string, error) {
	if len(changes) == 0 {
		return "", nil
	}
	kept := map[string]any{}
	for _, op := range slices.Sorted(maps.Keys(changes)) {
		if err := relative.CheckOp(op); err != nil {
			return "", err
		} else if len(changes[op]) > 0 {
			kept[op] = changes[op]
		}
	}
	if len(kept) == 0 {
		return "", nil
	}
	return value.Encode(kept)
}

// Encode checks and copies everything but the name.
func (d Definition) Encode() (Encoded, error) {
	own, err := d.Statement("")
	list := append(make([]record.Statement, 0, 1), own)
	for i, l := range d.Layers {
		if l.Name == "" || !utf8.ValidString(l.Name) || slices.ContainsFunc(d.Layers[:i], func(other Layer) bool { return other.Name == l.Name }) {
			return Encoded{}, errors.New("each of its layers needs a name of its own")
		}
		said, _ := d.In(l.Name)
		s, layerErr := said.Statement(l.Name)
		if list = append(list, s); err == nil && layerErr != nil {
			err = fmt.Errorf("in the layer %s: %w", l.Name, layerErr)
		}
	}
	return Stated(d.Name, d.Template, list), err
}

// Statement checks and encodes the definition, without its layers, as what one layer says.
func (d Definition) Statement(layer string) (s record.Statement, err error) {
	s = record.Statement{Layer: layer, Kind: d.Kind, Parents: d.Parents()}
	if !utf8.ValidString(d.Kind) || slices.ContainsFunc(s.Parents, func(name string) bool { return !utf8.ValidString(name) }) {
		return s, errors.New("its kind or parent is not UTF-8 text")
	} else if slices.Contains(s.Parents, "") {
		return s, errors.New("one of its parents is blank: remove it")
	}
	if s.Tags, err = EncodeTags(d.Tags); err != nil {
		return s, err
	}
	if len(d.Labels) > 0 {
		if s.Labels, err = value.Encode(d.Labels); err != nil {
			return s, fmt.Errorf("its labels: %w", err)
		}
	}
	if s.Relative, err = EncodeRelative(d.Relative); err != nil {
		return s, fmt.Errorf("its relative changes: %w", err)
	}
	s.SkipUnfit = d.SkipUnfit && s.Relative != ""
	s.Fields, err = value.Encode(d.Fields)
	return s, err
}

// EncodeTags checks tags and keeps the first of each, in order. It gives "" if there are none.
func EncodeTags(tags []string) (string, error) {
	if len(tags) == 0 {
		return "", nil
	} else if slices.ContainsFunc(tags, func(tag string) bool { return strings.TrimSpace(tag) == "" }) {
		return "", errors.New("one of its tags is blank: remove it")
	}
	encoded, err := value.Encode(distinct(tags))
	if err != nil {
		return "", fmt.Errorf("its tags: %w", err)
	}
	return encoded, nil
}

// distinct returns the first of each text, in order.
func distinct(texts []string) []string {
	const few = 16 // among which a search is quicker than a map
	var seen map[string]bool
	if len(texts) > few {
		seen = make(map[string]bool, len(texts))
	}
	kept := make([]string, 0, len(texts))
	for _, text := range texts {
		if seen == nil && !slices.Contains(kept, text) || seen != nil && !seen[text] {
			kept = append(kept, text)
		}
		if seen != nil {
			seen[text] = true
		}
	}
	return kept
}
