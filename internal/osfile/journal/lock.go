package journal

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"
)

// ErrBusy means that another process would not let go of the project's files.
var ErrBusy = errors.New("another itemreg is reading or changing the sources")

// lockTimeout outlasts the reading of a large project, but not a process that is suspended.
const lockTimeout = time.Minute

// lock makes no file, so that a checkout can be read-only. Where there are no locks it goes on without.
func lock(project string, exclusive bool) (unlock func(), err error) {
	for deadline := time.Now().Add(lockTimeout); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if unlock, busy := tryLock(project, exclusive); !busy {
			return unlock, nil
		}
	}
	return nil, fmt.Errorf("%w in %s: let it finish or stop it, and try again", ErrBusy, filepath.Dir(project))
}
