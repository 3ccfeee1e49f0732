package writeback

import (
	"cmp"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/migrate"
)

// Adopt writes the migration for a rename that the sources of a built registry
// have made already, and builds them. It returns the registry as it was before,
// or nil if it did nothing because that is not the case.
func Adopt(reg *itemreg.Registry, db string, opts Options, from, to string) (before *itemreg.Snapshot, err error) {
	origin, built := project.Built(reg.Snapshot(), db)
	it, known := reg.Lookup(from)
	if _, taken := reg.Lookup(to); !built || !known || taken {
		return nil, nil
	}
	opts.Cache = cmp.Or(opts.Cache, new(project.Cache))
	err = retry(func() error {
		s, err := openSession(reg, db, origin, opts)
		if err != nil {
			return err
		}
		// A layer's record that changed the item under its old name now seems to add one.
		if old := s.checkout.Find(it.Name()); old != nil && (old.Layer() == "" || firstOf(old).Layer() == origin.LayerOf(it) || old.Replaced() != nil) || s.checkout.Find(to) == nil {
			return nil
		}
		var draft migrate.Draft
		if !s.checkout.Redirects(it.Name(), to) {
			draft.Renames = []migrate.Rename{{From: it.Name(), To: s.checkout.Find(to).Name}}
		}
		m, err := s.newMigration(draft)
		if err != nil {
			return err
		}
		next, described := s.checkout.With(nil, m.list()), project.BuildOptions{Hold: true, Placeholders: true, Message: "rename " + from + " " + to}
		return s.build(next, s.filesOf(nil, m), m, described, func(base, got *itemreg.Snapshot) error {
			if before = base; opts.Result != nil {
				opts.Result(got)
			}
			return nil
		})
	})
	return before, err
}
