package clients

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// values holds the first value that each item has in some field.
type values map[itemreg.StringHash]any

// A lack is an item without a field that old code counts on.
type lack struct {
	item *itemreg.Item
	at   *place
}

// A reading does with the new items of one kind what an old reader would.
type reading struct {
	*checker
	item    *itemreg.Item
	present map[*schema.Field]bool             // the old fields that some item has
	met     map[*schema.Type]bool              // the old records that some item has
	unknown map[*schema.Type]map[string]values // by old record, the fields that it lacks
	absent  map[*schema.Field][]lack
}

// read takes a value as the type old. next is its declared type, or nil, and tells a reference from text.
func (r *reading) read(v any, old, next *schema.Type, at *place) {
	if v == nil {
		return
	}
	text, isText := v.(string)
	isRef := isText && next != nil && next.Base == schema.Ref
	isText = isText && !isRef
	list, isList := v.([]any)
	entries, isMap := v.(map[string]any)
	fits := false
	switch old.Base {
	case schema.Any: // a reference comes as a number, where there was text
		fits = true
		if next != nil && next.HasRefs() {
			next.WalkRefs(v, func(ref schema.Occurrence) any { fits = false; return ref.Value })
		}
	case schema.Bool:
		_, fits = v.(bool)
	case schema.Int, schema.Uint:
		if fits = fitsInteger(old, v); at.isKey && isText {
			n, _ := value.ParseNumber(text)
			fits = fitsInteger(old, n) && !strings.ContainsAny(text, ".eE")
		}
	case schema.Float:
		fits = fitsFloat(old, v)
	case schema.String:
		fits = isText && isSpeltAs(old.Format, text)
	case schema.Enum:
		if fits = isText; fits {
			r.choice(text, old, next, at, "value")
		}
	case schema.Ref:
		if fits = isRef; fits {
			r.reference(text, old, at)
		}
	case schema.List:
		fits = isList
		r.list(list, old, next, at)
	case schema.Map:
		if fits = isMap; fits {
			r.entries(entries, old, next, at)
		}
	case schema.Record:
		fits = isMap && r.record(entries, old, next, at)
	}
	if !fits {
		r.misfit(v, old, next, at)
	}
}

func (r *reading) misfit(v any, old, next *schema.Type, at *place) {
	// C++ has one type for a hash and a uint64.
	hash := &schema.Type{Base: schema.Uint, Bits: 64}
	effect := "old code refuses %s"
	switch text, _ := v.(string); {
	case old.Base == schema.Any:
		effect = "old code gets a hash in place of each name in %s"
	case old.Base == schema.Ref && fitsInteger(hash, v):
		effect = "old code in C++ takes %s for an item's hash, and other readers refuse it"
	case old.Base == hash.Base && old.Bits == hash.Bits && next != nil && next.Base == schema.Ref:
		effect = "old code in C++ takes the hash of %s for the number, and other readers refuse it"
	case old.Format == schema.Date && isSpeltAs(schema.DateTime, text):
		effect = "old code in C++ refuses %s, which has a time of day"
	}
	r.hit(at.site(TypeChanged, ""), at.String(), r.item, "%s, so %s", retyped(old, next), fmt.Sprintf(effect, value.Describe(v)))
}

// storedDuration matches what all the readers take.
var storedDuration = regexp.MustCompile(`^-?(\d+h)?(\d+m)?(\d+(\.\d+)?s)?$`)

func isSpeltAs(format schema.Format, text string) bool {
	var err error
	switch format {
	case schema.Date, schema.DateTime:
		var moment time.Time
		if moment, err = time.Parse(time.DateOnly, text); err != nil && strings.HasSuffix(text, "Z") {
			moment, err = time.Parse(time.RFC3339, text)
		}
		// In C++ a date counts whole days.
		return err == nil && (format == schema.DateTime || moment.Equal(moment.Truncate(24*time.Hour)))
	case schema.Duration:
		_, err = time.ParseDuration(text)
		return err == nil && storedDuration.MatchString(text)
	}
	return err == nil
}

