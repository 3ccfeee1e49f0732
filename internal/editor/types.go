package editor

import (
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/schema"
)

// A typeInfo is a type of the schema, spelt out so that a client can make a
// form without parsing the notation.
type typeInfo struct {
	Base   schema.Base `json:"base"`
	Text   string      `json:"text"`
	Record string      `json:"record,omitempty"` // a named record is described once, since it can contain itself
	Values []string    `json:"values,omitempty"`
	Kinds  []string    `json:"kinds,omitempty"`
	Key    *typeInfo   `json:"key,omitempty"`
	Elem   *typeInfo   `json:"elem,omitempty"`
	Fields []fieldInfo `json:"fields,omitempty"`
	Open   bool        `json:"open,omitempty"`
	Min    *diff.Value `json:"min,omitempty"`
	Max    *diff.Value `json:"max,omitempty"`
}

type fieldInfo struct {
	Name        string      `json:"name"`
	Description string      `json:"description,omitempty"`
	Type        *typeInfo   `json:"type"`
	Default     *diff.Value `json:"default,omitempty"`
	Required    bool        `json:"required,omitempty"`
	Unique      bool        `json:"unique,omitempty"`
	ID          bool        `json:"id,omitempty"`
}

// kindsOf returns the declared kinds, after what governs items with no kind.
func kindsOf(s *schema.Schema) []*schema.Kind {
	if shared := s.Kind(""); shared != nil {
		return append([]*schema.Kind{shared}, s.Kinds()...)
	}
	return s.Kinds()
}

func describeSchema(s *schema.Schema) (kinds, records map[string]*typeInfo) {
	kinds, records = map[string]*typeInfo{}, map[string]*typeInfo{}
	for _, k := range kindsOf(s) {
		kinds[k.Name] = describeRecord(k.Fields, k.Open)
	}
	for _, t := range s.Types() {
		if t.Base == schema.Record {
			records[t.Name] = describeRecord(t.Fields, t.Open)
		}
	}
	return kinds, records
}

func describeRecord(fields []*schema.Field, open bool) *typeInfo {
	info := &typeInfo{Base: schema.Record, Text: "record", Open: open}
	for _, f := range fields {
		info.Fields = append(info.Fields, fieldInfo{f.Name, f.Description, describeType(f.Type), optional(f.Default), f.Required, f.Unique || f.ID, f.ID})
	}
	return info
}

func describeType(t *schema.Type) *typeInfo {
	switch {
	case t == nil:
		return nil
	case t.Base == schema.Record && t.Name != "":
		return &typeInfo{Base: t.Base, Text: t.Name, Record: t.Name}
	case t.Base == schema.Record:
		return describeRecord(t.Fields, t.Open)
	}
	return &typeInfo{
		Base: t.Base, Text: t.String(), Values: t.Values, Kinds: t.Kinds,
		Key: describeType(t.Key), Elem: describeType(t.Elem), Min: optional(t.Min), Max: optional(t.Max),
	}
}

func optional(v any) *diff.Value {
	if v == nil {
		return nil
	}
	return &diff.Value{V: v}
}
