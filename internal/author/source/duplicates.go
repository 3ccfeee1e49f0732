package source

import (
	"math/bits"
	"slices"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// A nameIndex finds records by name, as a registry with its hasher would. It is an
// open hash table of their positions, which fills in a fifth of the time of a map.
type nameIndex struct {
	hasher strhash.Hasher
	hashes []strhash.Hash // of each record's name
	slots  []int32        // a position plus one; a power of two of them
}

// slot returns where a name with the hash h is indexed, or would be.
func (x *nameIndex) slot(records []*Record, h strhash.Hash, name string) *int32 {
	for i := uint(h); ; i++ {
		slot := &x.slots[i&uint(len(x.slots)-1)]
		if *slot == 0 {
			return slot
		}
		if x.hashes[*slot-1] != h {
			continue
		}
		if other := records[*slot-1].Name; other == name || !x.hasher.CaseSensitive && strhash.Fold(other) == strhash.Fold(name) {
			return slot
		}
	}
}

// Find returns the record with a name, or nil. The set must have been deduplicated.
func (s *Set) Find(name string) *Record {
	if i := *s.index.slot(s.Records, s.index.hasher.Sum(name), name); i > 0 {
		return s.Records[i-1]
	}
	return nil
}

// Hashes returns the hash of each record's name. The set must have been deduplicated.
func (s *Set) Hashes() []strhash.Hash { return s.index.hashes }

// Release drops the records, so that their memory can be used again.
func (s *Set) Release() { s.Records, s.index = nil, nil }

// Deduplicate leaves one record of each name. Each record that it drops becomes
// an error with both places or, if opts.OnDuplicate chooses, a warning.
func (s *Set) Deduplicate(hasher strhash.Hasher, opts ApplyOptions) {
	if s.index != nil && SameHasher(s.index.hasher, hasher) {
		return
	}
	x := &nameIndex{hasher, make([]strhash.Hash, len(s.Records)), make([]int32, 2<<bits.Len(uint(len(s.Records))))}
	usual := SameHasher(hasher, strhash.Hasher{})
	for i, rec := range s.Records {
		if x.hashes[i] = rec.hash; !usual { // reading each name would take longer than all the rest
			x.hashes[i] = hasher.Sum(rec.Name)
		}
	}
	var dropped []int
	advised := map[*Input]bool{}
	for i, rec := range s.Records {
		slot := x.slot(s.Records, x.hashes[i], rec.Name)
		if *slot == 0 {
			*slot = int32(i + 1)
			continue
		}
		j := int(*slot - 1)
		first := s.Records[j]
		p := duplicate(rec, first)
		switch opts.OnDuplicate {
		case KeepFirst:
			p.Message += ": kept the first"
			s.Warnings, dropped = append(s.Warnings, p), append(dropped, i)
		case KeepLast:
			p.Message += ": kept the last"
			s.Warnings, dropped, *slot = append(s.Warnings, p), append(dropped, j), int32(i+1)
		default:
			if in := rec.Input; in.Single {
				p.Message += ": its kind has a single item, so remove one, or start it with ## if it holds notes"
			} else if p.Message += ": rename or remove one"; !advised[in] {
				advised[in] = true
				p.Message += s.duplicateAdvice(in, in == first.Input, in.isTable() && rec.index == first.index+1, opts)
			}
			s.Errors, dropped = append(s.Errors, p), append(dropped, i)
		}
	}
	if len(dropped) == 0 {
		s.index = x
		return
	}
	for _, i := range dropped {
		s.Records[i] = nil
	}
	s.Records, s.index = slices.DeleteFunc(s.Records, func(r *Record) bool { return r == nil }), nil
	s.Deduplicate(hasher, opts)
}

func duplicate(rec, first *Record) Problem {
	at, firstAt := rec.Place(), first.Place()
	if rec.Input.KeyParts != nil {
		at = rec.PlaceOfPart("name")
	}
	where := firstAt.String()
	if firstAt.Sheet == "" && firstAt.Cell != "" { // in a transposed file all keys have one line
		where += ", cell " + firstAt.Cell
	}
	if first.Name != rec.Name {
		return parse.Errorf(at, "duplicate key %q (first at %s, as %q)", rec.Name, where, first.Name)
	}
	return parse.Errorf(at, "duplicate key %q (first at %s)", rec.Name, where)
}

// duplicateAdvice offers the cures that keep every record before the one that drops some.
func (s *Set) duplicateAdvice(in *Input, within, adjacent bool, opts ApplyOptions) string {
	drop := opts.setting("on-duplicate") + " first|last"
	if !within || in.Native || in.Key == "" {
		return ", or choose with " + drop
	}
	advice := ". The key is made of " + listOf(in.KeyParts) + "; if another field tells the records apart, add it to " + opts.setting("key-parts")
	if in.KeyParts == nil {
		advice = s.otherKeys(in, opts)
	}
	if adjacent {
		advice += ". If the row adds to a list of the one above, name that with " + opts.setting("continues")
	}
	return advice + ". " + opts.setting("keyless") + " keeps every record too, and " + drop + " drops all but one"
}

// otherKeys offers fields that would do as the key of an input whose key is one field.
func (s *Set) otherKeys(in *Input, opts ApplyOptions) string {
	values := s.keyValues(in)
	var unique, seconds []string
	for _, name := range in.Fields {
		if v := values[name]; v == nil || slices.Contains(in.KeyFields(), name) {
			continue
		} else if differ(v, nil) {
			unique = append(unique, name)
		} else if in.KeyChoices == nil && differ(v, values[""]) {
			seconds = append(seconds, name)
		}
	}
	advice, key := ". The key was taken from "+parse.Quote(in.Key)+"; ", opts.setting("key-parts")
	switch parts := slices.Concat(in.KeyFields(), seconds[:min(len(seconds), 1)]); {
	case len(unique) > 0:
		advice += opts.setting("key") + " could name a field whose values don't repeat: " + listOf(unique) + "; or " + key + " several"
	case len(seconds) > 0:
		advice += key + " could name several fields that don't repeat together: " + listOf(parts)
	default:
		advice += "if several fields tell the records apart, name them all with " + key
	}
	return advice
}

// keyValues returns the values of each field that could be in a key, as every record
// of an input has text or an integer there. Under "" it has the records' names.
func (s *Set) keyValues(in *Input) map[string][]string {
	values := map[string][]string{"": {}}
	for _, name := range in.Fields {
		values[name] = []string{}
	}
	for _, rec := range s.Records {
		if rec.Input != in {
			continue
		}
		for name := range values {
			switch _, v := rec.Field(name); v.(type) {
			case string, int64, uint64:
				values[name] = append(values[name], strhash.Fold(value.JSON(v)))
			default:
				if name != "" {
					delete(values, name)
				}
			}
		}
		values[""] = append(values[""], strhash.Fold(rec.Name))
	}
	return values
}

// differ reports whether no two values are equal or, if there are others beside them, no two pairs.
func differ(values, others []string) bool {
	seen := make(map[[2]string]bool, len(values))
	for i, v := range values {
		pair := [2]string{v}
		if others != nil {
			pair[1] = others[i]
		}
		if seen[pair] {
			return false
		}
		seen[pair] = true
	}
	return true
}
