package cli

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/syntax/namelist"
	"github.com/itemreg/itemreg/strhash"
)

// stdinName stands for the file "-" in messages.
const stdinName = "stdin"

// hasherFlags are --algo and --case-sensitive.
type hasherFlags struct {
	algorithm     string
	caseSensitive bool
}

func (f *hasherFlags) add(cmd *cobra.Command) {
	var known []string
	for _, a := range strhash.Algorithms() {
		known = append(known, a.String())
	}
	cmd.Flags().StringVar(&f.algorithm, "algo", "", "the hash `ALGORITHM`: "+strings.Join(known, ", "))
	cmd.Flags().BoolVar(&f.caseSensitive, "case-sensitive", false, "hash names as they are, without folding their case")
	_ = cmd.RegisterFlagCompletionFunc("algo", cobra.FixedCompletions(known, cobra.ShellCompDirectiveNoFileComp))
}

func (f *hasherFlags) given() bool { return f.algorithm != "" || f.caseSensitive }

func (f *hasherFlags) hasher() (strhash.Hasher, error) {
	algorithm, err := strhash.ParseAlgorithm(f.algorithm)
	if err != nil {
		return strhash.Hasher{}, usageError{err}
	}
	return strhash.Hasher{Algorithm: algorithm, CaseSensitive: f.caseSensitive}, nil
}

// A nameList is the names of a text file or of a registry.
type nameList struct {
	*namelist.List
	path string
	// hasher gave the list's hashes, if known is set.
	hasher strhash.Hasher
	known  bool
}

// openInput opens a file, or standard input for "-".
func (a *app) openInput(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(a.stdin), nil
	}
	return os.Open(path)
}

// readNameList reads a list in any form that holds at least one name.
func (a *app) readNameList(path string) (*nameList, error) {
	const useImport = "give a list with one name a line, or import this file and give the registry"
	if slices.Contains([]string{".json", ".jsonl", ".yaml", ".yml", ".xlsx"}, strings.ToLower(filepath.Ext(path))) {
		return nil, fmt.Errorf("%s is not a list of names: %s", path, useImport)
	}
	f, err := a.openInput(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	in := bufio.NewReader(f)
	head, _ := in.Peek(64) // an error comes again with the next read
	if path == "-" {
		path = stdinName
	} else if bytes.IndexByte(head, 0) >= 0 && head[0] < 0xfe { // binary, and not UTF-16
		r, err := a.read(path)
		if err != nil {
			return nil, err
		}
		return registryNames(path, r.Snapshot())
	}
	list, err := namelist.Read(in)
	if err != nil {
		return nil, err
	}
	l := &nameList{List: list, path: path}
	l.hasher, l.known = list.Hasher()
	rows := 0
	for _, e := range list.Entries {
		// A whole row, or a last column that holds a number.
		if strings.ContainsAny(e.Name, ",;\t") || list.Numbered && strings.Trim(e.Name, "0123456789.-") == "" {
			rows++
		}
	}
	switch {
	case len(list.Entries) == 0:
		a.warnOfLines(path, list.Problems)
		return nil, fmt.Errorf("%s has no names: give a list with one name a line", path)
	case !l.known && 2*rows > len(list.Entries):
		return nil, fmt.Errorf("%s looks like a table: %s", path, useImport)
	}
	return l, nil
}

func registryNames(path string, s *itemreg.Snapshot) (*nameList, error) {
	list := &namelist.List{Numbered: true}
	for _, e := range s.Names() {
		list.Entries = append(list.Entries, namelist.Entry(e))
	}
	switch {
	case len(list.Entries) > 0:
		return &nameList{List: list, path: path, hasher: s.Hasher(), known: true}, nil
	case s.Stripped():
		return nil, fmt.Errorf("%s is a release copy without names: put its sidecar %[1]s.names beside it", path)
	}
	return nil, fmt.Errorf("%s has no items", path)
}

// warnOfLines reports the first few lines of a list that are not used.
func (a *app) warnOfLines(path string, unused []namelist.Problem) {
	const shown = 10
	for _, p := range unused[:min(len(unused), shown)] {
		a.warnf("warning: %s:%d: not used: %s", path, p.Line, p.Message)
	}
	if more := len(unused) - shown; more > 0 {
		a.warnf("warning: %s: %s not used", path, numeral.Count(more, "more line"))
	}
}
