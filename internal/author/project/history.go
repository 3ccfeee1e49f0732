package project

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/migrate"
)

// A history is what the migration files say about names.
type history struct {
	migrations []migrate.Migration
	current    map[string]string // by folded old name
	leftOff    []string          // see [Checkout.leftOff]
	faulty     bool              // so no old name is known
}

func (c *Checkout) readHistory() {
	at := source.Place{File: c.Project.MigrationsDir()}
	list, err := c.files.migrations, c.files.migrationsErr
	if err == nil && len(list) == 0 {
		return
	}
	var redirects map[string]string
	if err == nil {
		redirects, err = migrate.Redirects(c.hasher, list)
	}
	if _, hasHeader := c.Hasher(); hasHeader && err == nil {
		err = errors.New("an export among the sources has a header, which would give old names and a data version too: " +
			"move its schema to the project file, and remove the header")
	}
	if err != nil {
		c.Errors, c.unread, c.history.faulty = append(c.Errors, parse.AsProblems(err, at)...), true, true
		return
	}
	c.history = history{migrations: list, current: make(map[string]string, len(redirects))}
	for old, now := range redirects {
		c.history.current[c.names.fold(old)] = now
	}
}

// declare gives the transaction, which holds the sources' items, their old names and data version.
func (c *Checkout) declare(tx *itemreg.Tx) error {
	if len(c.history.migrations) == 0 {
		return nil
	}
	absent := c.history.leftOff
	var err error
	for _, name := range absent { // their old names need something to lead to
		err = cmp.Or(err, tx.Put(itemreg.Definition{Name: name}))
	}
	err = cmp.Or(err, migrate.Declare(tx, c.history.migrations))
	for _, name := range absent {
		err = cmp.Or(err, tx.Delete(name))
	}
	if c.unread {
		return nil // the item that it misses may be in a file that could not be read
	}
	if taken, ok := errors.AsType[*gate.TakenError](err); ok {
		if r := c.Find(taken.Name); r != nil {
			step := parse.AsProblems(err, source.Place{})[0]
			return source.Problems{parse.Errorf(step.Place, "%s; the item is at %s, and if it is a new one, give it another name", step.Message, r.Place())}
		}
	}
	return err
}

// explain goes over what a build has found fault with. A reference may hold an old name, so it is not judged while the
// migrations are faulty. One to an item that has gone most often follows from a key that was typed over.
func (h history) explain(err error) error {
	found, ok := errors.AsType[source.Problems](err)
	if !ok {
		return err
	}
	var told source.Problems
	for _, p := range found {
		isGone := strings.Contains(p.Message, commit.WouldBeRemoved)
		if h.faulty && p.Item != "" && (isGone || source.IsDangling(p)) {
			continue
		} else if isGone {
			p.Message += "; if only its key has changed, run 'itemreg rename OLD NEW'"
		}
		told = append(told, p)
	}
	return told
}

// leftOff returns the renamed items that only the layers which are off have.
func (c *Checkout) leftOff() (names []string) {
	if len(c.Project.on) == len(c.Project.Layers) {
		return nil
	}
	for _, now := range c.history.current {
		if now != "" && c.Find(now) == nil {
			names = append(names, now)
		}
	}
	if slices.Sort(names); names == nil {
		return nil
	}
	offered, complete := c.offered()
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return complete && !offered[c.names.fold(name)] })
}

// forgetHistory removes the redirects, retired names and migration records,
// which only the checkout may give. The items that it deletes to that end are
// marked, so that they come back with their records.
func forgetHistory(tx *itemreg.Tx, changed *buckets) error {
	errs := []error{tx.SetMigrations(nil)}
	for it := range tx.Base().All() {
		if len(it.Redirects()) > 0 {
			changed.mark(it.Hash())
			errs = append(errs, tx.Delete(it.Name()))
		}
	}
	for _, name := range tx.Base().Retired() {
		errs = append(errs, tx.Free(name))
	}
	return errors.Join(errs...)
}

// Redirects reports whether the migrations lead from one name to the record with another.
func (c *Checkout) Redirects(from, to string) bool {
	now, ok := c.history.current[c.names.fold(from)]
	return ok && c.names.fold(now) == c.names.fold(to)
}

// DataVersion returns the number of the last migration, or 0.
func (c *Checkout) DataVersion() int {
	if list := c.files.migrations; len(list) > 0 {
		return list[len(list)-1].Version
	}
	return 0
}
