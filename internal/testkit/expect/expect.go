// Package expect holds the assertions that many packages' tests share. Each
// ends the test if it does not hold.
package expect

import (
	"errors"
	"reflect"
	"strings"
	"testing"
)

// OK expects no error.
func OK(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// Equal expects deeply equal values.
func Equal(t testing.TB, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %+v\nwant %+v", got, want)
	}
}

// Fails expects an error whose text has all the parts.
func Fails(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Fatalf("error is %v, want one with %q", err, part)
		}
	}
}
