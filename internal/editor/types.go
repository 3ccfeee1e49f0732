package editor

import (
	"slices"
	"strconv"

	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/value"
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

	Format    schema.Format        `json:"format,omitempty"`
	Spellings map[string][]string  `json:"spellings,omitempty"` // the others of each value, with its number last
	By        string               `json:"by,omitempty"`
	Tag       string               `json:"tag,omitempty"`
	Cases     map[string]*typeInfo `json:"cases,omitempty"`
	Single    bool                 `json:"single,omitempty"`
	Ordered   bool                 `json:"ordered,omitempty"`
}

type fieldInfo struct {
	Name        string      `json:"name"`
	Description string      `json:"description,omitempty"`
	Type        *typeInfo   `json:"type"`
	Default     *diff.Value `json:"default,omitempty"`
	Formula     string      `json:"formula,omitempty"`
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
		info := describeRecord(k.Type())
		info.Open, info.Single, info.Ordered = k.Open, k.Single, k.Ordered
		for i, f := range info.Fields {
			info.Fields[i].Unique = f.Unique || slices.ContainsFunc(k.Indexes(), func(ix *schema.Index) bool {
				return ix.Form == schema.UniqueIndex && slices.Equal(ix.Fields, []string{value.JoinKey("", f.Name)})
			})
		}
		kinds[k.Name] = info
	}
	for _, t := range s.Types() {
		if t.Base == schema.Record {
			records[t.Name] = describeRecord(t)
		}
	}
	return kinds, records
}

func describeRecord(t *schema.Type) *typeInfo {
	info := &typeInfo{Base: schema.Record, Text: "record", Open: t.Open, Tag: t.Tag, Cases: map[string]*typeInfo{}}
	for _, c := range t.Cases {
		info.Cases[c.Name] = describeRecord(c)
	}
	for _, f := range t.Fields {
		info.Fields = append(info.Fields, fieldInfo{f.Name, f.Description, describeType(f.Type), diff.Optional(f.Default), f.Formula, f.Required, f.Unique || f.ID, f.ID})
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
		return describeRecord(t)
	}
	return &typeInfo{
		Base: t.Base, Text: t.String(), Values: t.Values, Kinds: t.Kinds, Format: t.Format, By: t.By, Spellings: spellingsOf(t),
		Key: describeType(t.Key), Elem: describeType(t.Elem), Min: diff.Optional(t.Min), Max: diff.Optional(t.Max),
	}
}

func spellingsOf(enum *schema.Type) map[string][]string {
	spellings := map[string][]string{}
	for i, v := range enum.Values {
		others := slices.Clone(enum.Also[v])
		if enum.Numbers != nil {
			others = append(others, strconv.FormatInt(enum.Numbers[i], 10))
		}
		if len(others) > 0 {
			spellings[v] = others
		}
	}
	return spellings
}
