package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/internal/codegen"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

func init() { register(groupData, genCommand) }

type genOptions struct {
	out, pkg, suffix, kind, at string
	check, reader, search      bool
	noConstants                bool
}

func genCommand(a *app) *cobra.Command {
	var o genOptions
	cmd := &cobra.Command{
		Use:   "gen " + strings.Join(codegen.Languages(), "|"),
		Short: "Generate constants and types",
		Long: `Generate a constant for each item's hash, and a type for each kind in the schema. Go also
gets typed views. C++ and C# get a reader of packs, and so does TypeScript with --reader.
jsonschema describes the source files, for completion in text editors.

Under go generate, the output is itemreg_gen.go in the current package.`,
		Example: `  itemreg gen go -o game/items.go
  itemreg gen csharp -o Assets/Items.cs --package MyGame.Data
  itemreg gen ts -o web/items.ts --reader --target client
  itemreg gen cpp -o src/items.hpp --check`,
		Args:      argCount(1, 1),
		ValidArgs: codegen.Languages(),
		RunE:      func(_ *cobra.Command, args []string) error { return o.run(a, args[0]) },
	}
	f := cmd.Flags()
	f.StringVarP(&o.out, "out", "o", "", "write to `FILE` instead of stdout")
	f.BoolVar(&o.check, "check", false, "write nothing, and fail if the file is out of date")
	f.StringVar(&o.pkg, "package", "", "the `NAME` of the Go package, or of the C# or C++ namespace")
	f.StringVar(&o.suffix, "type-suffix", "", "for csharp: a `WORD` to put after the name of each type, as in MaterialDef")
	f.BoolVar(&o.reader, "reader", false, "for ts: write a reader of packs and its types, in place of types for JSON")
	f.BoolVar(&o.search, "search", false, "for csharp and ts: write the reader with search by name and tag")
	f.BoolVar(&o.noConstants, "no-constants", false, "leave out the items' constants, which show every name")
	f.StringVar(&o.kind, "kind", "", "for jsonschema: the `KIND` of records that name none")
	f.StringVar(&o.at, "at", "", "for jsonschema: the `PATH` of the records in a document")
	return a.withTarget(cmd)
}

// input checks the options, and returns what they say about the output.
func (o genOptions) input(lang string) (in codegen.Input, err error) {
	in = codegen.Input{Package: o.pkg, TypeSuffix: o.suffix, Kind: o.kind, Reader: o.reader || o.search, Search: o.search, NoConstants: o.noConstants}
	switch err := codegen.CheckLanguage(lang); {
	case err != nil:
		return in, err
	case o.check && o.out == "":
		return in, errors.New("--check needs the file to compare: add --out FILE")
	case lang != "jsonschema" && o.kind+o.at != "":
		return in, errors.New("--kind and --at are for jsonschema only")
	case lang == "jsonschema" && o.noConstants:
		return in, errors.New("--no-constants does not apply to jsonschema")
	case lang != "csharp" && o.suffix != "":
		return in, errors.New("--type-suffix is for csharp only")
	case lang != "ts" && o.reader:
		return in, errors.New("--reader is for ts only: cpp and csharp always have a reader, and Go has package pack")
	case lang != "ts" && lang != "csharp" && o.search:
		return in, errors.New("--search is for csharp and ts only: Go has package search")
	case o.pkg != "" && (lang == "ts" || lang == "jsonschema"):
		return in, fmt.Errorf("--package does not apply to %s", lang)
	case lang == "go" && o.pkg == "" && o.out != "":
		in.Package = codegen.GoPackage(o.out)
	}
	if o.at != "" && o.at != "." {
		in.At, err = value.ParsePath(o.at)
	}
	return in, err
}

func (o genOptions) run(a *app, lang string) error {
	// go generate sets GOFILE, and only shows what a command prints.
	if lang == "go" && os.Getenv("GOFILE") != "" {
		o.out = cmp.Or(o.out, "itemreg_gen.go")
	}
	in, err := o.input(lang)
	if err != nil {
		return usageError{err}
	}
	s, err := a.targetSnapshot()
	if err != nil {
		return err
	}
	in.Hasher, in.Schema = s.Hasher(), s.Schema()
	for it := range s.All() {
		if _, isHash := strhash.Parse(it.Name()); isHash && !o.noConstants {
			return fmt.Errorf("%s holds no names to make constants of: put its sidecar %[1]s.names beside it, use the working registry, or give --no-constants", a.lastFile())
		}
		in.Items = append(in.Items, codegen.Item{Name: it.Name(), Kind: it.Kind()})
	}
	out, err := codegen.Generate(lang, in)
	if err != nil {
		return err
	}
	if lang == "ts" && slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx"}, strings.ToLower(filepath.Ext(o.out))) {
		a.warnf("warning: the code is TypeScript, which will not run as %s: write a .ts file, and compile it with tsc or a bundler", o.out)
	}
	for _, warning := range out.Warnings {
		a.warnf("warning: %s", warning)
	}
	if o.out == "" && a.json {
		return a.printJSON(map[string]any{"items": s.Len(), "source": string(out.Source)})
	} else if o.out == "" {
		a.printf("%s", out.Source)
		return nil
	}
	current, err := out.Matches(o.out)
	if err != nil {
		return err
	}
	report := map[string]any{"path": o.out, "items": s.Len(), "changed": !current}
	switch {
	case current:
		return a.result(report, "%s is up to date.", o.out)
	case o.check:
		return fmt.Errorf("%s is out of date: run the command again without --check", o.out)
	}
	if err := out.Save(o.out); err != nil {
		return err
	}
	if o.noConstants {
		return a.result(report, "Wrote %s and no constants to %s.", numeral.Count(len(in.Schema.Kinds()), "kind"), o.out)
	}
	return a.result(report, "Wrote %s and %s to %s.", numeral.Count(s.Len(), "item"), numeral.Count(len(in.Schema.Kinds()), "kind"), o.out)
}
