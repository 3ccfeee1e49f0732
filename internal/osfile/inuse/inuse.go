// Package inuse tells whether a spreadsheet program has a workbook open. Such a
// program does not notice a change to the file, and its next save would undo it.
package inuse

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
)

// Check returns an error that says how to go on if the workbook at a path is open. It does not repeat the path.
func Check(path string) error {
	for _, path := range []string{path, atomicfile.Resolve(path)} {
		dir, name := filepath.Split(path)
		for _, l := range locksOf(name) {
			if exists(dir+l.name) && (l.orOf == "" || !exists(dir+l.orOf)) {
				return fmt.Errorf("the workbook is open in %s: close it there and try again. If the program has crashed, delete %s beside the workbook", l.program, l.name)
			}
		}
	}
	if isHeld(path) {
		return errors.New("the workbook is open in another program: close it there and try again")
	}
	return nil
}

// A lock is a file that a program keeps beside one that it has open.
type lock struct {
	program, name string
	orOf          string // the other workbook that it stands for, if that exists
}

func locksOf(name string) []lock {
	// LibreOffice comes first, since it can be set to write Excel's too.
	locks := []lock{{program: "LibreOffice", name: ".~lock." + name + "#"}, {program: "Excel", name: "~$" + name}}
	// Microsoft Office may put its mark in place of the first one or two characters, where the name would get more than eight.
	const kept = 6
	letters, stem := []rune(name), []rune(strings.TrimSuffix(name, filepath.Ext(name)))
	if cut := min(len(stem)-kept, len("~$")); cut > 0 {
		locks = append(locks, lock{"Excel", "~$" + string(letters[cut:]), string(letters[cut:])})
	}
	return locks
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
