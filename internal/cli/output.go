package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/value"
)

// maxProblems is how many problems are shown as text. --json has them all.
const maxProblems = 50

// printf writes to stdout. A failure shows when Main flushes.
func (a *app) printf(format string, args ...any) { _, _ = fmt.Fprintf(a.stdout, format, args...) }

// warnf writes a line to stderr.
func (a *app) warnf(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stderr, value.PrintableLines(relative(fmt.Sprintf(format, args...))))
}

// printJSON writes the command's one JSON value.
func (a *app) printJSON(v any) error { return a.printIndented(v, "  ") }

// printJSONLine writes a JSON value on one line, for a command that runs on.
func (a *app) printJSONLine(v any) error { return a.printIndented(v, "") }

func (a *app) printIndented(v any, indent string) error {
	if a.onJSON != nil {
		a.onJSON(v)
	}
	e := json.NewEncoder(a.stdout)
	e.SetEscapeHTML(false)
	e.SetIndent("", indent)
	return e.Encode(v)
}

// result prints v with --json, and otherwise the line of text.
func (a *app) result(v any, format string, args ...any) error {
	if a.json {
		return a.printJSON(v)
	}
	a.printf(format+"\n", args...)
	return nil
}

// table prints rows in aligned columns. Cells may hold users' text.
func (a *app) table(rows [][]string) {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = value.Printable(cell)
		}
		_, _ = io.WriteString(w, strings.Join(cells, "\t")+"\n")
	}
	_ = w.Flush()
	for line := range strings.Lines(text.String()) {
		a.printf("%s\n", strings.TrimRight(line, " \n"))
	}
}

// onTerminal reports whether stderr is a place for progress.
func (a *app) onTerminal() bool {
	f, ok := a.stderr.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// A problemsError is a failure with many causes. They are printed one to a
// line, and with --json also as {"error", "problems"} on stdout.
type problemsError struct {
	summary string
	lines   []string
	json    map[string]any // all that --json prints but "error"
}

func (e *problemsError) Error() string { return e.summary }

// problems makes such an error. what says what did not happen because of them.
func problems[P fmt.Stringer](list []P, what string) error {
	return problemsWith(list, what, map[string]any{})
}

// problemsWith is problems with more keys for --json.
func problemsWith[P fmt.Stringer](list []P, what string, keys map[string]any) error {
	keys["problems"] = list
	return &problemsError{summary: fmt.Sprintf("%s; %s", numeral.Count(len(list), "problem"), what), lines: problemLines(list), json: keys}
}

func problemLines[P fmt.Stringer](list []P) (lines []string) {
	for _, p := range list[:min(len(list), maxProblems)] {
		lines = append(lines, p.String())
	}
	if more := len(list) - maxProblems; more > 0 {
		lines = append(lines, fmt.Sprintf("... and %s more; --json lists them all", numeral.Grouped(more)))
	}
	return lines
}

func (a *app) printError(err error) {
	var many *problemsError
	if invalid := (*itemreg.InvalidError)(nil); !errors.As(err, &many) && errors.As(err, &invalid) {
		err = problems(invalid.Problems, "nothing was changed")
	}
	if errors.As(err, &many) {
		for _, line := range many.lines {
			a.warnf("%s", line)
		}
		if a.json {
			many.json["error"] = err.Error()
			_ = a.printJSON(many.json)
		}
	}
	a.warnf("itemreg: %v", err)
}

// relative shortens the absolute paths that the library puts in its messages.
func relative(text string) string {
	if dir, err := os.Getwd(); err == nil && filepath.Dir(dir) != dir {
		return strings.ReplaceAll(text, dir+string(filepath.Separator), "")
	}
	return text
}

// logger shows the library's warnings as plain lines on stderr.
func (a *app) logger() *slog.Logger { return slog.New(warningHandler{a: a}) }

type warningHandler struct {
	a     *app
	attrs string
}

func (warningHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn
}
func (h warningHandler) WithGroup(string) slog.Handler { return h }

func (h warningHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, attr := range attrs {
		if attr.Key == "reason" || attr.Key == "error" {
			h.attrs += ": " + attr.Value.String()
		} else {
			h.attrs += " " + attr.String()
		}
	}
	return h
}

func (h warningHandler) Handle(_ context.Context, r slog.Record) error {
	r.Attrs(func(attr slog.Attr) bool {
		h = h.WithAttrs([]slog.Attr{attr}).(warningHandler)
		return true
	})
	h.a.warnf("warning: %s%s", r.Message, h.attrs)
	return nil
}
