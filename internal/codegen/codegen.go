// Package codegen writes a registry's hashes and kinds as source code.
//
//	Input ─▶ model (the types, named and ordered) ─▶ one writer per language
//
// Each language's output is one file: a header, the types (types_*.go), then a
// constant for each item (constants.go), and in C++, C# and TypeScript a reader
// of packs (readers*.go). The same input gives the same bytes.
package codegen

import (
	"bytes"
	"cmp"
	"fmt"
	"go/format"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// Input is what code is generated from.
type Input struct {
	Hasher strhash.Hasher
	Schema *schema.Schema // nil gives constants only
	Items  []Item         // in any order

	// Package is the Go package, or the C# or C++ namespace. Empty means "game".
	Package string

	// TypeSuffix goes after the name of each C# type that comes from the schema.
	TypeSuffix string

	// Reader asks for TypeScript that reads packs, in place of types that describe JSON.
	Reader bool

	// Search adds search to the reader, in C# or TypeScript.
	Search bool

	// NoConstants leaves out the constants, and with them every item's name.
	NoConstants bool

	// For a JSON Schema, Kind is the kind of records that name none, and At
	// leads from a document's top to its records.
	Kind string
	At   value.Path
}

// An Item gets a constant.
type Item struct {
	Name, Kind string
}

// Languages returns the names that [Generate] accepts.
func Languages() []string { return []string{"go", "csharp", "cpp", "ts", "jsonschema"} }

// CheckLanguage returns an error if lang is not one of [Languages].
func CheckLanguage(lang string) error {
	if slices.Contains(Languages(), lang) {
		return nil
	}
	aliases := map[string]string{"golang": "go", "c#": "csharp", "cs": "csharp", "c++": "cpp", "typescript": "ts", "json": "jsonschema"}
	near := cmp.Or(aliases[strings.ToLower(lang)], suggest.Nearest(lang, Languages()))
	return fmt.Errorf("unknown language %q: use one of %s%s", lang, strings.Join(Languages(), ", "), suggest.Hint(near))
}

// Generate returns the source file for one language.
func Generate(lang string, in Input) (Output, error) {
	if err := CheckLanguage(lang); err != nil {
		return Output{}, err
	}
	w := &writer{model: newModel(in)}
	err := map[string]func() error{
		"go": w.goFile, "csharp": w.csharpFile, "cpp": w.cppFile, "ts": w.tsFile, "jsonschema": w.jsonSchemaFile,
	}[lang]()
	if err != nil {
		return Output{}, err
	}
	if (lang != "ts" || in.Reader) && lang != "jsonschema" { // in the others, no kind is read as another
		w.warnings = append(w.warnings, w.retyped...)
	}
	return Output{w.out.Bytes(), w.warnings}, nil
}

// A writer collects one file.
type writer struct {
	*model
	out      bytes.Buffer
	indent   string
	warnings []string
}

// linef writes one line at the current indent.
func (w *writer) linef(format string, args ...any) {
	w.out.WriteString(w.indent)
	fmt.Fprintf(&w.out, format, args...)
	w.out.WriteByte('\n')
}

func (w *writer) blank() { w.out.WriteByte('\n') }

// block writes body one step further in, and then the line end.
func (w *writer) block(step, end string, body func()) {
	outer := w.indent
	w.indent += step
	body()
	w.indent = outer
	w.linef("%s", end)
}

// oneLine makes users' text safe inside a comment: it can't end the line,
// continue it, or reorder what a reader sees.
func oneLine(text string) string {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text))
	if strings.HasSuffix(text, `\`) || strings.HasSuffix(text, "??/") {
		text += "."
	}
	return text
}

// comment writes text, if there is any, as a line comment.
func (w *writer) comment(text string) {
	if text = oneLine(text); strings.HasPrefix(text, "+build") {
		text = "(" + text + ")" // which Go would take for a constraint
	}
	if text != "" {
		w.linef("// %s", text)
	}
}

func (w *writer) header() {
	w.linef("// %s", marker)
	w.blank()
}

func (w *writer) goFile() error {
	pkg := cmp.Or(w.Package, "game")
	if !token.IsIdentifier(pkg) || pkg == "_" {
		return fmt.Errorf("%q can't name a Go package: use one word, such as game", pkg)
	}
	w.header()
	w.linef("package %s\n", pkg)
	w.goImports()
	w.linef("// StringHash is the hash of an item's name.\ntype StringHash = itemreg.StringHash")
	w.goTypes()
	w.goViewsAndConstants()
	source, err := format.Source(w.out.Bytes())
	w.out = *bytes.NewBuffer(source)
	return err
}

var plainWord = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

// namespace returns the namespace to use, whose parts are joined by sep.
func (w *writer) namespace(fallback, sep string, reserved []string) (string, error) {
	name := cmp.Or(w.Package, fallback)
	for part := range strings.SplitSeq(name, sep) {
		if !plainWord.MatchString(part) || slices.Contains(reserved, part) {
			return "", fmt.Errorf("%q can't name a namespace: use words that are not keywords, joined by %q", name, sep)
		}
	}
	return name, nil
}

func (w *writer) csharpFile() error {
	namespace, err := w.namespace("Game", ".", csharpKeywords)
	if err != nil {
		return err
	}
	if err := w.addTypeSuffix(); err != nil {
		return err
	}
	w.warnOfClashes(namespace)
	w.linef("// <auto-generated/>")
	w.header()
	w.linef("using System.Collections.Generic;\n")
	w.linef("namespace %s\n{", namespace)
	w.block("    ", "}", func() {
		w.csharpTypes()
		w.csharpConstants()
		if w.csharpReader(); w.Search {
			w.csharpSearch()
		}
	})
	return nil
}

func (w *writer) cppFile() error {
	namespace, err := w.namespace("game", "::", cppKeywords)
	if err != nil {
		return err
	}
	w.header()
	w.linef("#pragma once\n")
	if len(w.intKeys) > 0 {
		w.linef("#include <charconv>")
	}
	if w.usesTimes() {
		w.linef("#include <chrono>")
	}
	for name := range strings.FieldsSeq("cstddef cstdint cstring fstream iterator map memory optional string string_view type_traits utility variant vector") {
		w.linef("#include <%s>", name)
	}
	w.withoutMacros(namespace, func() {
		w.linef("\nnamespace %s {\n", namespace)
		w.linef("// The hash of an item's name. Zero means no item.\nusing StringHash = std::uint64_t;\n")
		w.cppTypes()
		w.cppConstants()
		w.cppReader()
		w.linef("\n}  // namespace %s", namespace)
	})
	return nil
}

func (w *writer) tsFile() error {
	w.header()
	w.linef("/** The hash of an item's name, as 0x and 16 hex digits: a number can't hold it. */")
	w.linef("export type StringHash = `0x${string}`;\n")
	if w.Reader {
		if w.tsReaderFile(); w.Search {
			w.tsSearch()
		}
		return nil
	}
	w.tsTypes()
	w.tsRecords()
	w.tsConstants()
	return nil
}
