package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/itemreg/itemreg"
)

func init() { register(20, "open", benchOpen) }

// writeJSON writes the items as a game with no registry would keep them: one
// compact object, with only what the struct needs.
func (c catalogue) writeJSON(path string) error {
	byName := make(map[string]item, len(c.names))
	for i, name := range c.names {
		byName[name] = c.items[i]
	}
	text, err := json.Marshal(byName)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}

func loadJSON(path string, n int) map[string]item {
	text, err := os.ReadFile(path)
	must(err)
	m := make(map[string]item, n)
	must(json.Unmarshal(text, &m))
	return m
}

// repeated makes a contender that calls load, which returns a count of items,
// often enough to be timed.
func repeated(n int, load func() int) contender {
	return func() int {
		calls := max(1, 20000/n)
		for range calls {
			if got := load(); got != n {
				must(fmt.Errorf("loaded %d items, not %d", got, n))
			}
		}
		return calls
	}
}

func openRegistry(path string) *itemreg.Registry {
	reg, err := itemreg.Open(path, nil)
	must(err)
	return reg
}

func openAndBind(path string) *itemreg.View[item] {
	v, err := itemreg.Bind[item](openRegistry(path))
	must(err)
	return v
}

func benchOpen(r *run) error {
	rows := [][]string{{"Items", "encoding/json", "Open", "Open and Bind"}}
	err := r.eachSize(func(r *run, c catalogue) error {
		n, db, text := len(c.names), r.path(fmt.Sprint(len(c.names), ".db")), r.path("items.json")
		if _, err := c.registry(db); err != nil {
			return err
		}
		if err := c.writeJSON(text); err != nil {
			return err
		}
		rounds := pick(r, 1, max(3, min(15, 2000000/n)))
		ns := race(rounds,
			repeated(n, func() int { return len(loadJSON(text, n)) }),
			repeated(n, func() int { return openRegistry(db).Snapshot().Len() }),
			repeated(n, func() int { return openAndBind(db).Len() }))
		rows = append(rows, []string{grouped(n), duration(ns[0]),
			fmt.Sprintf("%s (%s)", duration(ns[1]), times(ns[0]/ns[1])), fmt.Sprintf("%s (%s)", duration(ns[2]), times(ns[0]/ns[2]))})
		r.atLeast("Open against encoding/json, "+grouped(n)+" items", ns[0]/ns[1], 10, 25)
		r.atLeast("Open and Bind against encoding/json, "+grouped(n)+" items", ns[0]/ns[2], 4, 10)
		return nil
	})
	printTable("Loading, from the page cache", rows)
	return err
}
