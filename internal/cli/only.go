package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/internal/release/subset"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// onlyFlags are the flags that name all the fields and languages to include.
type onlyFlags struct{ fields, languages []string }

func (o *onlyFlags) define(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&o.fields, "fields", nil, "include only the fields in `LIST`, such as price,recipe.item, or in @FILE, one to a line")
	cmd.Flags().StringArrayVar(&o.languages, "langs", nil, "include only the labels and texts in the languages of `LIST`, such as en,ja, or of @FILE")
}

func (o *onlyFlags) list() (only subset.List, err error) {
	if only.Fields, err = expandList("--fields", o.fields); err == nil {
		only.Languages, err = expandList("--langs", o.languages)
	}
	return only, err
}

// expandList returns nil if the flag was not given. An empty list is refused: a
// script's unset variable must not decide what clients get.
func expandList(flag string, values []string) (list []string, err error) {
	for _, text := range values {
		if path, isFile := strings.CutPrefix(text, "@"); isFile {
			data, err := parse.ReadFile(path)
			if err != nil {
				return nil, err
			}
			if text, err = parse.Decode(path, data, parse.TextOptions{}); err != nil {
				return nil, err
			}
		}
		before := len(list)
		if list = appendEntries(list, text); len(list) == before {
			return nil, usagef("%s has an empty list: name what to include, or leave the flag out to include everything", flag)
		}
	}
	return list, nil
}

// appendEntries splits text at commas and line ends, and drops # comments.
// Neither counts inside quotes, as in stats["a,b"].
func appendEntries(list []string, text string) []string {
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		start, quoted := 0, false
		for i := 0; i <= len(line); i++ {
			switch {
			case i == len(line) || !quoted && (line[i] == ',' || line[i] == '#'):
				if entry := strings.TrimSpace(line[start:i]); entry != "" {
					list = append(list, entry)
				}
				if start = i + 1; i < len(line) && line[i] == '#' {
					i = len(line)
				}
			case line[i] == '"':
				quoted = !quoted
			case line[i] == '\\' && quoted && i+1 < len(line):
				i++
			}
		}
	}
	return list
}
