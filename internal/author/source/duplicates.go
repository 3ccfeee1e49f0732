package source

import (
	"slices"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// A nameIndex finds records by name, as a registry with its hasher would.
type nameIndex struct {
	hasher strhash.Hasher
	first  map[uint64]int32
}

// slot returns the key under which a name is or would be indexed.
func (x nameIndex) slot(records []Record, name string) (key uint64, index int, found bool) {
	for key = x.hasher.Fingerprint(name); ; key++ {
		i, ok := x.first[key]
		if !ok {
			return key, 0, false
		}
		if other := records[i].Name; other == name || !x.hasher.CaseSensitive && strhash.Fold(other) == strhash.Fold(name) {
			return key, int(i), true
		}
	}
}

func (x nameIndex) find(records []Record, name string) (int, bool) {
	_, i, ok := x.slot(records, name)
	return i, ok
}

// Deduplicate leaves one record of each name. Each record that it drops becomes
// an error with both places or, if opts.OnDuplicate chooses, a warning.
func (s *Set) Deduplicate(hasher strhash.Hasher, opts ApplyOptions) { s.deduplicate(hasher, opts) }

func (s *Set) deduplicate(hasher strhash.Hasher, opts ApplyOptions) nameIndex {
	x := nameIndex{hasher, make(map[uint64]int32, len(s.Records))}
	var dropped []int
	advised := map[*Input]bool{}
	for i := range s.Records {
		rec := &s.Records[i]
		key, j, found := x.slot(s.Records, rec.Name)
		if !found {
			x.first[key] = int32(i)
			continue
		}
		first := &s.Records[j]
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
			s.Warnings, dropped, x.first[key] = append(s.Warnings, p), append(dropped, j), int32(i)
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
		return x
	}
	for _, i := range dropped {
		s.Records[i].Input = nil
	}
	s.Records = slices.DeleteFunc(s.Records, func(r Record) bool { return r.Input == nil })
	return s.deduplicate(hasher, opts)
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
