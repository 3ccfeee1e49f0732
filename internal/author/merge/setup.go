package merge

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/git"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
)

// driver is the name of the diff and merge drivers in git's settings.
const driver = "itemreg"

// A Setup is what [SetUp] has done.
type Setup struct {
	Config     []string `json:"config"`     // the settings that it has written
	Attributes []string `json:"attributes"` // the lines that it has added to .gitattributes
	Kept       []string `json:"kept"`       // what was in the way, and has been left
}

// SetUp makes git run a program for the diffs of workbooks, and for the merges of those and of CSV and PO files.
// project is the repository's name for the project's file or folder, or "".
func SetUp(repo *git.Repo, program, project string) (*Setup, error) {
	s := &Setup{Config: []string{}, Attributes: []string{}, Kept: []string{}}
	program, option := ShellQuote(filepath.ToSlash(program)), ""
	if project != "" && project != "." {
		option = " " + ShellQuote("--project="+project)
	}
	literal := strings.NewReplacer("%", "%%").Replace
	for _, setting := range [][2]string{
		{"diff." + driver + ".textconv", program + " diff --textconv" + option},
		{"merge." + driver + ".name", "itemreg: tables by key and cell"},
		{"merge." + driver + ".driver", literal(program) + " merge %O %A %B --path=%P" + literal(option)},
		// Where branches have several common ancestors, git first merges those. Markers would spoil that base.
		{"merge." + driver + ".recursive", "binary"},
	} {
		if err := s.configure(repo, setting[0], setting[1]); err != nil {
			return nil, err
		}
	}
	if info, err := os.Stat(filepath.Join(repo.Top, project)); err == nil && !info.IsDir() {
		project = path.Dir(project)
	}
	return s, s.addAttributes(repo, project)
}

// ownCommand matches the commands that SetUp writes, for any program and project.
var ownCommand = regexp.MustCompile(`^\S*(?:'.*)?itemreg[^/ ]* (?:diff --textconv|merge %O %A %B(?: --path=%P)?)(?: '?--project[= ].*)?$`)

func (s *Setup) configure(repo *git.Repo, key, want string) error {
	have, err := repo.Line("config", "--local", "--get", key)
	if failed, ok := errors.AsType[*git.Error](err); err != nil && (!ok || failed.Status != 1) { // 1 says that it is not set
		return err
	}
	switch {
	case have == want:
		return nil
	case have != "" && !ownCommand.MatchString(have):
		if !strings.HasSuffix(key, ".name") {
			s.Kept = append(s.Kept, fmt.Sprintf("%s is %q: to have it set to %q, unset it and run this again", key, have, want))
		}
		return nil
	}
	s.Config = append(s.Config, key+"="+want)
	_, err = repo.Run("config", "--local", "--replace-all", key, want)
	return err
}

// addAttributes adds the lines that tables in a folder lack. A later line overrules an earlier
// one, so they go first, unless they are to overrule one that calls the files binary.
func (s *Setup) addAttributes(repo *git.Repo, dir string) error {
	var first, last []string
	for _, ext := range []string{"xlsx", "xlsm", "csv", "tsv", "po"} {
		line, overrules := "", false
		for _, attribute := range []string{"diff", "merge"} {
			if attribute == "diff" && !strings.HasPrefix(ext, "xls") {
				continue
			}
			out, err := repo.Line("check-attr", "-z", attribute, "--", path.Join(dir, "itemreg."+ext))
			if err != nil {
				return err
			}
			fields := strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
			switch have := fields[len(fields)-1]; have {
			case driver:
			case "unspecified", "set", "unset", "binary", "text":
				line, overrules = line+" "+attribute+"="+driver, overrules || have != "unspecified"
			default:
				s.Kept = append(s.Kept, fmt.Sprintf("*.%s has the attribute %s=%s, so git will not run itemreg %[2]s for those files", ext, attribute, have))
			}
		}
		if line != "" && overrules {
			last = append(last, "*."+ext+line)
		} else if line != "" {
			first = append(first, "*."+ext+line)
		}
	}
	// The marks of translations stay right when a merge keeps the lines of both sides.
	if out, err := repo.Line("check-attr", "merge", "--", path.Join(dir, "itemreg"+project.MarksExtension)); err != nil {
		return err
	} else if strings.HasSuffix(out, ": unspecified") {
		first = append(first, "*"+project.MarksExtension+" merge=union")
	}
	file := filepath.Join(repo.Top, ".gitattributes")
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	const byteOrderMark = "\uFEFF"
	old, hasMark := strings.CutPrefix(string(data), byteOrderMark)
	eol := "\n"
	if strings.Contains(old, "\r\n") {
		eol = "\r\n"
	}
	block := func(lines []string) (text string) {
		for _, line := range lines {
			if strings.Contains(eol+old+eol, eol+line+eol) {
				s.Kept = append(s.Kept, fmt.Sprintf(".gitattributes has the line %q, but a later line or another file of attributes overrules it", line))
			} else {
				s.Attributes, text = append(s.Attributes, line), text+line+eol
			}
		}
		return text
	}
	before, after := block(first), block(last)
	if before+after == "" {
		return nil
	} else if old != "" && after != "" && !strings.HasSuffix(old, "\n") {
		old += eol
	}
	if hasMark {
		before = byteOrderMark + before
	}
	return atomicfile.WriteBytes(file, []byte(before+old+after))
}

var plainWord = regexp.MustCompile(`^[\pL\pN_./:=,+@-]+$`)

// ShellQuote returns text as one word for the shell that git runs its drivers in.
func ShellQuote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
