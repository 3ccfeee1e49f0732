// Package fleettest runs the scripts that need a NATS server. They stand apart
// so that the other scripts do not start a program with that server linked in.
package fleettest

import (
	"crypto/tls"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/itemreg/itemreg/internal/cli"
	"github.com/itemreg/itemreg/internal/testkit/natstest"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

func TestMain(m *testing.M) {
	testenv.WaitTogether()
	testscript.Main(m, map[string]func(){"itemreg": func() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }})
}

// TestScripts runs ../testdata/fleet/*.txtar, which have more commands:
//
//	nats [secure|creds|token]   start a server and set $NATS_URL
//	nats-backup, nats-restore   save its data, and go back to that
//	nats-skew DURATION          make its clock seem to be ahead
//	nats-limit BYTES            limit its account, and require max_bytes
//
// A secure one wants cert.pem and key.pem, and user.nk or the login release:swordfish.
// The others want the file user.creds, and the token swordfish.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "../testdata/fleet",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("USER", "tester")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Values[clusterKey{}] = new(*natstest.Cluster)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"nats": startNATS,
			"nats-backup": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check((*started(ts)).Backup(ts.MkAbs("backup")))
			},
			"nats-restore": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check((*started(ts)).Restore(ts.MkAbs("backup")))
			},
			"nats-skew":  skewNATS,
			"nats-limit": limitNATS,
		},
	})
}

type clusterKey struct{}

// started returns where a script keeps its server.
func started(ts *testscript.TestScript) **natstest.Cluster {
	return ts.Value(clusterKey{}).(**natstest.Cluster)
}

func skewNATS(ts *testscript.TestScript, _ bool, args []string) {
	skew, err := time.ParseDuration(args[0])
	ts.Check(err)
	url, err := (*started(ts)).SkewedURL(skew)
	ts.Check(err)
	ts.Setenv("NATS_URL", url)
}

func limitNATS(ts *testscript.TestScript, _ bool, args []string) {
	bytes, err := strconv.ParseInt(args[0], 10, 64)
	ts.Check(err)
	ts.Check((*started(ts)).Limit(natstest.Limits{Store: bytes, MaxBytesRequired: true}))
}

func startNATS(ts *testscript.TestScript, _ bool, args []string) {
	cluster, err := natstest.Start(ts.MkAbs("nats"), 1, func(o *server.Options) {
		switch strings.Join(args, " ") {
		case "secure":
			secure(ts, o)
		case "creds":
			trust, err := natstest.Operator(ts.MkAbs("user.creds"))
			ts.Check(err)
			trust(o)
		case "token":
			o.Authorization = "swordfish"
		}
	})
	ts.Check(err)
	ts.Defer(cluster.Close)
	*started(ts) = cluster
	ts.Setenv("NATS_URL", cluster.URL())
}

func secure(ts *testscript.TestScript, o *server.Options) {
	_, config, err := natstest.Certificate(ts.MkAbs("."))
	ts.Check(err)
	config.ClientAuth = tls.RequireAndVerifyClientCert
	o.TLSConfig, o.TLSVerify = config, true

	pair, err := nkeys.CreateUser()
	ts.Check(err)
	public, err := pair.PublicKey()
	ts.Check(err)
	seed, err := pair.Seed()
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs("user.nk"), seed, 0o600))
	o.Users, o.Nkeys = []*server.User{{Username: "release", Password: "swordfish"}}, []*server.NkeyUser{{Nkey: public}}
}
