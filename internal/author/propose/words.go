package propose

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/osfile/fspath"
)

var (
	wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	word      = regexp.MustCompile(`[\pL\pM\pN]+`)
	digits    = regexp.MustCompile(`[0-9]+`)
)

// words splits a name at separators and capitals, in lower case and without version numbers.
func words(name string) []string {
	all := word.FindAllString(strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2")), -1)
	return slices.DeleteFunc(all, func(w string) bool { return isNumber(strings.TrimPrefix(w, "v")) })
}

// padNumbers makes text sort with 1.9 before 1.13.
func padNumbers(s string) string {
	return digits.ReplaceAllStringFunc(s, func(n string) string { return strings.Repeat("0", max(20-len(n), 0)) + n })
}

func singular(w string) string {
	if stem, ok := strings.CutSuffix(w, "ies"); ok && len(stem) > 2 {
		return stem + "y"
	}
	for _, end := range []string{"sses", "xes", "ches", "shes"} {
		if strings.HasSuffix(w, end) {
			return strings.TrimSuffix(w, "es")
		}
	}
	if len(w) < 4 || strings.HasSuffix(w, "ss") || strings.HasSuffix(w, "us") {
		return w
	}
	return strings.TrimSuffix(w, "s")
}

// plural is the reverse of singular, for a word in any letter case.
func plural(w string) string {
	lower := strings.ToLower(w)
	switch {
	case singular(lower) != lower || w[len(w)-1] >= 0x80:
		return w
	case len(w) > 2 && strings.HasSuffix(w, "y") && !strings.ContainsAny(lower[len(lower)-2:], "aeiou"):
		return w[:len(w)-1] + "ies"
	case singular(lower+"es") == lower || strings.HasSuffix(lower, "s"):
		return w + "es"
	}
	return w + "s"
}

// subject returns the words for what one row of a table is: "item", "category" for item_categories.csv.
func (t *table) subject() []string {
	name := t.stem()
	if t.sheet != "" && !t.onlySheet {
		name = t.sheet
	} else if t.opts.At != "" && !t.onlySheet {
		steps := slices.DeleteFunc(strings.Split(t.opts.At, "."), func(step string) bool { return step == "lines" || step == "rows" })
		name = strings.Join(steps[max(len(steps)-1, 0):], "")
	} else if len(t.files) > 1 {
		folder, _ := filepath.Abs(filepath.Dir(t.files[0]))
		name = filepath.Base(folder)
		if common := commonStart(t.files); len(common) > 0 && !t.single {
			name = strings.Join(common, " ")
		}
	}
	parts := slices.DeleteFunc(words(name), func(w string) bool { return w == "db" || w == "dt" || w == "data" })
	if len(parts) == 0 {
		return []string{"item"}
	}
	if !t.isSettings {
		parts[len(parts)-1] = singular(parts[len(parts)-1])
	}
	return parts
}

// commonStart returns the words with which the names of all the files start.
func commonStart(files []string) []string {
	var lists [][]string
	for _, file := range files {
		lists = append(lists, words(fspath.Stem(file)))
	}
	return lists[0][:commonLength(lists)]
}

func commonLength(lists [][]string) (n int) {
	for !slices.ContainsFunc(lists, func(l []string) bool { return n >= len(l) || n >= len(lists[0]) || l[n] != lists[0][n] }) {
		n++
	}
	return n
}

// nameKinds calls each table's kind after its file or sheet, without the words that all of them start with.
func (p *proposer) nameKinds() {
	var subjects [][]string
	for _, t := range p.tables {
		subjects = append(subjects, t.subject())
	}
	common, used := 0, map[string]int{}
	if len(subjects) > 1 {
		common = commonLength(subjects)
	}
	for i, t := range p.tables {
		t.kind = cmp.Or(strings.Join(subjects[i][common:], "_"), subjects[i][len(subjects[i])-1])
		if used[t.kind]++; used[t.kind] > 1 {
			t.kind = fmt.Sprintf("%s_%d", t.kind, used[t.kind])
		}
	}
}
