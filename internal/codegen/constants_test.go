package codegen

import (
	"regexp"
	"testing"
)

// Code that used a constant would not compile without them.
func TestNothingElseUsesAConstantOrNamesAnItem(t *testing.T) {
	in, _ := everyType(t)
	for i, it := range in.Items {
		in.Items[i].Name = "unreleased_" + it.Name
	}
	telltale := regexp.MustCompile(`(?i:unreleased)|\bItems\.|\bitems::`)
	in.Reader, in.Search = true, true
	for _, lang := range []string{"go", "csharp", "cpp", "ts"} {
		for _, in.NoConstants = range []bool{false, true} {
			if found := telltale.FindString(generate(t, lang, in)); (found == "") != in.NoConstants {
				t.Errorf("%s, NoConstants %t: found %q", lang, in.NoConstants, found)
			}
		}
	}
}
