package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
)

func init() { register(groupUpkeep, checkCommand) }

func checkCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "check",
		Short:   "Verify the registry",
		Long:    "Verify every page, checksum and item of the registry, its schema and references, and its sidecar.",
		Example: "  itemreg check",
		Args:    argCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			r, err := a.read(a.db())
			if err != nil {
				return err
			}
			if err := r.Check(); err != nil {
				return checkFailure(err)
			}
			s := r.Snapshot()
			return a.result(map[string]any{"ok": true, "items": s.Len(), "revision": s.Revision()},
				"%s is sound: %s at revision %d.", a.db(), count(s.Len(), "item"), s.Revision())
		},
	}
}

// A fault is a problem that has only its message.
type fault struct {
	Message string `json:"message"`
}

func (f fault) String() string { return f.Message }

func checkFailure(err error) error {
	const what = "the check failed"
	if invalid := (*itemreg.InvalidError)(nil); errors.As(err, &invalid) {
		return problems(invalid.Problems, what)
	}
	causes := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		causes = joined.Unwrap()
	}
	var faults []fault
	for _, cause := range causes {
		faults = append(faults, fault{cause.Error()})
	}
	return problems(faults, what)
}
