package value

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Times are stored as text, in one spelling for each moment, day or length.

// FormatDateTime returns the stored spelling of a moment.
func FormatDateTime(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// yearFirst matches a day, and perhaps a time of day with an offset.
var yearFirst = regexp.MustCompile(`^(?i)(\d{4})(?:[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[日.]?|(\d\d)(\d\d))` +
	`(?:(?:T|,? +)(?:(\d\d?):(\d\d?)(?::(\d\d?))?|(\d\d)(\d\d)(\d\d)?)(?:[.,](\d{1,9}))? ?([AP]M)? ?(Z|UTC|GMT|(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?)?)?$`)

var zoneName = regexp.MustCompile(`^\d{4}.*:\d\d ?([AP]M )?[A-Z]{3,5}$`)

// readClock returns what a calendar and a clock show, as if in UTC, and the offset that is written after them.
func readClock(text string) (shown time.Time, offset string, err error) {
	m := yearFirst.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil && zoneName.MatchString(text) {
		return shown, "", errors.New("a zone's short name can mean several: leave it out, or write an offset such as -08:00")
	} else if m == nil {
		return shown, "", errors.New("write the year first, as in 2026-12-26 or 2026-12-26 18:30")
	}
	number := func(spellings ...string) int {
		n, _ := strconv.Atoi(strings.Join(spellings, "")) // all but one are empty
		return n
	}
	year, month, day := number(m[1]), number(m[2], m[4]), number(m[3], m[5])
	hour, minute, second := number(m[6], m[9]), number(m[7], m[10]), number(m[8], m[11])
	if half := strings.ToUpper(m[13]); half != "" && (hour < 1 || hour > 12) {
		return shown, "", fmt.Errorf("there is no hour %d %s", hour, half)
	} else if half != "" {
		hour = hour%12 + 12*strings.Count(half, "P")
	}
	shown = time.Date(year, time.Month(month), day, hour, minute, second, number((m[12] + "000000000")[:9]), time.UTC)
	switch {
	case year == 0 || month < 1 || month > 12:
		err = fmt.Errorf("the year %d has no month %d", year, month)
	case hour > 23 || minute > 59 || second > 59:
		err = errors.New("a day has no such time: it runs from 00:00:00 to 23:59:59")
	case shown.Day() != day:
		err = fmt.Errorf("%s %d has no day %d", time.Month(month), year, day)
	}
	return shown, strings.ToUpper(m[14]), err
}

// ParseDate reads a day that is written year first, and returns its start in UTC.
func ParseDate(text string) (time.Time, error) {
	day, _, err := readClock(text)
	if err == nil && !day.Equal(day.Truncate(24*time.Hour)) {
		err = errors.New("it has a time of day: leave that out, or declare the field as a datetime")
	}
	return day, err
}

// ParseDateTime reads a moment that is written year first. If it has no offset,
// it is in the zone that zone returns, or in UTC if zone is nil.
func ParseDateTime(text string, zone func() (*time.Location, error)) (time.Time, error) {
	shown, offset, err := readClock(text)
	in := time.UTC
	switch {
	case err != nil:
	case offset != "":
		in, err = LoadZone(offset)
	case zone != nil:
		in, err = zone()
	}
	if err != nil {
		return time.Time{}, err
	}
	// The clocks may change near it, so the offsets of a day before and a day after are both tried.
	var found []time.Time
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, seconds := shown.Add(near).In(in).Zone()
		t := shown.Add(-time.Duration(seconds) * time.Second).In(in)
		if _, there := t.Zone(); there == seconds && (found == nil || !found[0].Equal(t)) {
			found = append(found, t)
		}
	}
	switch {
	case len(found) == 0:
		return time.Time{}, fmt.Errorf("the clocks of %s skip that time: choose one after the change", in)
	case len(found) > 1:
		return time.Time{}, fmt.Errorf("the clocks of %s show that time twice: add %s or %s to it", in, found[0].Format("-07:00"), found[1].Format("-07:00"))
	case found[0].UTC().Year() < 1 || found[0].UTC().Year() > 9999:
		return time.Time{}, errors.New("in UTC it lies outside the years 1 to 9999")
	}
	return found[0].UTC(), nil
}

