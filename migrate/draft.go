package migrate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A Draft is a migration that is still to be written to a file.
type Draft struct {
	Renames   []Rename  `json:"renames"`
	Undecided []Removal `json:"undecided"`
	Retired   []string  `json:"retired,omitempty"` // with no replacement
}

// A Rename is a likely new name, with the reasons to think so.
type Rename struct {
	From     string   `json:"from"`
	To       string   `json:"to"`
	Evidence []string `json:"evidence,omitempty"`
}

// A Removal is a name that is gone, with no clear successor.
type Removal struct {
	Name       string   `json:"name"`
	Candidates []Rename `json:"candidates"` // best first
}

// YAML returns the text of the migration file, with the evidence in comments.
func (d *Draft) YAML() string {
	if len(d.Renames)+len(d.Undecided)+len(d.Retired) == 0 {
		return "steps: []\n"
	}
	var b strings.Builder
	b.WriteString("steps:\n")
	for _, r := range d.Renames {
		fmt.Fprintf(&b, "  - rename: %s\n    to: %s%s\n", quote(r.From), quote(r.To), r.comment())
	}
	for _, name := range d.Retired {
		fmt.Fprintf(&b, "  - retire: %s\n", quote(name))
	}
	if len(d.Undecided) > 0 {
		b.WriteString("  # Replace each of these with a rename, a merge or a retire.\n")
	}
	for _, u := range d.Undecided {
		fmt.Fprintf(&b, "  - undecided: %s\n", quote(u.Name))
		if len(u.Candidates) > 0 {
			b.WriteString("    candidates:\n")
		}
		for _, c := range u.Candidates {
			fmt.Fprintf(&b, "      - %s%s\n", quote(c.To), c.comment())
		}
	}
	return b.String()
}

func (r Rename) comment() string {
	if len(r.Evidence) == 0 {
		return ""
	}
	return "  # " + strings.Join(strings.Fields(strings.Join(r.Evidence, "; ")), " ")
}

var (
	plainName  = regexp.MustCompile(`^[\pL_][\pL\pN_.-]*$`)
	notForFile = regexp.MustCompile(`[^a-z0-9]+`)
)

func quote(name string) string {
	if plainName.MatchString(name) && parse.YAMLKind(name) == parse.String {
		return name
	}
	return strconv.Quote(name)
}

// maxTitle keeps file names well within every system's limit.
const maxTitle = 60

// Save writes the draft into a folder of migrations, which it creates if need
// be, and returns the file's path. Its number is above those of the folder and
// above version, the registry's data version. Its name is made from title.
func (d *Draft) Save(dir, title string, version int) (string, error) {
	list, err := Load(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if len(list) > 0 {
		version = max(version, list[len(list)-1].Version)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	title = notForFile.ReplaceAllString(strings.ToLower("_"+title), "_")
	file := filepath.Join(dir, fmt.Sprintf("%04d%s.yaml", version+1, strings.TrimRight(title[:min(len(title), maxTitle)], "_")))
	return file, atomicfile.WriteBytes(file, []byte(d.YAML()))
}
