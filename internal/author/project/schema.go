package project

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	_ "time/tzdata" // for machines that have no zones of their own

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A schemaPart is the document of a schema, or of what a layer adds to it. Its node is nil if there is none.
type schemaPart struct {
	node *parse.Node
	file string
}

func (d *decoder) schema(n *parse.Node) {
	if part := d.schemaPart(n); part.node != nil {
		d.project.schema, d.project.Schema = part, d.parseSchema(part.node, part)
	}
}

// schemaPart finds a document, which stands in place or in the file that n names.
func (d *decoder) schemaPart(n *parse.Node) schemaPart {
	if n.Kind == parse.Null {
		return schemaPart{}
	} else if !n.IsScalar() {
		return schemaPart{n, d.file}
	}
	path := resolve(d.project.Dir(), slashed(n.Text))
	d.project.schemaFiles = append(d.project.schemaFiles, path)
	data, err := parse.ReadFile(path)
	if err != nil {
		d.failf(n, "schema is a map, or the name of a file that holds one: %v", err)
		return schemaPart{}
	}
	d.project.text += string(data)
	defer func(file string) { d.file = file }(d.file)
	d.file = path
	return schemaPart{d.document(data), path}
}

// parseSchema returns the schema of a whole document, or nil. Its faults are looked for in the part that came last.
func (d *decoder) parseSchema(whole *parse.Node, last schemaPart) (s *schema.Schema) {
	defer func(file string) { d.file = file }(d.file)
	d.file = last.file
	text, err := whole.JSON(d.file)
	if err == nil {
		s, err = schema.Parse(d.withLanguage(d.withZone(text, whole, d.project.root), whole))
	}
	if invalid, ok := errors.AsType[*schema.ParseError](err); ok {
		for _, f := range invalid.Problems {
			d.problems = append(d.problems, source.Problem{Place: d.place(last.node.Descend(f.Path...)), Message: f.Message, Suggestion: f.Suggestion})
		}
	} else if err != nil {
		d.problems = append(d.problems, parse.AsProblems(err, d.place(last.node))...)
	} else {
		d.checkRules(s, last.node)
	}
	return s
}

// checkRules reports each faulty rule and computed default once, at its line.
func (d *decoder) checkRules(s *schema.Schema, root *parse.Node) {
	evaluator, failed := formula.Rules{}, map[int32]bool{}
	for _, k := range append(slices.Clone(s.Kinds()), s.Kind("")) {
		if k == nil {
			continue
		}
		_, err := evaluator.CompileDefaults(s, k)
		if fault, ok := errors.AsType[*formula.DefaultError](err); ok {
			if at := declarationOf(root, s, k, fault.Field); !failed[at.Line] {
				failed[at.Line] = true
				d.failf(at, "%v", err)
			}
		}
		for _, rule := range k.Rules {
			_, err := evaluator.CompileRule(s, k, rule)
			if err == nil {
				continue
			}
			at := root
			for _, n := range slices.Concat(entries(root.Descend("kinds", k.Name, "rules")), entries(root.Descend("rules"))) {
				if strings.TrimSpace(n.Text) == strings.TrimSpace(rule) {
					at = &n
				}
			}
			if !failed[at.Line] {
				failed[at.Line] = true
				d.failf(at, "the rule %q: %v", rule, err)
			}
		}
	}
}

// declarationOf finds a field of k, which may be that of a kind that it extends, or a shared one.
func declarationOf(root *parse.Node, s *schema.Schema, k *schema.Kind, f *schema.Field) *parse.Node {
	for k.Name != "" && s.Kind(k.Extends).Field(f.Name) == f {
		k = s.Kind(k.Extends)
	}
	if k.Name == "" {
		return root.Descend("fields", f.Name)
	}
	return root.Descend("kinds", k.Name, "fields", f.Name)
}

func (d *decoder) checkZone(n *parse.Node) {
	if _, err := value.LoadZone(d.scalar(n.Key, n)); err != nil {
		d.failf(n, "%v", err)
	}
}

// withZone gives a schema's document the time zone of the project file, since commits go by the schema alone.
func (d *decoder) withZone(text []byte, doc, project *parse.Node) []byte {
	own, zone := doc.Descend("time_zone"), project.Descend("time_zone")
	switch {
	case own != doc && zone != project:
		d.failf(own, "the project has a `time_zone:` too: keep one")
	case own != doc:
		d.checkZone(own)
	case zone != project && len(doc.Items()) > 0 && doc.Kind == parse.Map:
		return append([]byte(`{"time_zone":`+value.JSON(zone.Text)+","), bytes.TrimSpace(text)[1:]...)
	}
	return text
}

// withLanguage gives a schema's document the language of the project's sources, unless it names one, and makes that the project's.
func (d *decoder) withLanguage(text []byte, doc *parse.Node) []byte {
	lang := d.project.language
	if own := doc.Descend("lang"); own != doc {
		d.project.language = own.Text
	} else if lang != "" && len(doc.Items()) > 0 && doc.Kind == parse.Map {
		return append([]byte(`{"lang":`+value.JSON(lang)+","), bytes.TrimSpace(text)[1:]...)
	}
	return text
}
