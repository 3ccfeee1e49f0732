package cli

import (
	"context"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/fleet"
	"github.com/itemreg/itemreg/internal/diag/numeral"
)

func fleetFollowCommand(a *app, n *fleetFlags) *cobra.Command {
	var opts fleet.FollowOptions
	var once bool
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "follow CHANNEL",
		Short: "Keep a local copy at a channel's release",
		Long: `Keep the file named by --db at the channel's current release, until interrupted, for
servers that watch that file. Events go to stderr. The file is a release copy, and a
working registry is never replaced.

This command cannot know what those servers would refuse. A Go server does better to
follow by itself, with package fleet.`,
		Example: `  itemreg fleet follow live --db /var/lib/game/items.db
  itemreg fleet follow live --db release.db --once`,
		Args: argCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			log := slog.New(slog.NewTextHandler(a.stderr, nil))
			if once {
				log = a.logger()
			}
			return n.use(log, func(ctx context.Context, f *fleet.Fleet) error {
				if once {
					var cancel context.CancelFunc
					ctx, cancel = context.WithTimeout(ctx, timeout)
					defer cancel()
				}
				follower, err := f.Follow(ctx, args[0], a.db(), &opts)
				if err != nil {
					return err
				}
				if once {
					err = follower.Sync(ctx)
				} else {
					<-ctx.Done()
				}
				_ = follower.Close() // it has written nothing that is not on disk
				if err != nil {
					return err
				}
				s := follower.Status()
				return a.result(s, "%s holds release %s: revision %d, %s.", a.db(), releaseText(s.Release), s.Revision, numeral.Count(s.Items, "item"))
			})
		},
	}
	cmd.Flags().StringVar(&opts.Name, "name", "", "this server's `NAME` in the status (default host:pid)")
	cmd.Flags().BoolVar(&once, "once", false, "fetch the current release and exit")
	cmd.Flags().DurationVar(&timeout, "timeout", time.Minute, "with --once, fail after this `DURATION`")
	return cmd
}
