// Package cli holds the commands of itemreg. A command parses its arguments,
// calls the other packages and prints; it has no rules of its own.
//
// Each command is a file that registers a constructor. It uses RunE, has an
// Example, opens the registry through open.go, and prints through output.go.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/itemreg/itemreg/internal/diag/suggest"
)

// The groups of commands in the help, in order.
const (
	groupData    = "Data in and out:"
	groupItems   = "Items:"
	groupRelease = "Releases:"
	groupUpkeep  = "Upkeep:"
	groupHashes  = "Hashes:"
)

type registration struct {
	group string
	build func(*app) *cobra.Command
}

// commands is filled before main starts, and not changed after.
var commands []registration

func register(group string, build func(*app) *cobra.Command) {
	commands = append(commands, registration{group, build})
}

// An app is one run of the program.
type app struct {
	stdin  io.Reader
	stdout *bufio.Writer // flushed at the end; a command that runs on flushes it itself
	stderr io.Writer
	onJSON func(v any) // if not nil, is told each value that --json prints; a test records their keys

	dbFlag          string
	patches         []string
	target          string
	json            bool
	maxInheritedMiB uint32
}

// version is set by the release build; otherwise the module's version is used.
var version string

// Main runs one command and returns the exit status: 0 done; 1 not found,
// refused or check failed; 2 wrong usage.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: bufio.NewWriterSize(stdout, 64<<10), stderr: stderr}
	return a.run(args)
}

func (a *app) run(args []string) int {
	root := a.root()
	root.SetArgs(append([]string{}, args...))
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(refuseRepeatedFlags(cmd, args), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), a.checkPatchFlag(cmd))
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteC()
	if err != nil {
		a.printError(err)
	}
	if flushErr := a.stdout.Flush(); flushErr != nil && err == nil {
		err = flushErr
		a.printError(err)
	}
	if err == nil {
		return 0
	}
	if !started || errors.As(err, new(usageError)) {
		a.warnf("Run '%s --help' for usage.", cmd.CommandPath())
		return 2
	}
	return 1
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "itemreg",
		Short: "An item registry for games",
		Long:  "itemreg turns a game's item tables into a registry that servers read by string hash.",
		Example: `  itemreg demo
  itemreg import items.csv
  itemreg get iron_sword`,
		Version:       cmp.Or(version, moduleVersion()),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().StringVar(&a.dbFlag, "db", "", "the registry's `PATH` (default $ITEMREG_DB, else items.db)")
	root.PersistentFlags().StringArrayVar(&a.patches, "patch", nil, "read the pack of --db with this patch `FILE`; can be repeated, oldest first")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON value")
	root.PersistentFlags().Uint32Var(&a.maxInheritedMiB, "max-inherited", 0, "the `MiB` that all items together may inherit (default 512), or gain by migrations (256)")
	for _, group := range []string{groupData, groupItems, groupRelease, groupUpkeep, groupHashes} {
		root.AddGroup(&cobra.Group{ID: group, Title: group})
	}
	for _, c := range commands {
		cmd := c.build(a)
		cmd.GroupID = c.group
		root.AddCommand(cmd)
	}
	root.InitDefaultCompletionCmd()
	refuseUnknownCommands(root)
	return root
}

func moduleVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// refuseUnknownCommands makes a misspelt subcommand an error at every level.
// Left alone, cobra would print the help and succeed.
func refuseUnknownCommands(cmd *cobra.Command) {
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
		refuseUnknownCommands(sub)
	}
	if len(names) == 0 || cmd.Runnable() {
		return
	}
	cmd.Args = cobra.ArbitraryArgs
	cmd.FParseErrWhitelist.UnknownFlags = true // they belong to the command that was meant
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return usagef("%s has no command %q%s", cmd.CommandPath(), args[0], suggest.Hint(suggest.Nearest(args[0], names)))
		}
		if cmd.HasParent() {
			return usagef("%s needs one of the commands %q", cmd.CommandPath(), names)
		}
		return cmd.Help()
	}
}

// refuseRepeatedFlags returns an error if the program's args give different values
// to a flag that holds one. Left alone, the last would win. It does for --db, so
// that a call can overrule the registry that an alias or a script names.
func refuseRepeatedFlags(cmd *cobra.Command, args []string) (repeated error) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.AddFlagSet(cmd.Flags())
	given := map[string]string{}
	// This sets no flag, and cobra has judged the syntax.
	_ = flags.ParseAll(args, func(f *pflag.Flag, text string) error {
		_, isList := f.Value.(pflag.SliceValue)
		if earlier, ok := given[f.Name]; ok && earlier != text && !isList && f.Name != "db" {
			repeated = usagef("--%s takes one value, and was given different ones: keep one", f.Name)
		}
		given[f.Name] = text
		return repeated
	})
	return repeated
}

// A usageError makes the exit status 2.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// argCount requires from least to most arguments; a negative most is no limit.
func argCount(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least {
			return usagef("too few arguments: the form is %s", cmd.UseLine())
		}
		if most >= 0 && len(args) > most {
			return usagef("unexpected argument %q: the form is %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

// untilInterrupted is the context of a command that runs on until Ctrl-C.
func untilInterrupted() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
}
