// Package fieldtype has tests on a schema's types that several packages need and users do not.
// Each takes nil, the type of a field that is not declared, and reports false for it.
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
