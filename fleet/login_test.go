package fleet

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/itemreg/itemreg/internal/testkit/natstest"
)

// hides fails if a secret is in the log, the status or one of the errors.
func (w *world) hides(errs []error, secrets ...string) {
	w.t.Helper()
	text := fmt.Sprint(errs, w.log.String(), w.live())
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			w.t.Fatalf("%q was shown: %s", secret, text)
		}
	}
}

// refusedLogin waits until a login has failed for a reason, and returns the error of a publish.
func (w *world) refusedLogin(f *Fleet, reason string) error {
	w.t.Helper()
	eventually(w.t, func() error {
		if err := f.offline(); err == nil || !strings.Contains(err.Error(), reason) {
			return fmt.Errorf("the login gives %v, want %q", err, reason)
		}
		return nil
	})
	_, err := f.Publish(briefly(w.t), "live", shop(w.t, 9), nil)
	fails(w.t, err, "cannot connect to NATS")
	return errors.Join(err, w.server("refused").startOn(briefly(w.t), w, f))
}

func TestToken(t *testing.T) {
	t.Parallel()
	const secret, wrong = "correct-horse", "wrong-battery"
	w := newWorld(t, 1, func(o *server.Options) { o.Authorization = secret })
	inURL := func(token string) string { return strings.Replace(w.URL(), "//", "//"+token+"@", 1) }
	w.publisher = w.connect(inURL(secret))
	w.publish(1)
	g := w.server("game")
	ok(t, g.start(t.Context(), w, nats.Token(secret)))
	w.Stop(0)
	ok(t, w.Restart(0))
	eventually(t, func() error { return w.publisher.conn.Flush() })
	w.converge([]*gameServer{g}, 2, w.publish(2).Number, 0)
	w.hides([]error{
		w.refusedLogin(w.connect(inURL(wrong)), "uthorization"),
		w.refusedLogin(w.connect(w.URL(), nats.Token(wrong)), "uthorization"),
	}, secret, wrong)
}

func TestCredentialsFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	good, foreign, rotated := filepath.Join(dir, "good.creds"), filepath.Join(dir, "foreign.creds"), filepath.Join(dir, "rotated.creds")
	trust, err1 := natstest.Operator(good)
	_, err2 := natstest.Operator(foreign)
	ok(t, errors.Join(err1, err2))
	w := newWorld(t, 1, trust)
	w.publisher = w.connect(w.URL(), nats.UserCredentials(good))
	w.publish(1)
	g := w.server("game")
	ok(t, g.start(t.Context(), w, nats.UserCredentials(good)))
	w.converge([]*gameServer{g}, 2, w.publish(2).Number, 0)

	// A file that is put right is read again, without a restart.
	goodText, err1 := os.ReadFile(good)
	foreignText, err2 := os.ReadFile(foreign)
	ok(t, errors.Join(err1, err2, os.WriteFile(rotated, foreignText, 0o600)))
	late := w.connect(w.URL(), nats.UserCredentials(rotated))
	said := []error{w.refusedLogin(late, "uthorization")}
	ok(t, os.WriteFile(rotated, goodText, 0o600))
	eventually(t, late.offline)

	// A secret store often hands over the content where a path is wanted.
	pasted := string(goodText)
	for _, option := range []nats.Option{nats.UserCredentials(pasted), nats.ClientCert(pasted, pasted), nats.RootCAs(pasted)} {
		_, err := Connect(w.URL(), &Options{NATS: []nats.Option{option}})
		fails(t, err, "cannot connect to NATS")
		said = append(said, err)
	}
	var secrets []string
	for line := range strings.Lines(pasted + string(foreignText)) {
		if strings.HasPrefix(line, "SU") || strings.HasPrefix(line, "ey") {
			secrets = append(secrets, strings.TrimSpace(line))
		}
	}
	equal(t, len(secrets), 4)
	w.hides(said, secrets...)
}
