package propose

import (
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/strhash"
)

// meansNothing reports whether text is what people write where a reference has no item, such as none, -1 or zzz.
func meansNothing(text string) bool {
	text = strings.ToLower(text)
	return slices.Contains([]string{"none", "null", "nil", "nothing", "empty", "n/a", "na", "tbd", "todo", "0", "-1", "-", "--", "—", "?"}, text) ||
		len(text) > 2 && !isNumber(text) && strings.Trim(text, text[:1]) == ""
}

// findPlaceholders looks among references for names that no item has, and that are no slips.
// One that stands for no item becomes a text for null, where that blanks nothing else. The others
// are known to be missing. It reports whether rows have lost values.
func (p *proposer) findPlaceholders() (changed bool) {
	outward := p.outwardPaths()
	for _, k := range p.kinds {
		t := k.table
		k.shape.each("", "", func(s *shape, path, name string) {
			_, isField := k.shape.members[path]
			dangling := p.dangling(k, name, s)
			if s.noReference = len(dangling) > 0 && outward[path]; s.noReference {
				p.notef("Left %s as text where it names things that are not among the items", parse.Quote(path))
				return
			}
			for _, text := range dangling {
				switch uses := s.distinct[text]; {
				case t.isUnreal() && text == "None":
				case meansNothing(text) && isField && t.takesNull() && !t.ownKinds && t.blank(text, path):
					p.notef("Took %s for no value in %s, since %s has it in place of an item", parse.Quote(text), p.relative(t.files[0]), parse.Quote(path))
					changed = true
				case s.ints > 0:
					s.noReference = s.noReference || meansNothing(text)
				case slices.Contains(p.missing, text):
				case meansNothing(text) || uses > 1 && !strings.HasSuffix(path, "[]") && suggest.NearestSeq(text, maps.Keys(p.kindsByName)) == "":
					p.notef("Listed %s as missing: %s has it in %s, but no item has that name", parse.Quote(text), parse.Quote(path), p.relative(t.files[0]))
					p.missing = append(p.missing, text)
				}
			}
		})
	}
	return changed
}

// outwardPaths returns the fields that, over all kinds, hold too many names of no item for those to be slips.
func (p *proposer) outwardPaths() map[string]bool {
	const mostSlips, mostPercent = 5, 1
	texts := map[string]map[string]bool{}
	for _, k := range p.kinds {
		k.shape.each("", "", func(s *shape, path, _ string) {
			if s.scalar() == "string" && texts[path] == nil {
				texts[path] = s.meaningful()
			} else if s.scalar() == "string" {
				maps.Copy(texts[path], s.meaningful())
			}
		})
	}
	outward := map[string]bool{}
	for path, values := range texts {
		unknown := share(values, func(text string) bool { return p.kindsByName[strhash.Fold(text)] == nil })
		outward[path] = 100*unknown > mostPercent && unknown*float64(len(values)) > mostSlips+0.5
	}
	return outward
}

// dangling returns the values of a reference that lead to no item, sorted. It returns none for any other field.
func (p *proposer) dangling(k *kind, field string, s *shape) []string {
	exists := func(text string) bool { return len(p.kindsByName[strhash.Fold(text)]) > 0 }
	if s.values > 0 && s.ints == s.values {
		target := p.index.numberedBy(field, s.meaningful(), k.table)
		if target == nil {
			return nil
		}
		ids, _ := target.column(target.field("id"))
		exists = func(id string) bool { return ids[id] }
	} else if s.scalar() != "string" || isYesOrNo(s) || p.reference(field, s) == "" {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.distinct)), exists)
}

// meaningful returns the distinct values but those that stand for none.
func (s *shape) meaningful() map[string]bool {
	values := map[string]bool{}
	for text := range s.distinct {
		if !meansNothing(text) {
			values[text] = true
		}
	}
	return values
}

func (t *table) isUnreal() bool { return t.opts.Dialect != "" || t.key == unrealKey }

func (t *table) takesNull() bool { return t.format.IsTable() || t.format == source.XML }

// blank makes a text stand for no value, if a field is the only one to have it.
func (t *table) blank(word, field string) bool {
	for _, row := range t.rows {
		others := shape{}
		for name, v := range row.Fields {
			if name != field {
				others.add(v, "")
			}
		}
		found := slices.Contains(row.Tags, word) || slices.Contains(slices.Collect(maps.Values(row.Labels)), word) || row.Parent == word
		others.each("", "", func(s *shape, _, _ string) {
			found = found || s.distinct[word] > 0 || isNumber(word) && s.floats+s.bools > 0
		})
		if found {
			return false
		}
	}
	for _, row := range t.rows {
		if text(row.Fields[field]) == word {
			delete(row.Fields, field)
		}
	}
	t.opts.Null = append(slices.Clip(t.opts.Null), word)
	return true
}
