package main

import (
	"flag"
	"fmt"
	"path/filepath"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
)

// tableFlags name a real table to measure with.
type tableFlags struct {
	pattern string
	options source.Options
}

func (t *tableFlags) define() {
	flag.StringVar(&t.pattern, "table", "", "use the names and labels in the files that match this pattern")
	flag.StringVar(&t.options.At, "at", "", "with -table: where the records are")
	flag.StringVar(&t.options.Key, "key", "", "with -table: the field that holds the name")
	flag.StringVar(&t.options.Label, "label", "", "with -table: the field that holds the label")
}

func (t *tableFlags) load() (defs []itemreg.Definition, err error) {
	if t.pattern == "" {
		return nil, nil
	}
	paths, _ := filepath.Glob(t.pattern)
	if len(paths) == 0 {
		return nil, fmt.Errorf("-table: no file matches %s (a relative path starts in the bench folder)", t.pattern)
	}
	var set source.Set
	set.Read(t.options, paths...)
	reg, err := itemreg.New()
	if err != nil {
		return nil, err
	}
	err = reg.Update(func(tx *itemreg.Tx) error {
		_, err := set.Apply(tx, source.ApplyOptions{})
		return err
	})
	for it := range reg.Snapshot().All() {
		defs = append(defs, it.Definition())
	}
	return defs, err
}
