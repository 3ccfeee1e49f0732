package cli

import (
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/release/clients"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/pack"
)

func init() { register(groupUpkeep, checkCommand) }

func checkCommand(a *app) *cobra.Command {
	var against, salvage string
	var waive []string
	var strict bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Verify the registry, and that it breaks no earlier release",
		Long: `Verify every page, checksum and item of the registry, its schema and references, and its sidecar.

With --against it is also the release gate. It fails if a name or hash of the old
release no longer resolves and was not retired, if an old name leads elsewhere with
no migration, or if a declared numeric id has changed or belongs to another item. It also
fails if more has changed than the release_rules of the registry's project allow.

It warns of each change that code generated from the old release would misread or refuse,
such as a renamed field or a new enum value. With --clients that fails too.

With --target it also checks that the target can be made, and --against compares that.

For a damaged file it says which items are lost, and --salvage copies out the rest.`,
		Example: "  itemreg check\n  itemreg check --against releases/1.4.db\n  itemreg check --against 1.4-client.pack --target client --clients\n  itemreg check --salvage rescued.db",
		Args:    argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if against == "" && cmd.Flags().Changed("against") {
				return usagef("--against is empty: give the path of the release that shipped")
			} else if against == "" && waive != nil {
				return usagef("--waive needs --against, since release rules compare two releases")
			} else if against == "" && strict {
				return usagef("--clients needs --against, with the release that the clients were generated from")
			}
			r, err := a.readChosen()
			if err == nil {
				err = r.Check()
			}
			if len(a.patches) == 0 && (errors.Is(err, itemreg.ErrDamaged) || errors.Is(err, itemreg.ErrNotRegistry)) {
				return a.reportDamage(err, salvage)
			} else if r == nil {
				return err
			} else if err != nil {
				return checkFailure(err)
			}
			if salvage != "" {
				a.warnf("Nothing needs salvaging, so %s was not written.", salvage)
			}
			part, err := a.targetOf(r)
			if err != nil {
				return err
			}
			s := part.Snapshot()
			if against != "" {
				return a.checkAgainst(against, s, r.Snapshot(), waive, strict)
			}
			return a.result(map[string]any{"ok": true, "items": s.Len(), "revision": s.Revision()},
				"%s is sound: %s at revision %d.", a.subject(), numeral.Count(s.Len(), "item"), s.Revision())
		},
	}
	cmd.Flags().StringVar(&against, "against", "", "the release that shipped, `OLD`: a registry, a stripped copy or a pack")
	cmd.Flags().StringVar(&salvage, "salvage", "", "if the file is damaged, copy what is sound to a new file of its kind at `OUT`")
	addWaive(cmd, &waive)
	addClients(cmd, &strict)
	return a.withLayerCheck(a.withTarget(cmd))
}

// reportDamage always fails, since the file that was checked is still damaged.
func (a *app) reportDamage(cause error, out string) error {
	d, err := pack.Salvage(a.db(), out)
	switch isPack, unknown := !errors.Is(err, pack.ErrNotPack), errors.Is(cause, itemreg.ErrNotRegistry); {
	case isPack && unknown:
		cause = fmt.Errorf("%s: %w (it is a pack that has lost its header)", a.db(), itemreg.ErrDamaged)
	case unknown:
		return cause
	case !isPack:
		d, err = itemreg.Salvage(a.db(), out)
	}
	if errors.Is(err, itemreg.ErrDamaged) {
		return problems([]fault{{Message: cause.Error()}}, "too little is left to tell its items or to save any")
	} else if err != nil {
		return errors.Join(cause, err)
	}
	faults := []fault{{Message: cause.Error()}}
	for _, name := range d.Items {
		faults = append(faults, fault{name, fmt.Sprintf("the item %q is lost", name)})
	}
	if unnamed := d.Lost - len(d.Items); unnamed > 0 {
		faults = append(faults, fault{Message: fmt.Sprintf("lost beyond naming: %s; 'itemreg diff' against a backup shows which", numeral.Count(unnamed, "item"))})
	}
	for _, part := range d.Parts {
		faults = append(faults, fault{Message: "lost: its " + part})
	}
	if d.Stale {
		faults = append(faults, fault{Message: fmt.Sprintf("a commit after revision %d may be lost", d.Revision)})
	}
	sound := fmt.Sprintf("%s of %s", numeral.Grouped(d.Sound), numeral.Count(d.Sound+d.Lost, "item"))
	if d.Revision > 0 { // a pack has none
		sound += fmt.Sprintf(" at revision %d", d.Revision)
	}
	if out == "" {
		return problemsWith(faults, "--salvage OUT would save "+sound, map[string]any{"damage": d})
	}
	return problemsWith(faults, "saved "+sound+" to "+out, map[string]any{"damage": d, "path": out})
}

