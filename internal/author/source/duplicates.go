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
		p := parse.Errorf(rec.Place(), "duplicate key %q (first at %s)", rec.Name, first.Place())
		if first.Name != rec.Name {
			p = parse.Errorf(rec.Place(), "duplicate key %q (first at %s, as %q)", rec.Name, first.Place(), first.Name)
		}
		switch opts.OnDuplicate {
		case KeepFirst:
			p.Message += ": kept the first"
			s.Warnings, dropped = append(s.Warnings, p), append(dropped, i)
		case KeepLast:
			p.Message += ": kept the last"
			s.Warnings, dropped, *slot = append(s.Warnings, p), append(dropped, j), int32(i+1)
		default:
			p.Message += ": rename or remove one"
			if in := rec.Input; !advised[in] {
				advised[in] = true
				p.Message += s.duplicateAdvice(in, in == first.Input, opts)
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

func (s *Set) duplicateAdvice(in *Input, within bool, opts ApplyOptions) string {
	advice := ", or choose with " + opts.setting("on-duplicate") + " first|last"
	if !within || !in.Guessed {
		return advice
	}
	advice += ". The key was taken from " + parse.Quote(in.Key)
	if unique := s.uniqueFields(in); len(unique) > 0 {
		return advice + "; " + opts.setting("key") + " could name a field whose values don't repeat: " + listOf(unique)
	}
	return advice + ", and every other field repeats too"
}

// uniqueFields returns the fields of which every record of an input has a value of its own.
func (s *Set) uniqueFields(in *Input) []string {
	seen := map[string]map[string]bool{}
	for _, name := range in.Fields {
		seen[name] = map[string]bool{}
	}
	for i := range s.Records {
		if s.Records[i].Input != in {
			continue
		}
		fields := s.Records[i].Fields()
		for name, values := range seen {
			switch v := fields[name].(type) {
			case string, int64, uint64:
				if text := value.JSON(v); !values[text] {
					values[text] = true
					continue
				}
			}
			delete(seen, name)
		}
		if len(seen) == 0 {
			break
		}
	}
	return slices.DeleteFunc(slices.Clone(in.Fields), func(name string) bool { return seen[name] == nil })
}
