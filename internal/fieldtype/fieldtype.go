// Package fieldtype answers questions about a schema's types that several packages have and users do not.
// Each function takes nil, which is the type of a field that is not declared.
package fieldtype

import "github.com/itemreg/itemreg/schema"

// IsKeyed reports whether t is a list whose entries merge by a key, as in list<T> by(field).
func IsKeyed(t *schema.Type) bool { return t != nil && t.By != "" }

// IsInteger reports whether t is a signed or an unsigned integer.
func IsInteger(t *schema.Type) bool {
	return t != nil && (t.Base == schema.Int || t.Base == schema.Uint)
}

// IsNumber reports whether t is an integer or a float.
func IsNumber(t *schema.Type) bool { return IsInteger(t) || t != nil && t.Base == schema.Float }

// Elem returns the type of the entries of a list or a map, or else nil.
func Elem(t *schema.Type) *schema.Type {
	if t == nil {
		return nil
	}
	return t.Elem
}

// Inner returns the type of a record's field with the name key, or of the entries of a list or a map, or else nil.
func Inner(t *schema.Type, key string) *schema.Type {
	if f := t.Field(key); f != nil {
		return f.Type
	}
	return Elem(t)
}
