package value

import (
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// Times and flags are stored as text and lists, so the Go type alone says how to read them.

// A flagSet is an integer type that names its bits, from the lowest.
type flagSet interface{ FlagNames() []string }

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	flagSetType  = reflect.TypeFor[flagSet]()
)

// decodeTime takes a moment, or a day as its start in UTC.
func decodeTime(tok Token, p unsafe.Pointer) *Error {
	if tok.Type != String {
		return misfit(tok, timeType)
	}
	var err error
	if to := (*time.Time)(p); len(tok.S) == len(time.DateOnly) {
		*to, err = time.Parse(time.DateOnly, tok.S)
	} else {
		err = to.UnmarshalText([]byte(tok.S))
	}
	return textMisfit(tok, timeType, err)
}

// durationDecoder takes text such as 1h30m, and leaves other values to nanoseconds.
func durationDecoder(nanoseconds decoder) decoder {
	return func(tok Token, p unsafe.Pointer) *Error {
		if tok.Type != String {
			return nanoseconds(tok, p)
		}
		var err error
		*(*time.Duration)(p), err = time.ParseDuration(tok.S)
		return textMisfit(tok, durationType, err)
	}
}

// flagsDecoder gives number the bits that a list names, and other values as they are.
func (b *Binder) flagsDecoder(t reflect.Type, number decoder) decoder {
	names := reflect.New(t).Interface().(flagSet).FlagNames()
	return func(tok Token, p unsafe.Pointer) *Error {
		if tok.Type != List {
			return number(tok, p)
		}
		var bits uint64
		for i := range int(tok.N) {
			flag := b.reader.Next()
			if flag.Type != String || flag.S == "" {
				return misfit(flag, t).under(Step{Index: i})
			}
			bit := slices.Index(names, flag.S)
			if bit < 0 || bit >= t.Bits() {
				return errorf("the Go type %s has no bit for %s: add one, or generate the code again", t, Describe(flag.S)).under(Step{Index: i})
			}
			bits |= 1 << bit
		}
		return number(Token{Type: Uint, N: bits}, p)
	}
}
