package phrase

import (
	"strings"
	"testing"
)

func TestLostPlaceholders(t *testing.T) {
	const swords = "{n, plural, one {sword} other {# swords of {who}}}"
	for _, c := range []struct{ source, translation, lost string }{
		{"{0} hits {1}", "{1} wird von {0} getroffen", ""},
		{"{0} hits {1}", "{0} trifft", "{1}"},
		{"{name} and {name}", "{name}", ""},
		{"Hi {name}", "Hallo {Name}", "{name}"},
		{"Hi {name}", "Hallo ｛name｝", "{name}"},
		{"Hi {{name}}", "Hallo", "{name}"},
		{"{0:N2} gold", "{0:N0} Gold", ""},
		{"{0:N2} gold", "Gold", "{0:N2}"},
		{"{0,8} {a.b}", "", "{0,8}, {a.b}"},
		{"Hi ${x}", "Hallo {x}", "${x}"},
		{"Hi {x}", "Hallo ${x}", ""},
		{"Costs ${0}", "Kostet {0} $", ""},
		{"%s has %d", "%2$d hat %1$s", ""},
		{"%1$s has %2$d", "%s hat %d", ""},
		{"%1$s and %2$s", "%2$s und %2$s", "%1$s"},
		{"%1$s and %1$s", "%1$s", ""},
		{"%s and %s", "%s", "%s"},
		{"%s and %s", "%1$s und %1$s", "%s"},
		{"%.1f%% of %dkg", "%.2f %%", "%d"},
		{"%d%s", "%d", "%s"},
		{"Mr %s", "%sさん", ""},
		{"%s", "%%s", "%s"},
		{"%(who)s", "%(wer)s", "%(who)s"},
		{swords, "{n, plural, one {Schwert} few {x} other {# Schwerter von {who}}}", ""},
		{swords, "{n} {who}", ""},
		{swords, "{n, plural, other {who}}", "{who}"},
		{swords, "Schwerter von {who}", "{n, plural, ...}"},
		{"{when, date, short}", "heute", "{when, date, short}"},
		// Prose and scripts.
		{"50% slower, 100%sure, +5%de, 5 %de, 20%", "", ""},
		{"%damage of my%20dog, 100%% safe", "", ""},
		{"{} { bonus bStr,1; } {a b} {", "", ""},
	} {
		err := Check(c.source, c.translation)
		if (err == nil) != (c.lost == "") || err != nil && !strings.Contains(err.Error(), " "+c.lost+" of its source") {
			t.Errorf("%q as %q: got %v, want the loss of %q", c.source, c.translation, err, c.lost)
		}
	}
}

func TestPlaceholdersThatWouldTakeTheWrongValue(t *testing.T) {
	for _, c := range []struct{ source, translation, fault string }{
		{"%s has %d", "%d hat %s", "has the placeholder %d where"},
		{"%1$s has %2$d", "%d hat %s", "has the placeholder %d where"},
		{"%s has %d", "%1$d hat %2$s", "has the placeholder %1$d where"},
		{"%s", "%s und %s", "one placeholder %s more"},
		{"{0} x", "{0} {1}", "has the placeholder {1}"},
		{"%s has %d", "%2$d hat %1$s, %1$s", ""},
		{"%s and %s", "%s und %s", ""},
		{"{1} x", "{0} {1} {1}", ""},
		{"{name}", "{name} {gender}", ""},
		{"%d gold", "+5%de %d or", ""},
		{"+5%de %s", "%s +5 %", ""},
	} {
		err := Check(c.source, c.translation)
		if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%q as %q: got %v, want %q", c.source, c.translation, err, c.fault)
		}
	}
}
