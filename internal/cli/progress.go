package cli

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/itemreg/itemreg/internal/value"
)

// A progress is one line on stderr that says how far a long job has come.
type progress struct {
	out  io.Writer // nil if there is no terminal
	from time.Time // a job that is over before this shows nothing
	step string
	bar  *progressbar.ProgressBar
}

func (a *app) progress() *progress {
	if !a.onTerminal() {
		return &progress{}
	}
	return &progress{out: a.stderr, from: time.Now().Add(300 * time.Millisecond)}
}

// show reports on a step, whose total is 0 if it is not known.
func (p *progress) show(step string, done, total int) {
	if p.out == nil || time.Now().Before(p.from) {
		return
	}
	if step != p.step {
		p.clear()
		if total == 0 {
			total = -1
		}
		p.step, p.bar = step, progressbar.NewOptions(total,
			progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription(value.Printable(step)),
			progressbar.OptionShowCount(), progressbar.OptionSetWidth(20), progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false), progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionThrottle(100*time.Millisecond))
	}
	_ = p.bar.Set(done)
}

// clear removes the line. Call it before printing anything else.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.step, p.bar = "", nil
	}
}
