// Package fleettest runs the scripts that need a NATS server. They stand apart
// so that the other scripts do not start a program with that server linked in.
package fleettest

import (
	"crypto/tls"
	"os"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/itemreg/itemreg/internal/cli"
	"github.com/itemreg/itemreg/internal/testkit/natstest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"itemreg": func() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }})
}

// TestScripts runs ../testdata/fleet/*.txtar, which have one more command:
//
//	nats [secure|creds|token]   start a server and set $NATS_URL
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
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"nats": startNATS},
	})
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
