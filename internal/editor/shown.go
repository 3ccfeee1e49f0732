package editor

import (
	"cmp"
	"sync"
	"time"

	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A speller writes values as the table shows them, which is one way for each value however it was typed.
type speller struct {
	zone func() (*time.Location, error)
}

func spellerOf(s *schema.Schema) speller {
	return speller{sync.OnceValues(func() (*time.Location, error) { return value.LoadZone(cmp.Or(s.TimeZone(), "UTC")) })}
}

// shown returns a copy of v with times in the schema's zone, and enums by their declared names.
// What does not fit its type stays as it is.
func (sp speller) shown(v any, t *schema.Type) any {
	if t == nil || t.Base == schema.Any {
		return v
	}
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, elem := range v {
			list[i] = sp.shown(elem, t.Elem)
		}
		return list
	case map[string]any:
		m, narrowed := make(map[string]any, len(v)), t.For(v)
		for key, elem := range v {
			m[key] = sp.shown(elem, fieldtype.Inner(narrowed, key))
		}
		return m
	case string:
		if declared, ok := t.Choice(v); ok {
			return declared
		} else if stored, err := t.Spell(v); err == nil && t.Format == schema.DateTime {
			return sp.inZone(stored)
		} else if err == nil {
			return stored
		}
	}
	return v
}

// inZone returns what the zone's clocks show at a moment, with the offset if they show it twice.
func (sp speller) inZone(stored string) string {
	moment, err := time.Parse(time.RFC3339Nano, stored)
	zone, zoneErr := sp.zone()
	if err != nil || zoneErr != nil {
		return stored
	}
	layout := "2006-01-02 15:04:05.999999999"
	if moment = moment.In(zone); moment.Second() == 0 && moment.Nanosecond() == 0 {
		layout = "2006-01-02 15:04"
	}
	for _, text := range []string{moment.Format(layout), moment.Format(layout + "-07:00")} {
		if back, err := value.ParseDateTime(text, sp.zone); err == nil && back.Equal(moment) {
			return text
		}
	}
	return stored
}
