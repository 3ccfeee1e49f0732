package source

import (
	"fmt"
	"regexp"
	"strings"
)

// A Format is a kind of file.
type Format string

// The formats. TSV is CSV that is written with tabs.
const (
	CSV       Format = "csv"
	TSV       Format = "tsv"
	JSON      Format = "json"
	JSONLines Format = "jsonl"
	YAML      Format = "yaml"
	TOML      Format = "toml"
	XML       Format = "xml"
	XLSX      Format = "xlsx"
)

// ParseFormat returns the format with a name or extension, in any letter case.
func ParseFormat(name string) (Format, error) {
	switch f := Format(strings.ToLower(strings.TrimPrefix(name, "."))); f {
	case CSV, TSV, JSON, JSONLines, YAML, TOML, XML, XLSX:
		return f, nil
	case "tab":
		return TSV, nil
	case "jsonc", "cdb":
		return JSON, nil
	case "ndjson":
		return JSONLines, nil
	case "yml":
		return YAML, nil
	case "xlsm":
		return XLSX, nil
	}
	return "", fmt.Errorf("unknown format %q: use csv, tsv, json, jsonl, yaml, toml, xml or xlsx", name)
}

// IsTable reports whether files of this format have rows and columns.
func (f Format) IsTable() bool { return f == CSV || f == TSV || f == XLSX }

// ReadOnly reports whether changes are never written to sources of this format.
func (f Format) ReadOnly() bool { return f == XLSX || f == TOML || f == XML }

// sniff tells the format of text that has no telling extension.
func sniff(text string) Format {
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case line == "" || strings.HasPrefix(line, "# "):
		case tomlStart.MatchString(line):
			return TOML
		case xmlStart.MatchString(line):
			return XML
		case line[0] == '[' || line[0] == '{':
			return JSON
		case line == "---" || strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "%YAML") || strings.HasSuffix(line, ":"):
			return YAML
		default:
			return CSV
		}
	}
	return CSV
}

var (
	tomlStart = regexp.MustCompile(`^(\[\[?[A-Za-z_][\w.-]*\]\]?\s*(#.*)?$|[\w-]+ = ["'\[{\d])`)
	xmlStart  = regexp.MustCompile(`^<([?!]|\pL[\pL\pN:._-]*(\s[^<>]*)?(>\s*(<|$)|$))`)
)