var fixedOffset = regexp.MustCompile(`^(?:UTC|GMT)?([+-])([01]\d):?([0-5]\d)?$`)

// LoadZone returns the zone with a name such as Asia/Shanghai, or an offset such as +08:00.
func LoadZone(name string) (*time.Location, error) {
	if m := fixedOffset.FindStringSubmatch(name); m != nil {
		offset, _ := time.ParseDuration(m[1] + m[2] + "h0" + m[3] + "m")
		return time.FixedZone(name, int(offset.Seconds())), nil
	} else if name == "Z" || name == "GMT" {
		return time.UTC, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local { // which would differ between machines
		return nil, fmt.Errorf("unknown time zone %q: use a name such as Asia/Shanghai or UTC, or an offset such as +08:00", name)
	}
	return zone, nil
}

// FormatDuration returns the stored spelling of a length of time, which [time.ParseDuration] reads.
func FormatDuration(d time.Duration) string {
	text, rest := "", uint64(d)
	if d < 0 {
		text, rest = "-", -rest
	}
	if hours := rest / uint64(time.Hour); hours > 0 {
		text += fmt.Sprint(hours, "h")
	}
	if minutes := rest / uint64(time.Minute) % 60; minutes > 0 {
		text += fmt.Sprint(minutes, "m")
	}
	if rest %= uint64(time.Minute); rest > 0 || d == 0 {
		text += strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%d.%09d", rest/1e9, rest%1e9), "0"), ".") + "s"
	}
	return text
}

var (
	clockLength = regexp.MustCompile(`^(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$`)
	isoLength   = regexp.MustCompile(`^P(\d+W)?(\d+D)?(?:T([\d.HMS]+))?$`)
	lengthPart  = regexp.MustCompile(`^(\d+(?:\.\d+)?|\.\d+) ?([a-zµμ]+) ?`)

	// lengthUnits gives each unit as a count of one that Go knows.
	lengthUnits = map[string]struct {
		count time.Duration
		of    string
	}{
		"w": {7 * 24, "h"}, "d": {24, "h"}, "h": {1, "h"}, "m": {1, "m"}, "min": {1, "m"}, "s": {1, "s"}, "sec": {1, "s"},
		"ms": {1, "ms"}, "us": {1, "us"}, "µs": {1, "us"}, "μs": {1, "us"}, "ns": {1, "ns"},
	}
)

// ParseDuration reads a length of time such as 90s, 1h30m, 2d, 1:30:00 or PT1H30M.
func ParseDuration(text string) (total time.Duration, err error) {
	rest, negative := strings.CutPrefix(strings.TrimSpace(text), "-")
	if m := clockLength.FindStringSubmatch(rest); m != nil {
		rest = m[1] + "h" + m[2] + "m" + m[3] + "s"
	} else if m := isoLength.FindStringSubmatch(rest); m != nil {
		rest = strings.ToLower(strings.Join(m[1:], ""))
	} else if rest == "0" {
		return 0, nil
	} else if strings.Count(rest, ":") == 1 {
		return 0, errors.New("it may be hours and minutes, or minutes and seconds: write all three, as in 1:30:00, or use units, as in 1h30m")
	}
	for first := true; first || rest != ""; first = false {
		m := lengthPart.FindStringSubmatch(rest)
		if m == nil || lengthUnits[m[2]].count == 0 {
			return 0, errors.New("give each number one of the units d, h, m, s and ms, as in 1h30m, or write 1:30:00")
		}
		unit := lengthUnits[m[2]]
		part, err := time.ParseDuration(m[1] + unit.of)
		if err != nil || part > (math.MaxInt64-total)/unit.count {
			return 0, errors.New("it is over the limit of 292 years")
		}
		total, rest = total+part*unit.count, rest[len(m[0]):]
	}
	if negative {
		total = -total
	}
	return total, nil
}