func (r *reading) choice(name string, old, next *schema.Type, at *place, noun string) {
	was := slices.Index(old.Values, name)
	switch {
	case was < 0 && (next == nil || next.Base != schema.Enum): // free text could give a finding for each item
		r.misfit(name, old, next, at)
	case was < 0:
		r.hit(at.site(NewValue, name), at.String(), r.item, newValue, noun, name)
	case old.Numbers != nil && next != nil && next.Numbers != nil:
		if i := slices.Index(next.Values, name); i >= 0 && next.Numbers[i] != old.Numbers[was] {
			r.hit(at.site(Renumbered, name), at.String(), r.item, renumbered, name, old.Numbers[was], next.Numbers[i])
		}
	}
}

func (r *reading) reference(name string, old *schema.Type, at *place) {
	if len(old.Kinds) == 0 {
		return
	}
	if to, ok := r.next.Lookup(name); ok && !r.refersTo(old, to.Kind()) {
		r.hit(at.site(RefWidened, ""), at.String(), r.item, "was %s and now leads to %q, of the kind %q, which old code cannot read there", old, to.Name(), to.Kind())
	}
}

func (r *reading) list(list []any, old, next *schema.Type, at *place) {
	if next != nil {
		next = next.Elem
	}
	for _, v := range list {
		if flag, isText := v.(string); isText && old.Format == schema.Flags {
			r.choice(flag, old.Elem, next, at, "flag")
		} else {
			r.read(v, old.Elem, next, at)
		}
	}
}

func (r *reading) entries(entries map[string]any, old, next *schema.Type, at *place) {
	var keyType *schema.Type
	if next != nil {
		next = next.For(entries)
		keyType = next.Key
	}
	inKeys := at.inKeys()
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if old.Format == schema.Text {
			r.nextLanguages.add(key, r.item)
		}
		r.read(key, old.Key, keyType, inKeys)
		r.read(entries[key], old.Elem, next.Member(key), at)
	}
}

// record reports whether the map can be taken for a record, or for a union, at all.
func (r *reading) record(entries map[string]any, old, next *schema.Type, at *place) bool {
	fields := old.Fields
	if next != nil {
		if next = next.For(entries); next.Key != nil && next.Key.Base == schema.Ref && len(entries) > 0 {
			return false
		}
	}
	if old.Tag != "" {
		tag, isText := entries[old.Tag].(string)
		if !isText {
			return false
		}
		r.choice(tag, old.Fields[0].Type, next.Member(old.Tag), at, "case")
		if old = caseOf(old, tag); old == nil {
			return true
		}
		fields, at = old.Fields[1:], at.inCase(tag)
	}
	r.met[old] = true
	for _, f := range fields {
		if v := entries[f.Name]; v != nil {
			r.present[f] = true
			r.read(v, f.Type, next.Member(f.Name), at.into(f))
		} else if f.Required || f.Default != nil && r.lostDefault(next, f, at) {
			r.absent[f] = append(r.absent[f], lack{r.item, at.into(f)})
		}
	}
	for key, v := range entries {
		if v != nil && old.Field(key) == nil {
			r.noteUnknown(old, key, v)
		}
	}
	return true
}

// lostDefault tells a field whose default has gone from one that an item clears, as it always could,
// and from one that a new kind never had.
func (r *reading) lostDefault(next *schema.Type, f *schema.Field, at *place) bool {
	if at.kind != r.item.Kind() || next == nil {
		return false
	}
	now := next.Field(f.Name)
	return now == nil || isOptional(now) && now.Formula == ""
}

func (r *reading) noteUnknown(in *schema.Type, key string, v any) {
	if r.unknown[in] == nil {
		r.unknown[in] = map[string]values{}
	}
	if r.unknown[in][key] == nil {
		r.unknown[in][key] = values{}
	}
	if seen := r.unknown[in][key]; seen[r.item.Hash()] == nil {
		seen[r.item.Hash()] = v
	}
}
