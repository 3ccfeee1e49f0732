package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
)

// writeCommandInputs writes, for a project of n items, a migration that renames
// one in a hundred and changes every price, and n/2 saves of ten items each.
func writeCommandInputs(dir string, n int) error {
	migration := []byte("steps:\n")
	for i := 0; i < n; i += 100 {
		migration = fmt.Appendf(migration, "  - {rename: gear_%07d, to: tool_%07d}\n", i, i)
	}
	migration = append(migration, "  - {convert: price, expr: price * 10}\n"...)
	var saves []byte
	rng := rand.New(rand.NewPCG(3, 4))
	for player := range n / 2 {
		saves = fmt.Appendf(saves, `{"player": %d, "version": 0, "bag": [`, player)
		for range 10 {
			saves = fmt.Appendf(saves, `{"item": "gear_%07d", "count": %d},`, rng.IntN(n), 1+rng.IntN(99))
		}
		saves = append(saves[:len(saves)-1], "]}\n"...)
	}
	return errors.Join(
		os.MkdirAll(filepath.Join(dir, "moves"), 0o700),
		os.WriteFile(filepath.Join(dir, "moves", "0001_tools.yaml"), migration, 0o600),
		os.WriteFile(filepath.Join(dir, "saves.jsonl"), saves, 0o600),
	)
}

// importNextRelease makes next.db from the export. One item in a hundred has a
// new name and nothing leads to it from the old one, so suggest has work to do.
func (s site) importNextRelease() error {
	export, err := os.ReadFile(filepath.Join(s.dir, "all.json"))
	if err != nil {
		return err
	}
	export = regexp.MustCompile(`gear_(\d{5}00)`).ReplaceAll(export, []byte("tool_$1"))
	if err := os.WriteFile(filepath.Join(s.dir, "next.json"), export, 0o600); err != nil {
		return err
	}
	_, err = s.run("import next.json --db next.db")
	return err
}
