package value

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// A union binds to a struct with a field for its tag and a pointer for each case.
// The case that the tag names is filled from the same map as the struct itself.

// addCase compiles a field whose key is the name of a case.
func (s *structPlan) addCase(f *structField) (err error) {
	switch {
	case f.goType.Kind() != reflect.Pointer:
		return errors.New("a case must be a pointer, so that it can be nil")
	case s.caseNamed(f.key) != nil:
		return fmt.Errorf("%s is the case %q too: keep one", s.caseNamed(f.key).goName, f.key)
	}
	s.cases = append(s.cases, f)
	f.decode, err = s.binder.compile(f.goType)
	return err
}

func (s *structPlan) caseNamed(name string) *structField {
	if i := slices.IndexFunc(s.cases, func(f *structField) bool { return f.key == name }); i >= 0 {
		return s.cases[i]
	}
	return nil
}

// findTag completes the plan of a struct that has cases or a tag.
func (s *structPlan) findTag() error {
	tags := slices.DeleteFunc(slices.Clone(s.fields), func(f *structField) bool { return !f.isTag })
	if len(tags) == 0 && len(s.cases) == 0 {
		return nil
	} else if len(tags) != 1 || len(s.cases) == 0 {
		return fmt.Errorf("as a union, %s needs one field with `itemreg:\",tag=FIELD\"` and some with `itemreg:\",case=NAME\"`", s.goType)
	}
	s.tag = tags[0]
	return nil
}

// decoder returns what fills the struct.
func (s *structPlan) decoder() decoder {
	if s.tag != nil {
		return s.decodeUnion
	}
	return s.decode
}

func (s *structPlan) decodeUnion(t Token, p unsafe.Pointer) *Error {
	if t.Type != Map {
		return misfit(t, s.goType)
	}
	b, start := s.binder, s.binder.reader
	chosen, err := s.choose(start, t.N)
	if err != nil {
		return err.underKey(s.tag.key)
	}
	if err := s.decode(t, p); err != nil {
		return err
	}
	b.reader = start
	return chosen.decode(t, chosen.in(p))
}

// choose returns the case that the tag among the next n entries names.
func (s *structPlan) choose(r Reader, n uint64) (*structField, *Error) {
	for range n {
		if r.Next().S != s.tag.key {
			r.Skip()
			continue
		}
		tag := r.Next()
		if tag.Type != String {
			return nil, misfit(tag, s.goType)
		} else if f := s.caseNamed(tag.S); f != nil {
			return f, nil
		}
		return nil, errorf("the Go type %s has no case for %s: add one, or generate the code again", s.goType, Describe(tag.S))
	}
	return nil, errorf("it is missing, and the Go type %s needs it to choose a case", s.goType)
}
