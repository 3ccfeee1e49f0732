package fleet

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
)

// A BreakError refuses to move a channel without Force, because saved games
// could break.
type BreakError struct {
	// Breaks has each live name that would no longer resolve and that no
	// migration retired, each numeric id that would change, and the like.
	Breaks []Break
}

// A Break is one way in which a save would go wrong. Its fields are those of
// the Break of package migrate, which a server need not link.
type Break struct {
	Kind    string `json:"kind"` // as there, or "unreadable" if the live release is
	Item    string `json:"item,omitempty"`
	Message string `json:"message"`
}

// String returns the break as one line.
func (b Break) String() string { return gate.Break{Item: b.Item, Message: b.Message}.String() }

// Error shows the first ten breaks.
func (e *BreakError) Error() string {
	const shown = 10
	var lines []string
	for _, b := range e.Breaks[:min(shown, len(e.Breaks))] {
		lines = append(lines, b.String())
	}
	text := "saved games could break: " + strings.Join(lines, "; ")
	if more := len(e.Breaks) - shown; more > 0 {
		text += fmt.Sprintf("; and %d more", more)
	}
	return text
}

// checkNames fails unless next resolves all the names of the live release.
func (f *Fleet) checkNames(ctx context.Context, b *buckets, live Release, next, whole *itemreg.Snapshot) error {
	old, _, err := f.fetch(ctx, b, live)
	if errors.Is(err, errDamaged) || errors.Is(err, itemreg.ErrTooNew) {
		why := fmt.Sprintf("the live names cannot be checked, because release %d is unreadable: %v", live.Number, err)
		return &BreakError{[]Break{{Kind: "unreadable", Message: why}}}
	} else if err != nil {
		return fmt.Errorf("release %d: %w", live.Number, err)
	}
	var breaks []Break
	for _, b := range gate.CheckTarget(old, next, whole) {
		breaks = append(breaks, Break{string(b.Kind), b.Item, b.Message})
	}
	if len(breaks) > 0 {
		return &BreakError{breaks}
	}
	return nil
}
