package itemreg

import (
	"errors"
	"fmt"
	"strings"

	"github.com/itemreg/itemreg/internal/suggest"
	"github.com/itemreg/itemreg/store"
)

// The kinds of failure that a program may want to tell apart with [errors.Is].
// A missing file matches [io/fs.ErrNotExist].
var (
	ErrNotFound = errors.New("no such item")
	// ErrNameTaken means that a name is an item, a redirect or retired already.
	ErrNameTaken = errors.New("the name is taken")
	// ErrRefused means that a view or [Options.Validate] rejected the data.
	ErrRefused  = errors.New("the data was refused")
	ErrReadOnly = errors.New("the registry is read-only")
	ErrClosed   = errors.New("the registry is closed")

	ErrDamaged     = store.ErrDamaged
	ErrNotRegistry = store.ErrNotRegistry
	ErrTooNew      = store.ErrTooNew
	// ErrBusy means that another process held the file past [Options.Timeout].
	ErrBusy = store.ErrBusy
)

// A CollisionError refuses a name because a different one has the same hash.
type CollisionError struct {
	Name, Other string
	Hash        StringHash
}

func (e *CollisionError) Error() string {
	return fmt.Sprintf("%q and %q have the same hash, %s: change one of the names", e.Name, e.Other, e.Hash.Hex())
}

// A Problem is one way in which an item breaks the schema or a link.
type Problem struct {
	// Item names the item or template that says the faulty value, which for an
	// inherited value is the parent.
	Item string `json:"item"`
	// Path leads to the field. It is "$kind" or "$parent" for those, and empty
	// for the item as a whole.
	Path       string `json:"path,omitempty"`
	Message    string `json:"message"`
	Suggestion string `json:"suggestion,omitempty"` // the nearest valid value
}

func (p Problem) String() string {
	where := ""
	if p.Path != "" {
		where = ", " + strings.TrimPrefix(p.Path, "$")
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
