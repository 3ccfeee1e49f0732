package value

import (
	"testing"
	"time"
)

// Each time has one stored spelling, and what Go can read too means the same to both.
func FuzzTimes(f *testing.F) {
	for _, text := range []string{"2026-12-26T18:30:00.5+08:00", "2026年3月8日 2:30 AM", "20261101T013000", "0001-01-01", "-1h30.5m", "P1W2DT3H", "1:30:00.25", "2 d 3min"} {
		f.Add(text)
	}
	zone, err := LoadZone("-03:30")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if at, err := ParseDateTime(text, func() (*time.Location, error) { return zone, nil }); err == nil {
			if again, err := ParseDateTime(FormatDateTime(at), nil); err != nil || !again.Equal(at) {
				t.Errorf("%v reads back as %v, %v", at, again, err)
			}
			if want, err := time.Parse(time.RFC3339Nano, text); err == nil && !want.Equal(at) {
				t.Errorf("got %v, want %v", at, want)
			}
		}
		if day, err := ParseDate(text); err == nil {
			if again, err := time.Parse(time.DateOnly, day.Format(time.DateOnly)); err != nil || !again.Equal(day) {
				t.Errorf("%v reads back as %v, %v", day, again, err)
			}
		}
		if length, err := ParseDuration(text); err == nil {
			stored := FormatDuration(length)
			ours, err := ParseDuration(stored)
			if gos, _ := time.ParseDuration(stored); err != nil || ours != length || gos != length {
				t.Errorf("%v is stored as %s, which gives %v, %v, and in Go %v", length, stored, ours, err, gos)
			}
			if want, err := time.ParseDuration(text); err == nil && want != length {
				t.Errorf("got %v, want %v", length, want)
			}
		}
	})
}
