package journal

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// ErrUnfinished means that some files have a change and others do not.
var ErrUnfinished = errors.New("a change to several files was cut short")

// A state is what has become of one file of a change.
type state int

const (
	waiting  state = iota // it is as before, and its draft is ready
	done                  // it has the change
	reverted              // it is as before, and has no draft
	passed                // it lacks the change, and has been edited
	gone                  // it is not there, and neither is its draft
	edited                // it got the change, and has been edited
)

func (e entry) state() (state, error) {
	now, err := sumOf(e.path)
	if err != nil {
		return 0, err
	}
	draft, err := sumOf(e.draftPath())
	switch {
	case now == e.New:
		return done, err
	case now == e.Old && draft == e.New:
		return waiting, err
	case now == e.Old:
		return reverted, err
	case draft != "":
		return passed, err
	case now == "":
		return gone, err
	}
	return edited, err
}

// A remnant is what a killed process has left.
type remnant struct {
	journal string
	entries []entry
	states  []state
	count   [edited + 1]int
}

func survey(project string) (r *remnant, err error) {
	r = &remnant{journal: Path(project)}
	if r.entries, err = read(r.journal); err != nil {
		return nil, err
	}
	for _, e := range r.entries {
		s, err := e.state()
		if err != nil {
			return nil, fmt.Errorf("%w, as %s says, and %w", ErrUnfinished, r.journal, err)
		}
		r.states = append(r.states, s)
		r.count[s]++
	}
	return r, nil
}

// settled reports whether all the files got the change, or none has it.
func (r *remnant) settled() bool {
	got := r.count[done] + r.count[edited]
	return got+r.count[gone] == 0 || got == len(r.entries)
}

func (r *remnant) untouched() bool { return r.count[done]+r.count[waiting] == len(r.entries) }

// Error says what is where.
func (r *remnant) Error() string {
	if r.untouched() {
		return ErrUnfinished.Error() + ": run 'itemreg build', which finishes it"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%v, and some have been edited since:\n", ErrUnfinished)
	for i, e := range r.entries {
		fmt.Fprintf(&b, "  %s %s\n", e.path, [...]string{
			waiting:  "lacks the change; its new text is in " + e.draftPath(),
			done:     "has the change",
			reverted: "lacks the change",
			passed:   "lacks the change, and was edited; its new text, without that edit, is in " + e.draftPath(),
			gone:     "is not there",
			edited:   "got the change, and was edited",
		}[r.states[i]])
	}
	fmt.Fprintf(&b, "Give the change to all of them or to none, then delete %s", r.journal)
	return b.String()
}

func (r *remnant) Unwrap() error { return ErrUnfinished }

// Hold keeps changes away from a project's files until release is called, which
// it must be also after an error. It writes nothing.
func Hold(project string) (release func(), err error) {
	if release, err = lock(project, false); err != nil {
		return func() {}, err
	}
	r, err := survey(project)
	if err == nil && !r.settled() {
		err = r
	}
	return release, err
}

// Finish completes a change that was cut short, if there is one, and returns
// the files that it wrote. One that has reached no file is dropped.
func Finish(project string) (written []string, err error) { return finish(project, func() {}) }

func finish(project string, step func()) (written []string, err error) {
	if _, err := os.Lstat(Path(project)); err != nil {
		return nil, nil // Hold looks again, under the lock
	}
	unlock, err := lock(project, true)
	if err != nil {
		return nil, err
	}
	defer unlock()
	r, err := survey(project)
	if err != nil {
		return nil, err
	}
	if !r.settled() && !r.untouched() {
		return nil, r
	}
	for i, e := range r.entries {
		if r.states[i] != waiting || r.settled() {
			continue
		}
		now, err := sumOf(e.path)
		if err == nil {
			err = e.move(now == e.Old)
		}
		if err != nil {
			return written, fmt.Errorf("%w, and cannot be finished: %w", ErrUnfinished, err)
		}
		written = append(written, e.path)
		step()
	}
	return written, discard(r.journal, r.entries, step)
}
