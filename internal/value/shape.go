package value

import (
	"maps"
	"slices"
)

// IsScalar reports whether v is neither a list nor a map.
func IsScalar(v any) bool {
	switch v.(type) {
	case []any, map[string]any:
		return false
	}
	return true
}

// ListOf returns texts as a list value, which is never nil.
func ListOf(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

// SortedKeys returns every key that any of the maps has, once and in order.
func SortedKeys[V any](all ...map[string]V) []string {
	var keys []string
	for _, m := range all {
		keys = slices.AppendSeq(keys, maps.Keys(m))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// MapScalars returns a deep copy of v in which each scalar is replaced by what f returns for it.
func MapScalars(v any, f func(scalar any) any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, entry := range v {
			list[i] = MapScalars(entry, f)
		}
		return list
	case map[string]any:
		m := make(map[string]any, len(v))
		for key, member := range v {
			m[key] = MapScalars(member, f)
		}
		return m
	}
	return f(v)
}

// Clone returns a deep copy of v.
func Clone(v any) any { return MapScalars(v, func(scalar any) any { return scalar }) }
