package promise

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

const module = "github.com/itemreg/itemreg"

func TestGoAPI(t *testing.T) {
	list := func(args ...string) []string {
		cmd := exec.Command(testenv.Tool(t, "go"), append([]string{"list"}, args...)...)
		cmd.Dir = testenv.Root()
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(strings.TrimSpace(string(out)), "\n")
	}
	var public []string
	for _, path := range list("-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./...") {
		if path != "" && !strings.Contains(path, "/internal/") && !strings.Contains(path, "/examples/") {
			public = append(public, path)
		}
	}
	exports := map[string]string{}
	for _, line := range list(append([]string{"-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}"}, public...)...) {
		path, file, _ := strings.Cut(line, " ")
		exports[path] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })

	var offered []string
	for _, path := range public {
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				offered = append(offered, describe(pkg.Name()+"."+name, object)...)
			}
		}
	}
	var usable []string
	for _, line := range offered {
		if name, _, _ := strings.Cut(line, " "); !strings.Contains(line, "internal/") {
			usable = append(usable, line)
		} else if !slices.Contains(notForUsers, name) {
			t.Errorf("this is public and has an internal type. Hide it, or add it to notForUsers: %s", line)
		}
	}
	Hold(t, "testdata/go.txt", usable)
}

// notForUsers are exported for the module's own packages. Each needs an internal type, and is not promised.
var notForUsers = []string{"itemreg.DeriveRows", "itemreg.FromRecords", "itemreg.Snapshot.Records", "schema.Schema.Select", "schema.Schema.SelectKinds"}

func show(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		return strings.TrimPrefix(strings.TrimPrefix(p.Path(), module+"/"), "github.com/itemreg/")
	})
}

func describe(name string, object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s const %s = %s", name, show(object.Type()), object.Val().ExactString())}
	case *types.Func:
		return []string{name + " " + signature(object.Signature())}
	case *types.TypeName:
		if named, ok := object.Type().(*types.Named); ok {
			return describeType(name, named)
		} else if fields, ok := types.Unalias(object.Type()).(*types.Struct); ok { // it may gain fields like any other
			return append(describeFields(name, fields), name+" type struct")
		}
		return []string{name + " type = " + show(types.Unalias(object.Type()))}
	}
	return []string{name + " var " + show(object.Type())}
}

// keptComparable lists the structs for which == is promised. The others may gain any field.
var keptComparable = []string{"strhash.Hasher", "search.Range", "search.Count", "sidecar.Entry", "itemreg.Reference", "itemreg.Move"}

func describeType(name string, named *types.Named) (lines []string) {
	// An interface is one line, since adding a method to it is a break too.
	form := show(named.Underlying())
	if fields, ok := named.Underlying().(*types.Struct); ok {
		form, lines = "struct", describeFields(name, fields)
	}
	lines = append(lines, name+" type"+typeParameters(named.TypeParams())+" "+form)
	if types.Comparable(named) && slices.Contains(keptComparable, name) {
		lines = append(lines, name+" is comparable")
	}
	for m := range named.Methods() {
		if m.Exported() {
			lines = append(lines, fmt.Sprintf("%s.%s on %s %s", name, m.Name(), show(m.Signature().Recv().Type()), signature(m.Signature())))
		}
	}
	for promoted := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if m := promoted.Obj(); len(promoted.Index()) > 1 && m.Exported() {
			lines = append(lines, fmt.Sprintf("%s.%s on *%s %s", name, m.Name(), show(named), signature(m.Type().(*types.Signature))))
		}
	}
	return lines
}

func describeFields(name string, fields *types.Struct) (lines []string) {
	for i := range fields.NumFields() {
		if f := fields.Field(i); f.Exported() {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s.%s field %s %s", name, f.Name(), show(f.Type()), fields.Tag(i))))
		}
	}
	return lines
}

// signature leaves out the names of parameters, which may change.
func signature(s *types.Signature) string {
	tuple := func(t *types.Tuple) string {
		var parts []string
		for v := range t.Variables() {
			parts = append(parts, show(v.Type()))
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	text := "func" + typeParameters(s.TypeParams()) + tuple(s.Params()) + " " + tuple(s.Results())
	if s.Variadic() {
		text += " variadic"
	}
	return text
}

func typeParameters(list *types.TypeParamList) (text string) {
	for p := range list.TypeParams() {
		text += fmt.Sprintf("[%s %s]", p.Obj().Name(), show(p.Constraint()))
	}
	return text
}
