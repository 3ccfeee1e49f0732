// Package panics turns a panic in a callback of the user's program into an error. Such a callback
// meets new data on every server at once, in a goroutine that the program cannot guard.
package panics

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Catch returns the result of fn, or an error that says where it panicked.
func Catch(fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it caused a panic: %v, at %s", cause, origin())
		}
	}()
	return fn()
}

// origin names the innermost calls of the panic under way.
func origin() string {
	const shown = 4
	var callers [32]uintptr
	var places []string
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for more := true; more && len(places) < shown; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			places = append(places, fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line))
		}
	}
	return strings.Join(places, " from ")
}