func (a *app) checkAgainst(path string, s, whole *itemreg.Snapshot, waive []string, strict bool) error {
	waive, waivedFindings, err := clients.SplitWaivers(waive)
	if err != nil {
		return usageError{err}
	}
	r, err := a.read(path)
	if err != nil {
		return err
	}
	old, uncut, err := a.shipped(r.Snapshot(), path, whole)
	if err != nil {
		return err
	}
	if whole.Note(gate.RulesNote) == "" && r.Snapshot().Note(gate.RulesNote) != "" {
		a.warnf("warning: the old release has release rules, but %s has none, so none are applied", a.db())
	}
	passed, violations, err := a.applyReleaseRules(old, s, whole, waive)
	if err != nil {
		return err
	}
	breaks := breaksWith(old, s, whole)
	var reported []gate.Break
	for _, b := range breaks {
		reported = append(reported, gate.Break{Kind: gate.BreakKind(b.Kind), Item: b.Item})
	}
	found := clients.Check(old, s, clients.Options{Reported: reported, Waive: waivedFindings, Warn: a.warnOfWaiver, Whole: uncut})
	if strict && lacksTarget(found) {
		return usagef("%s was made for a target, and %s is not that target, so it does not show what its clients will get: add --target with its name, or give that target's pack as --db", path, a.subject())
	}
	report := a.reportClients(found, strict, path)
	if len(breaks)+len(violations)+len(report.failed) > 0 {
		what := a.subject() + " breaks with " + path
		byLayer, unexplained := a.lossesToLayers(whole), false
		for i, b := range breaks {
			if message := byLayer(b.Kind, b.Item); message != "" {
				breaks[i].Message, breaks[i].Suggestion = message, ""
			} else if b.Kind == string(gate.Lost) {
				unexplained = true
			}
		}
		if unexplained && len(a.patches) > 0 {
			what += fmt.Sprintf("; 'itemreg migrate suggest %s NEW' drafts the migration, where NEW is the pack that the patch leads to", path)
		} else if unexplained {
			what += fmt.Sprintf("; 'itemreg migrate suggest %s %s' drafts the migration", path, a.db())
		}
		var all []fmt.Stringer
		for _, b := range breaks {
			all = append(all, b)
		}
		for _, f := range report.failed {
			all = append(all, f)
		}
		failure := refusal(all, a.located(violations, whole), what+report.advice())
		failure.json["clients"] = report.all
		return failure
	}
	if strict && waivedFindings == nil {
		passed += " Code generated from that release reads it."
	}
	return a.result(map[string]any{"ok": true, "items": s.Len(), "revision": s.Revision(), "against": path, "clients": report.all},
		"%s is sound, and accounts for the %s of %s.%s", a.subject(), numeral.Count(old.Len(), "item"), path, passed)
}

// lossesToLayers returns a function that gives a better message for a break if a layer of the chosen
// registry has caused it, since no migration would help then, and otherwise "". s may be nil.
func (a *app) lossesToLayers(s *itemreg.Snapshot) func(kind, item string) string {
	absences := sync.OnceValue(func() func(string) string {
		if origin, built := project.Built(s, a.db()); built {
			return origin.Absences()
		}
		return func(string) string { return "" }
	})
	return func(kind, item string) string {
		if s == nil || kind != string(gate.Lost) || absences()(item) == "" {
			return ""
		}
		return "no longer resolves, and saved games may hold it: " + absences()(item) + ". If that is meant, publish with --force"
	}
}

// A fault is a problem that has no place in a file.
type fault struct {
	Item    string `json:"item,omitempty"`
	Message string `json:"message"`
}

func (f fault) String() string { return f.Message }

func checkFailure(err error) error {
	const what = "the check failed"
	if invalid := (*itemreg.InvalidError)(nil); errors.As(err, &invalid) {
		return problems(invalid.Problems, what)
	}
	causes := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		causes = joined.Unwrap()
	}
	var faults []fault
	for _, cause := range causes {
		faults = append(faults, fault{Message: cause.Error()})
	}
	return problems(faults, what)
}
