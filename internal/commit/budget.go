package commit

import (
	"cmp"
	"fmt"
	"strconv"
	"sync"

	"github.com/itemreg/itemreg/internal/record"
)

// defaultMaxInherited is about what a machine with 4 GiB can commit.
const defaultMaxInherited = 512 << 20

// A budget limits what all items together get from parents and defaults. Each
// item stores its result, so a small file could ask for any amount of memory.
type budget struct {
	mu    sync.Mutex
	tx    *Tx
	limit int64
	grown int64 // since the base
	base  int64 // the base's total, or until exact its size, which is more
	exact bool
}

func newBudget(tx *Tx, work []job) *budget {
	b := &budget{tx: tx, limit: cmp.Or(tx.MaxInherited, defaultMaxInherited), base: tx.base.Size()}
	for _, j := range work {
		p := j.old.Parts()
		b.grown -= inheritedBytes(&p)
	}
	return b
}

func inheritedBytes(p *record.Parts) int64 {
	if p.Own == nil {
		return 0
	}
	return int64(max(0, len(p.Fields)+len(p.Tags)-len(p.Own.Fields)-len(p.Own.Tags)-len(p.Own.Statements)))
}

// spend counts a new record. A total that is past the limit already may stay or shrink.
func (b *budget) spend(p *record.Parts) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.grown += inheritedBytes(p); b.grown <= 0 || b.base+b.grown <= b.limit {
		return nil
	}
	if !b.exact {
		b.base, b.exact = 0, true
		for _, rec := range b.tx.base.Records() {
			old := rec.Parts()
			b.base += inheritedBytes(&old)
		}
		if b.base+b.grown <= b.limit {
			return nil
		}
	}
	from := "the schema's defaults"
	if p.Parent.Text != "" {
		from = strconv.Quote(p.Parent.Text)
	}
	return fmt.Errorf("the items would inherit more than the limit of %d MiB in all (%q takes %d KiB from %s): "+
		"put large shared values in an item that the others refer to, or raise the limit with --max-inherited, `max_inherited:` in a project, or Options.MaxInherited",
		b.limit>>20, p.Name, inheritedBytes(p)>>10, from)
}
