package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/fleet"
)

const forceUsage = "go ahead although live names would no longer resolve"

func fleetPublishCommand(a *app, n *fleetFlags) *cobra.Command {
	var opts fleet.PublishOptions
	cmd := &cobra.Command{
		Use:   "publish CHANNEL",
		Short: "Check the registry, upload it and move a channel to it",
		Long: `Check the registry, upload a release copy of it, and move the channel to that release.
A release in which live names no longer resolve needs --force.`,
		Example: `  itemreg fleet publish canary -m "cheaper potions" && itemreg fleet status canary --wait 1m
  itemreg fleet publish live`,
		Args: argCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return n.use(a.logger(), func(ctx context.Context, f *fleet.Fleet) error {
				r, err := a.read(a.db())
				if err != nil {
					return err
				}
				release, err := f.Publish(ctx, args[0], r, &opts)
				return a.printMove(args[0], release, err)
			})
		},
	}
	cmd.Flags().BoolVar(&opts.Force, "force", false, forceUsage)
	cmd.Flags().BoolVar(&opts.NoNames, "no-names", false, "leave the sidecar out, so that servers know only hashes")
	cmd.Flags().StringVarP(&opts.Message, "message", "m", "", "a `TEXT` for the status to show")
	cmd.Flags().IntVar(&opts.Keep, "keep", 10, "keep the channel's last `N` releases")
	cmd.Flags().IntVar(&opts.Replicas, "replicas", 0, "at the first publish, keep `N` copies of the buckets (default 3 in a cluster, else 1)")
	return cmd
}

func fleetRollbackCommand(a *app, n *fleetFlags) *cobra.Command {
	var opts fleet.RollbackOptions
	cmd := &cobra.Command{
		Use:   "rollback CHANNEL",
		Short: "Move a channel back to an earlier release",
		Long: `Move the channel to the release that its current one took over from, or to any that it
has kept. If live names no longer resolve there, that needs --force.`,
		Example: `  itemreg fleet rollback live
  itemreg fleet rollback live --to 7`,
		Args: argCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return n.use(a.logger(), func(ctx context.Context, f *fleet.Fleet) error {
				release, err := f.Rollback(ctx, args[0], &opts)
				return a.printMove(args[0], release, err)
			})
		},
	}
	cmd.Flags().BoolVar(&opts.Force, "force", false, forceUsage)
	cmd.Flags().IntVar(&opts.To, "to", 0, "the `NUMBER` of the release, as the status shows it")
	return cmd
}

func (a *app) printMove(channel string, r fleet.Release, err error) error {
	if broken := (*fleet.BreakError)(nil); errors.As(err, &broken) {
		return problems(broken.Breaks, "saved games could break, so the channel was not moved; --force moves it anyway")
	} else if err != nil {
		return err
	}
	return a.result(r, "%s is at release %d: revision %d, %s.", channel, r.Number, r.Revision, count(r.Items, "item"))
}
