package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// newestHeader is the newest version of [Header]. An export has the oldest that can hold it.
const newestHeader = 2

// A Header is what a registry holds beside its items. In an export it comes
// before the records, if there is anything to say.
type Header struct {
	Version       int                       `json:"itemreg"`
	Algorithm     string                    `json:"algorithm"`
	CaseSensitive bool                      `json:"case_sensitive,omitempty"`
	Schema        json.RawMessage           `json:"schema,omitempty"`
	Redirects     map[string]string         `json:"redirects,omitempty"` // from an old name to the current one
	Retired       []string                  `json:"retired,omitempty"`
	Migrations    []itemreg.MigrationRecord `json:"migrations,omitempty"`
}

type registryHeader struct {
	Header
	at     Place
	node   parse.Node
	hasher strhash.Hasher
	schema *schema.Schema
}

func isRegistryHeader(n *parse.Node) bool {
	if n.Kind != parse.Map {
		return false
	}
	items := n.Items()
	return child(items, "name") == nil && slices.ContainsFunc(items, func(m parse.Node) bool { return m.Key == "itemreg" && m.IsScalar() })
}

// placeOf returns the place of a path of keys in the header.
func (h *registryHeader) placeOf(path ...string) Place {
	n := &h.node
	for _, key := range path {
		next := child(n.Items(), key)
		if next == nil {
			break
		}
		n = next
	}
	return Place{File: h.at.File, Line: int(n.Line)}
}

func (r *reader) registryHeader(file string, n *parse.Node) registryHeader {
	h := registryHeader{at: Place{File: file, Line: int(n.Line)}, node: *n}
	if err := h.decode(); err != nil {
		r.abandon(h.at, err)
		return registryHeader{}
	}
	r.out.headers = append(r.out.headers, h)
	return h
}

func (h *registryHeader) decode() error {
	text, err := h.node.JSON(h.at.File)
	if err != nil {
		return err
	}
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.DisallowUnknownFields()
	err = dec.Decode(&h.Header)
	switch wrong, mistyped := errors.AsType[*json.UnmarshalTypeError](err); {
	case h.Version > newestHeader:
		return parse.Errorf(h.at, "this export has format version %d, and this program reads up to %d: use a newer itemreg", h.Version, newestHeader)
	case mistyped:
		return parse.Errorf(h.placeOf(strings.Split(wrong.Field, ".")...), "%q in the export's header cannot be a %s", wrong.Field, wrong.Value)
	case err != nil:
		return parse.Errorf(h.at, "the export's header is not valid: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	h.hasher.CaseSensitive = h.CaseSensitive
	if h.hasher.Algorithm, err = strhash.ParseAlgorithm(h.Algorithm); err != nil {
		return parse.Errorf(h.placeOf("algorithm"), "%v", err)
	}
	if h.Schema == nil {
		return nil
	}
	h.schema, err = schema.Parse(h.Schema)
	faults, ok := errors.AsType[*schema.ParseError](err)
	if !ok {
		return err
	}
	var ps Problems
	for _, f := range faults.Problems {
		ps = append(ps, Problem{Place: h.placeOf(append([]string{"schema"}, f.Path...)...), Message: f.Message, Suggestion: f.Suggestion})
	}
	return ps
}

// Hasher returns the way to hash names that an export in the set asks for.
func (s *Set) Hasher() (strhash.Hasher, bool) {
	if len(s.headers) == 0 {
		return strhash.Hasher{}, false
	}
	return s.headers[0].hasher, true
}

// SameHasher reports whether two hashers give the same hashes.
func SameHasher(a, b strhash.Hasher) bool { return a.String() == b.String() }
