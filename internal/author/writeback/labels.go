package writeback

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// setLabel changes a label wherever it stands, and puts a new one where its like are. label may be absent.
func (j *job) setLabel(parts []source.LabelPart, lang string, label any) {
	text, keep := label.(string)
	slot := project.Slot{Lang: lang}
	found := j.changeJoined(slot, text)
	inMap := func(name string, labels map[string]any) {
		labels = maps.Collect(maps.All(labels))
		if delete(labels, lang); keep {
			labels[lang] = text
		}
		if j.set(name, labels); len(labels) == 0 {
			j.set(name, nil)
		}
	}
	for _, part := range parts {
		switch v := j.part(part.Name).(type) {
		case nil:
		case map[string]any:
			if _, has := v[lang]; has {
				found = true
				inMap(part.Name, v)
			}
		default:
			if part.Lang == lang {
				found = true
				if j.set(part.Name, nil); keep {
					j.set(part.Name, text)
				}
			}
		}
	}
	if found || !keep || j.bringTextBack(slot, text) {
		return
	}
	_, isDocument := j.text.(*entry)
	holdsMap := func(part source.LabelPart) bool {
		_, isMap := j.part(part.Name).(map[string]any)
		return isMap || isDocument && strings.EqualFold(part.Name, "labels")
	}
	own := slices.IndexFunc(parts, func(part source.LabelPart) bool { return part.Lang == lang && !holdsMap(part) })
	switch mapped := slices.IndexFunc(parts, holdsMap); {
	case own >= 0:
		j.set(parts[own].Name, text)
	case j.addJoined(slot, text, true):
	case mapped >= 0:
		part := parts[mapped]
		labels, _ := j.part(part.Name).(map[string]any)
		if only, isText := j.part(part.Name).(string); isText {
			labels = map[string]any{part.Lang: only}
		}
		inMap(part.Name, labels)
	case j.addJoined(slot, text, false):
	default:
		j.set("label."+lang, text)
	}
}

// splitTags reads what a record or a row has for its tags.
func splitTags(v any, separator string) (tags []string) {
	switch v := v.(type) {
	case nil:
	case []any:
		for _, tag := range v {
			tags = append(tags, textOf(tag))
		}
	case map[string]any:
		for _, tag := range slices.Sorted(maps.Keys(v)) {
			if v[tag] == true {
				tags = append(tags, tag)
			}
		}
	default:
		text := textOf(v)
		for tag := range strings.SplitSeq(text, cmp.Or(separator, source.ListSeparator(text), "\n")) {
			if tag = strings.TrimSpace(tag); tag != "" {
				tags = append(tags, tag)
			}
		}
	}
	return tags
}

// without returns the elements of a that b lacks.
func without(a, b []string) []string {
	sorted := slices.Sorted(slices.Values(b))
	return slices.DeleteFunc(slices.Clone(a), func(e string) bool {
		_, found := slices.BinarySearch(sorted, e)
		return found
	})
}

// setTags takes tags out of the parts and rows that have them. New ones go to the first part, or else to a tag table.
func (j *job) setTags(parts []string) {
	if slices.Equal(j.old.Tags, j.def.Tags) {
		return
	}
	gone, added := without(j.old.Tags, j.def.Tags), without(j.def.Tags, j.old.Tags)
	j.removeJoinedTags(gone)
	added = slices.DeleteFunc(added, j.bringTagBack)
	if r, isRow := j.text.(*row); isRow && r.Marked {
		added = r.setRowTags(gone, added)
	}
	if len(parts) == 0 || j.in.Native && !slices.Contains(j.in.Fields, "tags") {
		added, parts = slices.DeleteFunc(added, j.addJoinedTag), []string{"tags"}
	}
	for _, name := range parts {
		v := j.text.part(name)
		if e, isDocument := j.text.(*entry); isDocument && v == nil && e.othersHaveMap(name) {
			v = map[string]any{}
		}
		had := splitTags(v, j.options.ListSeparator)
		held, isUnreal := gameplayTags(v)
		if isUnreal {
			had = held
		}
		tags := append(without(had, gone), added...)
		if added = nil; len(without(j.def.Tags, tags)) == 0 {
			tags = j.def.Tags // in their order
		}
		switch flags, isMap := v.(map[string]any); {
		case slices.Equal(had, tags):
		case isUnreal:
			j.set(name, withGameplayTags(v, tags))
		case len(tags) == 0 && !isMap:
			j.set(name, nil)
		case isMap:
			flags = maps.Clone(flags)
			maps.DeleteFunc(flags, func(tag string, _ any) bool { return slices.Contains(gone, tag) })
			for _, tag := range tags {
				flags[tag] = true
			}
			j.set(name, flags)
		default:
			j.set(name, value.ListOf(tags))
		}
	}
}

// setRowTags changes the tags that a table whose header is marked with ## has in its first column, and returns the added ones
// that are left. Luban's export acts on that column, so a tag goes there only if another row has it there, or if a removed record comes back whose tags have no other place.
func (r *row) setRowTags(gone, added []string) (left []string) {
	tagsOf := func(text string) []string { return splitTags(unlessZero(text), r.opts.ListSeparator) }
	had := tagsOf(r.text(0))
	tags := without(had, gone)
	comesBack := r.job.reverted != 0 && r.job.rec == nil && len(r.in.Parts(r.opts).Tags) == 0 && !slices.ContainsFunc(r.job.tables(), func(t *join) bool { return t.Tags })
	for _, tag := range added {
		isUsed := comesBack
		for n := r.End + 1; !isUsed && n <= min(r.Len(), r.End+rowsSearched); n++ {
			isUsed = slices.Contains(tagsOf(r.Table.Row(n).Cell(0)), tag)
		}
		if isUsed && !strings.HasPrefix(tag, "#") {
			tags = append(tags, tag)
		} else {
			left = append(left, tag)
		}
	}
	if len(tags) == 0 && len(had) > 0 {
		r.put(0, parse.Cell{})
	} else if !slices.Equal(tags, had) {
		r.putText(0, r.protect(strings.Join(tags, cmp.Or(r.opts.ListSeparator, source.ListSeparator(r.text(0)), ","))))
	}
	return left
}
