package cli

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/itemreg/itemreg/internal/promise"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Name() == "completion" {
			return
		}
		if !cmd.HasSubCommands() && !strings.Contains(cmd.Example, "itemreg") || cmd.Short == "" {
			t.Errorf("%s lacks an example or a summary", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit((&app{stdout: bufio.NewWriter(io.Discard)}).root())
}

func TestCommandsAndFlagsStay(t *testing.T) {
	var offered []string
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		offered = append(offered, cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			offered = append(offered, fmt.Sprintf("%s --%s %s, default %q", cmd.CommandPath(), f.Name, f.Value.Type(), f.DefValue))
			if f.Shorthand != "" {
				offered = append(offered, fmt.Sprintf("%s -%s is --%s", cmd.CommandPath(), f.Shorthand, f.Name))
			}
		})
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit((&app{stdout: bufio.NewWriter(io.Discard)}).root())
	promise.Hold(t, "../promise/testdata/commands.txt", offered)
}
