package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/fleet"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/value"
)

func fleetStatusCommand(a *app, n *fleetFlags) *cobra.Command {
	var wait time.Duration
	cmd := &cobra.Command{
		Use:   "status [CHANNEL]",
		Short: "Show each channel's releases, and what each server serves",
		Long: `Show the releases that each channel keeps, the revision that each server serves, and any
release that it refused, with the reason.

With --wait, first ask the servers to report, and wait until each that is not silent says
that it serves the current release. That fails if one refuses it, or if the time passes with
a server behind, with one that has not answered, or with none at all.`,
		Example: `  itemreg fleet status
  itemreg fleet status canary --wait 1m`,
		Args: argCount(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if wait > 0 && len(args) == 0 {
				return usagef("--wait needs a channel")
			}
			return n.use(a.logger(), func(ctx context.Context, f *fleet.Fleet) error {
				channels, err := f.Status(ctx)
				if err != nil {
					return err
				} else if len(args) == 0 {
					return a.printChannels(channels, channels)
				}
				c, err := pickChannel(channels, args[0])
				if err == nil && wait > 0 {
					c, err = f.Await(ctx, c.Name, wait)
				}
				if c.Name == "" {
					return err
				}
				return cmp.Or(a.printChannels(c, []fleet.Channel{c}), err)
			})
		},
	}
	cmd.Flags().DurationVar(&wait, "wait", 0, "wait up to this `DURATION` for all servers, and fail unless they serve the current release")
	return cmd
}

func pickChannel(channels []fleet.Channel, name string) (fleet.Channel, error) {
	var names []string
	for _, c := range channels {
		names = append(names, c.Name)
	}
	if i := slices.Index(names, name); i >= 0 {
		return channels[i], nil
	}
	return fleet.Channel{}, fmt.Errorf("there is no channel %q%s", name, suggest.Hint(suggest.Nearest(name, names)))
}

func releaseText(number int) string {
	if number == 0 {
		return "?"
	}
	return strconv.Itoa(number)
}

// printChannels prints asJSON with --json, and otherwise the channels.
func (a *app) printChannels(asJSON any, channels []fleet.Channel) error {
	if a.json {
		return a.printJSON(asJSON)
	} else if len(channels) == 0 {
		a.printf("No channel has a release.\n")
	}
	for i, c := range channels {
		if i > 0 {
			a.printf("\n")
		}
		if c.Current == 0 {
			a.printf("%s has no release: %v.\n", value.Printable(c.Name), c.Summary())
		} else {
			a.printf("%s is at release %d: %v.\n\n", value.Printable(c.Name), c.Current, c.Summary())
			a.printReleases(c)
		}
		if len(c.Servers) > 0 {
			a.printf("\n")
			a.printServers(c)
		}
	}
	return nil
}

func (a *app) printReleases(c fleet.Channel) {
	rows := [][]string{{"  RELEASE", "REVISION", "ITEMS", "PUBLISHED", "BY", "MESSAGE"}}
	for _, r := range c.Releases {
		mark := "  "
		if r.Number == c.Current {
			mark = "* "
		}
		rows = append(rows, []string{mark + strconv.Itoa(r.Number), fmt.Sprint(r.Revision), numeral.Grouped(r.Items), r.Time.Local().Format(timeLayout), cmp.Or(r.Author, "-"), cmp.Or(r.Message, "-")})
	}
	a.table(rows)
}

func (a *app) printServers(c fleet.Channel) {
	rows := [][]string{{"  SERVER", "STATE", "RELEASE", "REVISION", "SEEN", "REFUSED"}}
	for _, s := range c.Servers {
		refused := "-"
		if s.Refused != nil {
			refused = fmt.Sprintf("release %d: %s", s.Refused.Release, s.Refused.Reason)
		}
		seen := max(0, c.Time.Sub(s.Seen)).Round(time.Second).String() + " ago"
		rows = append(rows, []string{"  " + s.Name, string(s.State), releaseText(s.Release), fmt.Sprint(s.Revision), seen, refused})
	}
	a.table(rows)
}
