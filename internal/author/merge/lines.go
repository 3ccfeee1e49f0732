package merge

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/itemreg/itemreg/internal/git"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// mergeLines merges a file that is no table, for the reason given, as git would have.
func mergeLines(texts [3]string, encode func(string) ([]byte, error), opts *Options, reason error) (*Result, error) {
	text, count, err := gitMerge(texts, base)
	if err != nil {
		return nil, reason
	}
	why := parse.AsProblems(reason, parse.Place{File: opts.File})[0]
	why.Message += "; so the file was merged by its lines"
	var conflicts []Conflict
	if count > 0 {
		c := newConflict(conflictID{what: "lines"}, [3]string{}, "both sides have changed the same lines, which stand between markers")
		c.File = opts.File
		conflicts = append(conflicts, c)
	}
	verdict, err := opts.judge(conflicts)
	if err == nil && verdict.settlesAny() {
		text, _, err = gitMerge(texts, verdict.rest)
	}
	if err != nil {
		return nil, err
	}
	result := &Result{Warnings: parse.Problems{why}, Host: Ours.String()}
	verdict.report(conflicts, result)
	result.Data, err = encode(text)
	return result, err
}

var markerLabel = regexp.MustCompile(`(?m)\r|^([<>]{7}) .*`)

// IsGitsOwn reports whether a file is exactly what git's own merge of the versions gives, with no edit since.
func IsGitsOwn(versions [3][]byte, data []byte) bool {
	text, _, err := gitMerge(asTexts(versions), base)
	return err == nil && markerLabel.ReplaceAllString(text, "$1") == markerLabel.ReplaceAllString(string(data), "$1")
}

// gitMerge merges texts by their lines, and counts the conflicts that no winner has settled.
func gitMerge(texts [3]string, winner Side) (text string, conflicts int, err error) {
	dir, err := os.MkdirTemp("", "itemreg-merge")
	if err != nil {
		return "", 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for v, text := range texts {
		if err := os.WriteFile(filepath.Join(dir, Side(v).String()), []byte(text), 0o600); err != nil {
			return "", 0, err
		}
	}
	args := []string{"merge-file"}
	if winner != base {
		args = append(args, fmt.Sprint("--", winner))
	}
	const mostConflicts = 127 // a higher status is a failure
	_, err = (&git.Repo{Top: dir}).Run(append(args, Ours.String(), base.String(), Theirs.String())...)
	if failed, ok := errors.AsType[*git.Error](err); ok && failed.Status > 0 && failed.Status <= mostConflicts {
		conflicts = failed.Status
	} else if err != nil {
		return "", 0, err
	}
	data, err := os.ReadFile(filepath.Join(dir, Ours.String()))
	return string(data), conflicts, err
}
