package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/internal/syntax/namelist"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/strhash"
)

func init() { register(groupHashes, hashCommand) }

type hashedName struct {
	Name string       `json:"name"`
	Hash strhash.Hash `json:"hash"`
}

func hashCommand(a *app) *cobra.Command {
	var flags hasherFlags
	cmd := &cobra.Command{
		Use:   "hash NAME...",
		Short: "Print the hashes of names",
		Long: `Print each name's hash and the name, as in a sidecar. The NAME - reads one name a line
from standard input.

The algorithm is xxh3, or that of the registry if --db is given. Names that collide get a warning.`,
		Example: `  itemreg hash Iron_Sword
  itemreg hash --algo crc32 --case-sensitive - < packets.txt > packets.names`,
		Args: argCount(1, -1),
		RunE: func(_ *cobra.Command, args []string) error {
			h, err := flags.hasher()
			if err != nil {
				return err
			}
			if !flags.given() && a.dbFlag != "" {
				s, err := a.snapshot()
				if err != nil {
					return err
				}
				h = s.Hasher()
			}
			names, err := a.namesToHash(args)
			if err != nil {
				return err
			}
			return a.printHashes(h, names)
		},
	}
	flags.add(cmd)
	return cmd
}

func (a *app) namesToHash(args []string) ([]string, error) {
	var names []string
	for _, arg := range args {
		if arg != "-" {
			if err := strhash.CheckName(arg); err != nil {
				return nil, err
			}
			names = append(names, arg)
			continue
		}
		data, err := parse.ReadAll(stdinName, a.stdin)
		if err != nil {
			return nil, err
		}
		text, err := parse.Decode(stdinName, data, parse.TextOptions{})
		if err != nil {
			return nil, err
		}
		for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
			if line = strings.TrimSpace(line); line == "" {
				continue
			}
			if err := strhash.CheckName(line); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", stdinName, i+1, err)
			}
			names = append(names, line)
		}
	}
	return names, nil
}

func (a *app) printHashes(h strhash.Hasher, names []string) error {
	hashed := make([]hashedName, len(names))
	first := make(map[strhash.Hash]string, len(names))
	for i, name := range names {
		sum := h.Sum(name)
		hashed[i] = hashedName{name, sum}
		if other, ok := first[sum]; !ok {
			first[sum] = name
		} else if h.Fingerprint(other) != h.Fingerprint(name) {
			a.warnf("warning: %q and %q have the same hash, %s", other, name, namelist.Digits(h, sum))
		}
	}
	if a.json {
		return a.printJSON(hashed)
	}
	for _, n := range hashed {
		a.printf("%s %s\n", namelist.Digits(h, n.Hash), n.Name)
	}
	return nil
}
