package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/fleet"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/release/clients"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/rules"
)

const (
	forceUsage = "go ahead although live names would no longer resolve, or a release rule is broken"
	keepUsage  = "keep the channel's last `N` releases"
)

// givenKeep returns 0 unless --keep was given, since only then is a channel
// pruned that has the release already.
func givenKeep(cmd *cobra.Command, keep int) int {
	if !cmd.Flags().Changed("keep") {
		return 0
	}
	return keep
}

func fleetPublishCommand(a *app, n *fleetFlags) *cobra.Command {
	opts := fleet.PublishOptions{Rules: rules.New()}
	cmd := &cobra.Command{
		Use:   "publish CHANNEL",
		Short: "Check the registry, upload it and move a channel to it",
		Long: `Check the registry, upload a release copy of it, and move the channel to that release.
A release in which live names no longer resolve needs --force. So does one that changes
more than the release_rules of the registry's project allow, unless those are waived.`,
		Example: `  itemreg fleet publish canary -m "cheaper potions" && itemreg fleet status canary --wait 1m
  itemreg fleet publish live --keep 3`,
		Args: argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Keep = givenKeep(cmd, opts.Keep)
			return n.use(a.logger(), func(ctx context.Context, f *fleet.Fleet) error {
				whole, err := a.readChosen()
				if err != nil {
					return err
				}
				r, err := a.targetOf(whole)
				if err != nil {
					return err
				} else if r != whole {
					opts.Whole = whole
				}
				release, err := f.Publish(ctx, args[0], r, &opts)
				return a.printMove(args[0], release, whole.Snapshot(), err)
			})
		},
	}
	cmd.Flags().BoolVar(&opts.Force, "force", false, forceUsage)
	addWaive(cmd, &opts.Waive)
	addClients(cmd, &opts.Clients)
	cmd.Flags().BoolVar(&opts.NoNames, "no-names", false, "leave the sidecar out, so that servers know only hashes")
	cmd.Flags().StringVarP(&opts.Message, "message", "m", "", "a `TEXT` for the status to show")
	cmd.Flags().IntVar(&opts.Keep, "keep", 10, keepUsage)
	cmd.Flags().IntVar(&opts.Replicas, "replicas", 0, "at the first publish, keep `N` copies of the buckets (default 3 in a cluster, else 1)")
	cmd.Flags().Int64Var(&opts.MaxBytes, "max-bytes", 0, "limit new buckets to `N` bytes together, or raise their limit to that (default no limit, unless the account requires one)")
	return a.withTarget(cmd)
}

func fleetPromoteCommand(a *app, n *fleetFlags) *cobra.Command {
	opts := fleet.PromoteOptions{Rules: rules.New()}
	cmd := &cobra.Command{
		Use:   "promote FROM TO",
		Short: "Put one channel's release on another, byte for byte",
		Long: `Copy the current release of the channel FROM to the channel TO, and move that to it. No
registry is read, so TO gets the very bytes that were tried on FROM. If names that are live
on TO would no longer resolve, or the step from its release breaks the release rules that FROM
was published with, that needs --force.`,
		Example: `  itemreg fleet status canary --wait 1m && itemreg fleet promote canary live`,
		Args:    argCount(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Keep = givenKeep(cmd, opts.Keep)
			return n.use(a.logger(), func(ctx context.Context, f *fleet.Fleet) error {
				release, err := f.Promote(ctx, args[0], args[1], &opts)
				return a.printMove(args[1], release, nil, err)
			})
		},
	}
	cmd.Flags().BoolVar(&opts.Force, "force", false, forceUsage)
	cmd.Flags().StringVarP(&opts.Message, "message", "m", "", "a `TEXT` for the status to show (default that of the release)")
	addWaive(cmd, &opts.Waive)
	addClients(cmd, &opts.Clients)
	cmd.Flags().IntVar(&opts.Keep, "keep", 10, keepUsage)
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
				err = a.printMove(args[0], release, nil, err)
				if refused, ok := errors.AsType[*problemsError](err); ok {
					refused.summary += ". To keep the names that players may hold by now, publish the old values as a new release instead"
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&opts.Force, "force", false, "go ahead although live names would no longer resolve")
	cmd.Flags().IntVar(&opts.To, "to", 0, "the `NUMBER` of the release, as the status shows it")
	return cmd
}

// printMove reports a move. from is the registry that was published, or nil.
func (a *app) printMove(channel string, r fleet.Release, from *itemreg.Snapshot, err error) error {
	if broken := (*fleet.BreakError)(nil); errors.As(err, &broken) {
		why := "saved games could break"
		if len(broken.Breaks) == 0 {
			why = "the release goes against its rules"
		} else if broken.Breaks[0].Kind == string(clients.NoTarget) {
			why = "the channel's readers would get what their target leaves out, which takes --waive " + clients.WaivePrefix + string(clients.NoTarget)
		} else if clients.IsKind(broken.Breaks[0].Kind) { // these come last
			why = "code generated from the live release would not read this one"
		}
		byLayer := a.lossesToLayers(from)
		for i, b := range broken.Breaks {
			broken.Breaks[i].Message = cmp.Or(byLayer(b.Kind, b.Item), b.Message)
		}
		var violations []gate.Violation
		for _, v := range broken.Violations {
			violations = append(violations, gate.Violation(v))
		}
		return refusal(broken.Breaks, a.located(violations, from), why+", so the channel was not moved; --force moves it anyway")
	} else if err != nil {
		return err
	}
	return a.result(r, "%s is at release %d: revision %d, %s.", channel, r.Number, r.Revision, numeral.Count(r.Items, "item"))
}
