//go:build !unix

package cli

import (
	"io"
	"os"

	"golang.org/x/term"
)

// inForeground reports whether in is a terminal.
func inForeground(in io.Reader) bool {
	f, ok := in.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
