package writeback

import (
	"maps"
	"reflect"
	"regexp"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
)

// inUnrealTerms respells a change to a value of a document, where written has it, or some
// part of it, as Unreal's macro or brackets in a string. The file then stays one that Unreal reads.
func inUnrealTerms(written, was, now any) (wasSpelt, nowSpelt any) {
	switch written := written.(type) {
	case string:
		text, isText := now.(string)
		switch macro := unrealText.FindStringSubmatch(written); {
		case !source.IsUnrealValue(written) || now == nil:
		case reflect.DeepEqual(was, now):
			return written, written
		case macro != nil && isText:
			return written, macro[1] + `"` + unrealEscapes.Replace(text) + `")`
		case strings.HasPrefix(written, "(") && !isText:
			return written, unreal(now, written)
		}
	case map[string]any:
		before, wasMap := was.(map[string]any)
		after, isMap := now.(map[string]any)
		if !wasMap || !isMap {
			break
		}
		before, after = maps.Clone(before), maps.Clone(after)
		for key := range after {
			if old, had := before[key]; had {
				before[key], after[key] = inUnrealTerms(written[key], old, after[key])
			}
		}
		return before, after
	}
	return was, now
}

var (
	gameplayTagsStart = regexp.MustCompile(`^\((GameplayTags|TagName)=`)
	tagName           = regexp.MustCompile(`TagName="?([^"()]*)`)
)

// gameplayTags returns the tags in a GameplayTag or a container of them, as text or as a map, and whether v is one.
func gameplayTags(v any) (tags []string, ok bool) {
	text, isText := v.(string)
	if m, isMap := v.(map[string]any); isMap {
		m = maps.Clone(m)
		delete(m, "ParentTags")
		text = unreal(m, "")
	} else if isText {
		text, _, _ = strings.Cut(text, "ParentTags=")
	}
	for _, m := range tagName.FindAllStringSubmatch(text, -1) {
		if m[1] != "" && m[1] != "None" {
			tags = append(tags, m[1])
		}
	}
	return tags, gameplayTagsStart.MatchString(text)
}

// withGameplayTags returns other tags in the form of v. Unreal works out ParentTags by itself.
func withGameplayTags(v any, tags []string) any {
	list := []any{}
	for _, tag := range tags {
		list = append(list, map[string]any{"TagName": tag})
	}
	text, isText := v.(string)
	m, _ := v.(map[string]any)
	var spelt any = map[string]any{"GameplayTags": list}
	if (m["TagName"] != nil || strings.HasPrefix(text, "(TagName")) && len(list) < 2 {
		spelt = append(list, map[string]any{"TagName": "None"})[0]
	}
	if isText {
		return unreal(spelt, "")
	}
	return spelt
}
