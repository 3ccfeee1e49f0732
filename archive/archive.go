// Package archive saves and loads graphs of Go values in a binary form that is
// the same on every machine.
//
// A type has one method that does both jobs, so the two can't drift apart:
//
//	func (p *Player) Archive(a *archive.Archive) {
//		version := a.Version(2)
//		a.String(&p.Name)
//		archive.Pointer(a, &p.Guild)
//		if version >= 2 {
//			a.Uint32(&p.Gold)
//		}
//	}
//
// Each call writes the value when saving and sets it when loading. After an
// error every call does nothing, so the method needs no checks.
//
// An object is a value with such a method. Objects behind pointers are stored
// once each, one after another, so what was shared stays shared, and neither a
// cycle nor a long chain deepens the stack:
//
//	player ─▶ bag ◀─ guild        header │ player │ bag │ guild │ checksum
//	   └───────────────▲
//
// The price is that an object behind a pointer is still empty when [Pointer]
// returns during a load. Work that needs its content goes in [Archive.After].
//
// The data holds no field names: to add, remove or retype a field, raise the
// type's version. The checksum finds damage, not tampering.
package archive

import (
	"errors"
	"fmt"
	"strings"
)

// Errors to test for with [errors.Is].
var (
	// ErrNotArchive means that the data is not an archive.
	ErrNotArchive = errors.New("not an archive")
	// ErrDamaged means that the data was cut short or changed. The value to be
	// loaded has not been touched.
	ErrDamaged = errors.New("archive is damaged")
	// ErrTooNew means that the format, or a type, has a later version in the
	// data than this program knows.
	ErrTooNew = errors.New("archive was saved by a newer program")
	// ErrMismatch means that the data is whole but isn't what the Archive
	// methods ask for.
	ErrMismatch = errors.New("archive does not match the types loading it")
)

// Limits.
const (
	// maxVersion is the highest version that a type can have.
	maxVersion = 255
	// maxDepth is how deeply objects, slices and maps can nest by value.
	// Pointers don't count.
	maxDepth = 10_000
)

// An Archiver can save and load itself. Archive must have a pointer receiver,
// and make the same calls in the same order in both directions.
type Archiver interface {
	Archive(a *Archive)
}

// A Ptr is a pointer to T that is an [Archiver]. The compiler infers it.
type Ptr[T any] interface {
	*T
	Archiver
}

// An Archive is one save or load in progress. It is valid only during the
// Archive method to which it is passed, and on that goroutine.
type Archive struct {
	buf     []byte // saving: the output so far; loading: the input up to the checksum
	pos     int    // loading: the next byte of buf
	loading bool
	swap    bool // the data's byte order is not the machine's

	err     error
	located bool // err names the type in which it happened

	versionAt int  // where in buf the current object's version is
	versioned bool // the current object has called Version
	depth     int

	elements int             // loading: how many more the data can hold; see count
	text     strings.Builder // loading: the block that short strings share
	after    []func()

	graph
}

// Loading reports whether values are being loaded rather than saved.
func (a *Archive) Loading() bool { return a.loading }

// Err returns the first error so far.
func (a *Archive) Err() error { return a.err }

// Fail stops the save or load with err, unless it has failed already or err is nil.
func (a *Archive) Fail(err error) {
	if a.err == nil && err != nil {
		a.err = err
		a.pos = len(a.buf) // every later read comes up short
	}
}

func (a *Archive) failf(format string, args ...any) {
	if a.err == nil {
		a.Fail(fmt.Errorf(format, args...))
	}
}

func (a *Archive) mismatch(format string, args ...any) {
	if a.err == nil {
		a.failf("%w: at byte %d, %s", ErrMismatch, a.pos, fmt.Sprintf(format, args...))
	}
}

// Version declares the current version of the calling type, from 1 to
// 255, and returns the version in the data, which is current when
// saving. A type that never calls it has version 1. Loading a version later than
// current fails with [ErrTooNew].
//
// Call it first, and once.
func (a *Archive) Version(current int) int {
	switch {
	case a.err != nil:
	case current < 1 || current > maxVersion:
		a.failf("version %d is not between 1 and %d", current, maxVersion)
	case a.versioned:
		a.failf("two calls of Version: pass a nested value to archive.Object instead of calling its Archive method")
	case !a.loading:
		a.buf[a.versionAt], a.versioned = byte(current), true
	default:
		a.versioned = true
		found := int(a.buf[a.versionAt])
		if found <= current {
			return found
		}
		a.Fail(newerError(found, current))
	}
	return current
}

func newerError(found, known int) error {
	return fmt.Errorf("%w: it has version %d, and this program reads up to %d", ErrTooNew, found, known)
}

// After has fn called once the whole load has succeeded, when every pointer
// leads to a complete object. Calls come in the order they were asked for, and
// fn may call [Archive.Fail]. When saving, After does nothing.
//
// A map holds copies, so fn can't change an object that is a map's key or value,
// unless the map holds a pointer to it.
func (a *Archive) After(fn func()) {
	if a.loading {
		a.after = append(a.after, fn)
	}
}

// Object saves or loads an object in place: a field that is a struct.
func Object[T any, P Ptr[T]](a *Archive, v *T) {
	if !a.loading {
		noteInPlace[T, P](a, v, 1)
	}
	a.object(P(v))
}

func (a *Archive) object(v Archiver) {
	if !a.enter() {
		return
	}
	outerAt, outerVersioned := a.versionAt, a.versioned
	a.versioned = false
	if a.loading {
		a.versionAt = a.pos
		if b := a.take(1); b != nil && b[0] == 0 {
			a.mismatch("an object has version 0")
		}
	} else {
		a.versionAt = len(a.buf)
		a.buf = append(a.buf, 1)
	}
	if a.err == nil {
		v.Archive(a)
		// Whatever else went wrong in reading a later version, this is the cause.
		if found := a.buf[a.versionAt]; found > 1 && !a.versioned && (a.err == nil || errors.Is(a.err, ErrMismatch)) {
			a.err, a.located = nil, false
			a.Fail(newerError(int(found), 1))
		}
	}
	if a.err != nil && !a.located {
		a.err, a.located = fmt.Errorf("%T: %w", v, a.err), true
	}
	a.versionAt, a.versioned = outerAt, outerVersioned
	a.depth--
}

// enter goes one level deeper, unless that is too deep or there is an error.
func (a *Archive) enter() bool {
	if a.depth == maxDepth {
		a.Fail(errTooDeep)
	}
	if a.err != nil {
		return false
	}
	a.depth++
	return true
}

var errTooDeep = fmt.Errorf("values nest more than %d deep: hold them by pointer", maxDepth)
