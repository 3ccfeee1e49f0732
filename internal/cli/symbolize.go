package cli

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/sidecar"
	"github.com/itemreg/itemreg/strhash"
)

func init() { register(groupHashes, symbolizeCommand) }

type loggedHash struct {
	File  string       `json:"file"`
	Line  int          `json:"line"`
	Hash  strhash.Hash `json:"hash"`
	Names []string     `json:"names"`
}

func symbolizeCommand(a *app) *cobra.Command {
	var lists []string
	var flags hasherFlags
	cmd := &cobra.Command{
		Use:   "symbolize [LOG...]",
		Short: "Put names beside the hashes in a log",
		Long: `Copy logs, or standard input, and write the name in brackets after each known hash: in hex
with or without 0x, or in decimal, signed or not. Nothing else changes, and each line is
passed on as it arrives. With --json, list the hashes that were found instead.

The names are those of the registry, or of the files given with --names: sidecars, other
registries, or lists with one name a line. A list that has hashes shows its own algorithm. One
without is hashed with xxh3, or as the registry is if --db is given too. With --algo or
--case-sensitive, all names are hashed that way.`,
		Example: `  tail -f server.log | itemreg symbolize
  itemreg symbolize --names release.db.names crash.log
  itemreg symbolize --names packets.txt --algo fnv1a crash.log`,
		RunE: func(_ *cobra.Command, logs []string) error {
			if len(logs) == 0 {
				logs = []string{"-"}
			}
			if slices.Contains(logs, "-") && slices.Contains(lists, "-") {
				return usagef("the names and the log can't both come from standard input: give one as a file")
			}
			symbols, err := a.loadSymbols(lists, flags)
			if err != nil {
				return err
			}
			return a.symbolize(symbols, logs)
		},
	}
	cmd.Flags().StringArrayVar(&lists, "names", nil, "take names from this `FILE` (may be repeated)")
	flags.add(cmd)
	return cmd
}

func (a *app) loadSymbols(paths []string, flags hasherFlags) (*sidecar.Symbolizer, error) {
	fallback, err := flags.hasher()
	if err != nil {
		return nil, err
	}
	var lists []*nameList
	if len(paths) == 0 || a.dbFlag != "" {
		s, err := a.snapshot()
		if err != nil {
			return nil, err
		}
		if !flags.given() {
			fallback = s.Hasher()
		}
		if l, err := registryNames(a.db(), s); err == nil {
			lists = append(lists, l)
		} else if len(paths) == 0 {
			return nil, fmt.Errorf("%w, or give a list with --names", err)
		}
	}
	for _, path := range paths {
		l, err := a.readNameList(path)
		if err != nil {
			return nil, err
		}
		lists = append(lists, l)
	}
	var symbols sidecar.Symbolizer
	for _, l := range lists {
		h := fallback
		switch {
		case flags.given():
			l.Numbered = false
		case l.known:
			h = l.hasher
		case l.Numbered:
			return nil, fmt.Errorf("no algorithm gives the numbers in %s: to use its names anyway, choose one with --algo", l.path)
		}
		entries, unused := l.Hashed(h)
		a.warnOfLines(l.path, unused)
		for _, e := range entries {
			symbols.Add(e.Hash, value.Printable(e.Name))
		}
	}
	return &symbols, nil
}

func (a *app) symbolize(symbols *sidecar.Symbolizer, logs []string) error {
	matches := []loggedHash{}
	for _, path := range logs {
		log, err := a.openInput(path)
		if err != nil {
			return err
		}
		if a.json {
			err = symbols.Copy(io.Discard, log, func(m sidecar.Match) {
				matches = append(matches, loggedHash{path, m.Line, m.Hash, m.Names})
			})
		} else {
			err = symbols.Copy(unbuffered{a.stdout}, log, nil)
		}
		if _ = log.Close(); err != nil {
			return err
		}
	}
	if a.json {
		return a.printJSON(matches)
	}
	return nil
}

// unbuffered flushes after every write.
type unbuffered struct{ w *bufio.Writer }

func (u unbuffered) Write(p []byte) (int, error) {
	n, _ := u.w.Write(p) // Flush returns the error
	return n, u.w.Flush()
}
