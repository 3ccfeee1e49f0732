package project

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// This file has what concerns the joins with a file for each language.

// localeLanguage returns the tag for a locale as gettext writes it, such as pt_BR, de_DE.UTF-8 or sr@latin.
func localeLanguage(locale string) string {
	name, variant, _ := strings.Cut(locale, "@")
	name, _, _ = strings.Cut(name, ".")
	parts := strings.Split(strings.ReplaceAll(name, "_", "-"), "-")
	if script := map[string]string{"latin": "Latn", "cyrillic": "Cyrl"}[variant]; script != "" {
		parts = slices.Insert(parts, 1, script)
	} else if variant != "" && variant != "euro" {
		parts = append(parts, variant)
	}
	return strings.Join(parts, "-")
}

// languageOfPO returns the language of a PO file, or "" after an error.
func (r *joiner) languageOfPO(in *source.Input) string {
	header, name := localeLanguage(in.Lang), localeLanguage(fspath.Stem(in.File))
	base := func(tag string) string { return strings.ToLower(tag[:min(2, len(tag))]) }
	switch {
	case r.lang != "" && r.lang != langFromFile:
		return r.lang
	case r.lang == "" && header != "" && !isLanguage(header):
		r.Errors = append(r.Errors, parse.Errorf(in.Place(), "the header's Language: %s", notLanguage(in.Lang)))
	case r.lang == "" && header != "":
		if ColumnLanguage(name) != "" && base(name) != base(header) {
			r.Warnings = append(r.Warnings, parse.Errorf(in.Place(), "is read as %s, which its header's Language says, and not as %s: correct the header, or use `lang: $file`", header, name))
		}
		return header
	case isLanguage(name):
		return name
	default:
		r.Errors = append(r.Errors, parse.Errorf(in.Place(), "the file's name gives its language, but %s: rename it, or give the header a Language", notLanguage(fspath.Stem(in.File))))
	}
	return ""
}

// SameEntry reports whether two tables are read by one entry of the project file.
func (j *Joined) SameEntry(other *Joined) bool { return j.join == other.join }

// FileFor returns the path of a new file beside the table's that the project would read for another language, or "".
func (j *Joined) FileFor(p *Project, lang string) string {
	isPO := j.Input.Format == source.PO
	if j.join.lang != langFromFile && (j.join.lang != "" || !isPO) || !isLanguage(lang) {
		return ""
	}
	name := lang
	if isPO && !strings.Contains(fspath.Stem(j.Input.File), "-") { // as gettext names them
		name = strings.ReplaceAll(lang, "-", "_")
	}
	var paths []string
	if own := Relative(p.Dir(), j.Input.File); j.Input.File != "" {
		// The language may stand anywhere, as in locale/de/items.po and items.de.po.
		word := regexp.MustCompile(`(?i)^(.*[/._-]|)` + strings.NewReplacer("-", "[-_]", "_", "[-_]").Replace(j.Lang) + `([/.].*)$`)
		if m := word.FindStringSubmatch(own); m != nil {
			paths = append(paths, resolve(p.Dir(), m[1]+name+m[2]))
		}
		paths = append(paths, filepath.Join(filepath.Dir(j.Input.File), name+filepath.Ext(j.Input.File)))
	}
	for _, pat := range j.join.patterns {
		paths = append(paths, resolve(p.Dir(), strings.Replace(strings.ReplaceAll(pat.text, "**/", ""), "*", name, 1)))
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return fspath.Exists(path) || !p.wouldRead(&j.join.table, path) || j.Options.IsPO(path) != isPO || strings.ContainsAny(Relative(p.Dir(), path), "*?[")
	})
	return cmp.Or(paths...)
}

// In returns the table as it would be in another file and language, with no rows.
func (j *Joined) In(path, lang string) *Joined {
	out, in := *j, *j.Input
	in.File = path
	out.Input, out.Lang, out.Rows, out.Columns = &in, lang, nil, slices.Clone(j.Columns)
	for i := range out.Columns {
		out.Columns[i].Lang = lang
	}
	return &out
}

// wouldRead reports whether one of a table's wildcards takes a file.
func (p *Project) wouldRead(t *table, path string) bool {
	return slices.ContainsFunc(t.patterns, func(pat pattern) bool { return len(pat.parts) > 0 && pat.matches(p.Dir(), path) }) && p.takes(t, path)
}
