// Package account says who runs the process.
package account

import (
	"cmp"
	"fmt"
	"os"
)

// Name returns the user's login name, or else their number, as in a container.
// It reads the environment because os/user would make a server link the C library.
func Name() string {
	return cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), os.Getenv("LOGNAME"), fmt.Sprint("uid ", os.Getuid()))
}
