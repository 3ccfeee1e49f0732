// Command itemreg builds, inspects, edits and ships item registries. Run
// "itemreg demo" to see it work, and "itemreg help" for its commands.
package main

import (
	"os"

	"github.com/itemreg/itemreg/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
