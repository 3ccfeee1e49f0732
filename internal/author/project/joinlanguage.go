package project

import (
	"fmt"
	"strings"

	"golang.org/x/text/language"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

func isLanguage(tag string) bool {
	_, err := language.Parse(tag)
	return err == nil
}

// ColumnLanguage returns the language that a column's name plainly stands for,
// such as "pt-BR" for pt_BR, or "". Many a word of three letters is some
// language's code, so those don't count.
func ColumnLanguage(name string) string {
	tag := strings.ReplaceAll(name, "_", "-")
	if base, _, _ := strings.Cut(tag, "-"); len(base) != 2 || !isLanguage(tag) {
		return ""
	}
	return strings.ToLower(tag[:2]) + tag[2:]
}

func notLanguage(tag string) string {
	return fmt.Sprintf("%s is not a language tag such as en, ja or pt-BR", parse.Quote(tag))
}
