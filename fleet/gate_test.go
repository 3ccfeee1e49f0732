package fleet

import (
	"errors"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/rules"
)

func TestPublishNeedsAnEvaluatorForReleaseRules(t *testing.T) {
	w := newWorld(t, 1, nil)
	w.publish(100)
	publish := func(price int, opts *PublishOptions) error {
		r := shop(t, price)
		ok(t, r.Update(func(tx *itemreg.Tx) error {
			return tx.SetNote(gate.RulesNote, gate.Rules{{At: "itemreg.yaml:3", Text: "new.price >= old.price / 2"}}.Encode())
		}))
		_, err := w.publisher.Publish(t.Context(), "live", r, opts)
		return err
	}
	for want, err := range map[string]error{
		"set Rules to rules.New()":   publish(90, nil),
		"Axe: price 100 → 0: breaks": publish(0, &PublishOptions{Rules: rules.New()}),
	} {
		if refusal, is := errors.AsType[*BreakError](err); !is || len(refusal.Violations) != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	ok(t, publish(90, &PublishOptions{Rules: rules.New()}))
	ok(t, publish(0, &PublishOptions{Force: true}))
}
