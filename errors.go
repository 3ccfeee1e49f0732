package itemreg

import (
	"errors"
	"fmt"
	"strings"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/diag/suggest"
)

// The kinds of failure that a program may want to tell apart with [errors.Is].
// A missing file matches [io/fs.ErrNotExist].
var (
	// ErrNotFound means that no item has the name.
	ErrNotFound = commit.ErrNotFound
	// ErrNameTaken means that a name is an item, a redirect or retired already.
	ErrNameTaken = commit.ErrNameTaken
	// ErrRefused means that a view or [Options.Validate] rejected the data.
	ErrRefused = errors.New("the data was refused")
	// ErrReadOnly refuses a change to a release copy, or under [Options.ReadOnly].
	ErrReadOnly = errors.New("the registry is read-only")
	// ErrClosed refuses all but reads after [Registry.Close].
	ErrClosed = errors.New("the registry is closed")
	// ErrNested refuses a call that would have to wait for the commit or reload that it is
	// made from, such as [Registry.Update] inside Update or [Options.Validate].
	ErrNested = errors.New("this cannot be called from inside a commit or a reload of the same registry")

	// ErrDamaged means that the file was cut short or changed: see [Salvage].
	ErrDamaged = boltfile.ErrDamaged
	// ErrNotRegistry means that the file is something else.
	ErrNotRegistry = boltfile.ErrNotRegistry
	// ErrTooNew means that the file needs a later release of itemreg.
	ErrTooNew = boltfile.ErrTooNew
	// ErrBusy means that another process held the file past [Options.Timeout].
	ErrBusy = boltfile.ErrBusy

	// ErrNoHistory means that the file does not have a revision. It keeps the
	// last 1,000 commits, or fewer if what they replaced passes 64 MiB. Release
	// copies and registries in memory keep none.
	ErrNoHistory = boltfile.ErrNoHistory
	// ErrConflict means that a later commit or a migration stands in the way of
	// [Registry.Revert].
	ErrConflict = commit.ErrConflict
)

// A CollisionError refuses a name because a different one has the same hash.
type CollisionError struct {
	Name, Other string
	Hash        StringHash
}

func (e *CollisionError) Error() string { return (*commit.CollisionError)(e).Error() }

// A Problem is one way in which an item breaks the schema or a link.
type Problem struct {
	// Item names the item or template that says the faulty value, which for an
	// inherited value is the parent.
	Item string `json:"item"`
	// Path leads to the field. It is "$kind" or "$parent" for those, such as
	// "$multiply.price" for a relative change, and empty for the item as a whole.
	Path       string `json:"path,omitempty"`
	Message    string `json:"message"`
	Suggestion string `json:"suggestion,omitempty"` // the nearest valid value
	Layer      string `json:"layer,omitempty"`      // the layer that says the faulty value, if one does
}

func (p Problem) String() string {
	where := ""
	if p.Path != "" {
		where = ", " + strings.TrimPrefix(p.Path, "$")
	}
	if p.Layer != "" {
		where += " in the layer " + p.Layer
	}
	return fmt.Sprintf("item %q%s: %s%s", p.Item, where, p.Message, suggest.Hint(p.Suggestion))
}

// An InvalidError refuses a commit, and lists all its problems by item and path.
type InvalidError struct{ Problems []Problem }

// Error shows the first ten problems, one to a line.
func (e *InvalidError) Error() string {
	const shown = 10
	var lines []string
	for _, p := range e.Problems[:min(shown, len(e.Problems))] {
		lines = append(lines, p.String())
	}
	if len(e.Problems) > shown {
		lines = append(lines, fmt.Sprintf("and %d more problems", len(e.Problems)-shown))
	}
	return strings.Join(lines, "\n")
}
