package master

import (
	"fmt"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/project"
)

type session struct{ origin *project.Origin }

func retry(try func() error) error { return try() }

func openSession(_ *itemreg.Registry, _ string, origin *project.Origin, _ Options) (*session, error) {
	return &session{origin}, nil
}

func (s *session) change(transact, func(*itemreg.Tx) error) error {
	return fmt.Errorf("%w: edit the files of %s, then run 'itemreg build'", ErrUnwritable, s.origin.Project())
}

func revert(reg *itemreg.Registry, _ string, revision uint64, fn func(*itemreg.Tx) error) error {
	return reg.Revert(revision, fn)
}
