package project

import (
	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/strhash"
)

// A history is what the migration files say about names.
type history struct{}

func (c *Checkout) readHistory() {}

func (history) current(strhash.Hasher, string) (string, bool) { return "", false }

func (history) record(*itemreg.Tx) error { return nil }
