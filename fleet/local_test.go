package fleet

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/itemreg/itemreg"
)

// holds waits until the local copy has a release's data and names.
func (g *gameServer) holds(t *testing.T, r Release) {
	t.Helper()
	eventually(t, func() error {
		s, err := load(g.path)
		if err != nil {
			return err
		}
		content, err := contentOf(s, g.path)
		if err == nil && content != r.Content {
			err = fmt.Errorf("the local copy does not hold release %d", r.Number)
		}
		return err
	})
}

func TestLocalCopyIsRepaired(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(t *testing.T, path string) error{
		"deleted":        func(_ *testing.T, path string) error { return os.Remove(path) },
		"cut":            func(_ *testing.T, path string) error { return os.Truncate(path, 3*4096) },
		"cut to a stump": func(_ *testing.T, path string) error { return os.Truncate(path, 10) },
		"emptied":        func(_ *testing.T, path string) error { return os.Truncate(path, 0) },
		"replaced":       func(t *testing.T, path string) error { return shop(t, 9).Snapshot().Strip(path) },
		"names deleted":  func(_ *testing.T, path string) error { return os.Remove(path + namesSuffix) },
		"names cut":      func(_ *testing.T, path string) error { return os.Truncate(path+namesSuffix, 5) },
		"folder gone": func(t *testing.T, path string) error {
			return os.Rename(filepath.Dir(path), filepath.Join(t.TempDir(), "gone"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, 1, nil)
			release := w.publish(1, "Bow")
			g := w.started("game")
			w.converge([]*gameServer{g}, 1, 1, 0)
			ok(t, spoil(t, g.path))
			g.holds(t, release)
			w.logged("local copy repaired")
			w.converge([]*gameServer{g}, 2, w.publish(2, "Bow").Number, 0)
		})
	}
}

func TestRepairNeedsNeitherNATSNorTheCurrentRelease(t *testing.T) {
	t.Parallel()
	for _, noNames := range []bool{false, true} {
		w := newWorld(t, 1, nil)
		r := shop(t, 1, "tin_bar", "cap")
		ok(t, r.Update(func(tx *itemreg.Tx) error { return errors.Join(tx.Rename("tin_bar", "Tin_Ingot"), tx.Retire("cap")) }))
		release, err := w.publisher.Publish(t.Context(), "live", r, &PublishOptions{NoNames: noNames})
		ok(t, err)
		g := w.started("game")
		refused, err := w.publisher.Publish(t.Context(), "live", shop(t, unlucky), &PublishOptions{Force: true})
		ok(t, err)
		w.converge([]*gameServer{g}, 1, 1, refused.Number)

		w.Stop(0)
		w.logged("out of reach")
		ok(t, os.Remove(g.path))
		g.holds(t, release)
	}
}

func TestRepairReplacesOnlyWhatItMust(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, nil)
	release := w.publish(1)
	g := w.started("game")
	ok(t, os.Chtimes(g.path, time.Now(), time.Now().Add(-time.Hour)))
	ok(t, g.Sync(t.Context()))
	equal(t, strings.Contains(w.log.String(), "local copy"), false)

	other := filepath.Join(t.TempDir(), "other")
	ok(t, os.WriteFile(other, []byte("notes"), 0o666), os.Rename(other, g.path))
	g.holds(t, release)
	notes, err := os.ReadFile(g.path + ".damaged")
	ok(t, err)
	equal(t, string(notes), "notes")

	working, err := itemreg.Open(other, &itemreg.Options{Create: true})
	ok(t, err)
	ok(t, working.Close(), os.Rename(other, g.path))
	w.logged(`msg="local copy not repaired"`)
	s, err := load(g.path)
	ok(t, err)
	equal(t, s.Stripped(), false)

	ok(t, os.Remove(g.path))
	g.holds(t, release)
	ok(t, g.Close(), os.Remove(g.path), g.Sync(t.Context()))
	_, err = os.Stat(g.path)
	equal(t, errors.Is(err, os.ErrNotExist), true)
}
