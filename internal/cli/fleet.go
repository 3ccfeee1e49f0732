package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/fleet"
)

func init() { register(groupRelease, fleetCommand) }

// fleetFlags say how to reach NATS. Their defaults come from the environment
// only when they are used, so that the help never shows a secret.
type fleetFlags struct {
	server, name               string
	creds, nkey, ca, cert, key string
}

func fleetCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fleet",
		Short: "Keep many servers on one release, through NATS",
		Long: `Publish releases to a channel on NATS JetStream, which servers follow.

A login can stand in the URL, or in $NATS_USER and $NATS_PASSWORD, or $NATS_TOKEN.`,
		Example: `  export NATS_URL=nats://127.0.0.1:4222
  itemreg fleet publish live
  itemreg fleet status`,
	}
	n, flags := new(fleetFlags), cmd.PersistentFlags()
	flags.StringVar(&n.server, "server", "", "the NATS `URLS`, separated by commas (default $NATS_URL)")
	flags.StringVar(&n.name, "fleet", "", "the `NAME` that the buckets start with (default $ITEMREG_FLEET, else itemreg)")
	flags.StringVar(&n.creds, "creds", "", "a NATS credentials `FILE` (default $NATS_CREDS)")
	flags.StringVar(&n.nkey, "nkey", "", "a `FILE` with an NKey seed (default $NATS_NKEY)")
	flags.StringVar(&n.ca, "tlsca", "", "a `FILE` with the certificates to trust (default $NATS_CA)")
	flags.StringVar(&n.cert, "tlscert", "", "a `FILE` with the client's certificate (default $NATS_CERT)")
	flags.StringVar(&n.key, "tlskey", "", "a `FILE` with its key (default $NATS_KEY)")
	cmd.AddCommand(fleetPublishCommand(a, n), fleetPromoteCommand(a, n), fleetFollowCommand(a, n), fleetStatusCommand(a, n), fleetRollbackCommand(a, n))
	return cmd
}

func (n *fleetFlags) options() ([]nats.Option, error) {
	var options []nats.Option
	if user := os.Getenv("NATS_USER"); user != "" {
		options = append(options, nats.UserInfo(user, os.Getenv("NATS_PASSWORD")))
	}
	if token := os.Getenv("NATS_TOKEN"); token != "" {
		options = append(options, nats.Token(token))
	}
	if creds := cmp.Or(n.creds, os.Getenv("NATS_CREDS")); creds != "" {
		if err := needFile(creds, "--creds"); err != nil {
			return nil, err
		}
		// The client would send any other file to the server whole, a seed too.
		if text, err := os.ReadFile(creds); err == nil && !bytes.Contains(text, []byte("USER JWT")) {
			return nil, errors.New("--creds must name a file that holds a user JWT and its seed: for a seed alone use --nkey")
		}
		options = append(options, nats.UserCredentials(creds))
	}
	if seed := cmp.Or(n.nkey, os.Getenv("NATS_NKEY")); seed != "" {
		option, err := nats.NkeyOptionFromSeed(seed)
		if err = cmp.Or(needFile(seed, "--nkey"), err); err != nil {
			return nil, err
		}
		options = append(options, option)
	}
	if ca := cmp.Or(n.ca, os.Getenv("NATS_CA")); ca != "" {
		if err := needFile(ca, "--tlsca"); err != nil {
			return nil, err
		}
		options = append(options, nats.RootCAs(ca))
	}
	cert, key := cmp.Or(n.cert, os.Getenv("NATS_CERT")), cmp.Or(n.key, os.Getenv("NATS_KEY"))
	if (cert == "") != (key == "") {
		return nil, usagef("--tlscert and --tlskey go together")
	} else if cert != "" {
		if err := cmp.Or(needFile(cert, "--tlscert"), needFile(key, "--tlskey")); err != nil {
			return nil, err
		}
		options = append(options, nats.ClientCert(cert, key))
	}
	return options, nil
}

// needFile does not quote the path, which by mistake may be the secret itself.
func needFile(path, flag string) error {
	if _, err := os.Stat(path); err != nil {
		return errors.New(flag + " must name a file that exists")
	}
	return nil
}

// use calls fn with a connection, and a context that Ctrl-C ends.
func (n *fleetFlags) use(log *slog.Logger, fn func(context.Context, *fleet.Fleet) error) error {
	urls := cmp.Or(n.server, os.Getenv("NATS_URL"))
	if urls == "" {
		return usagef("say where NATS is, with --server or $NATS_URL, such as nats://127.0.0.1:4222")
	}
	options, err := n.options()
	if err != nil {
		return err
	}
	f, err := fleet.Connect(urls, &fleet.Options{Fleet: cmp.Or(n.name, os.Getenv("ITEMREG_FLEET")), NATS: options, Logger: log})
	if err != nil {
		return err
	}
	defer f.Close()
	ctx, stop := untilInterrupted()
	defer stop()
	return fn(ctx, f)
}
