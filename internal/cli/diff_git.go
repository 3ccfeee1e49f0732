package cli

import (
	"context"
	"errors"

	"github.com/itemreg/itemreg/internal/author/revision"
	"github.com/itemreg/itemreg/internal/release/review"
)

// compareRevisions is diff --git. args may name the project.
func (d *differ) compareRevisions(args []string) error {
	if d.flagged {
		return usagef("--git builds a project, whose file says how to read its tables: leave out flags such as --key")
	} else if len(args) > 0 && d.project != "" {
		return usagef("the project is given twice, as %s and with --project: keep one", args[0])
	} else if len(args) > 0 {
		d.project = args[0]
	}
	opts := revision.Options{MaxInherited: d.maxInherited()}
	if !d.layers[0].given {
		d.layers[0] = d.layers[1]
	}
	if d.layers[0].given {
		opts.Layers = &[2][]string{d.layers[0].names, d.layers[1].names}
	}
	// Ctrl-C waits for the temporary files to be removed. A second one does not.
	ctx, stop := untilInterrupted()
	context.AfterFunc(ctx, stop)
	report, err := revision.Compare(ctx, d.project, d.git, opts)
	interrupted := ctx.Err() != nil
	stop()
	if interrupted {
		return errors.New("interrupted; nothing was compared")
	} else if list, ok := errors.AsType[revision.Problems](err); ok {
		if d.format == "markdown" {
			lines := make([]string, len(list))
			for i, p := range list {
				lines[i] = p.String()
			}
			d.printf("%s", review.Failure(lines))
		}
		return problems(list, "nothing was compared")
	} else if err != nil {
		return err
	}
	report.From, report.To = d.title(0, report.From), d.title(1, report.To)
	return d.print(report, report.From+" and "+report.To)
}
