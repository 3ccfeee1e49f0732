package editor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"syscall"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/internal/osfile/journal"
	"github.com/itemreg/itemreg/internal/value"
)

// An endpoint answers with a value to send as JSON, or with an error.
type endpoint func(*http.Request) (any, error)

func (fn endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v, err := fn(r)
	if err == nil {
		err = sendJSON(w, r, http.StatusOK, v)
	}
	if err != nil {
		sendError(w, r, err)
	}
}

func sendJSON(w http.ResponseWriter, r *http.Request, status int, v any) error {
	body, err := json.Marshal(v)
	if err == nil {
		send(w, r, status, "application/json", body)
	}
	return err
}

func send(w http.ResponseWriter, r *http.Request, status int, mediaType string, body []byte) {
	if status == http.StatusOK && reads(r) {
		tag := etag(body)
		w.Header().Set("ETag", tag)
		if strings.Contains(r.Header.Get("If-None-Match"), tag) {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client has gone
}

func etag(body []byte) string { return fmt.Sprintf(`"%016x"`, xxh3.Hash(body)) }

// A failure is an error as the API sends it.
type failure struct {
	status    int
	Message   string          `json:"error"`
	Problems  source.Problems `json:"problems,omitempty"`
	Conflicts []conflict      `json:"conflicts,omitempty"`
	HiddenBy  string          `json:"hidden_by,omitempty"`
	OnlyThere bool            `json:"only_there,omitempty"` // anyway=true would not help
	Skippable bool            `json:"skippable,omitempty"`  // skip_unwritable=true would save a part of the change
}

func (f *failure) Error() string { return f.Message }

func failf(status int, format string, args ...any) *failure {
	return &failure{status: status, Message: fmt.Sprintf(format, args...)}
}

// maxListed bounds the problems, conflicts and changes in one answer.
const maxListed = 100

func head[T any](list []T) []T { return list[:min(len(list), maxListed)] }

func sendError(w http.ResponseWriter, r *http.Request, err error) {
	f := asFailure(err)
	_ = sendJSON(w, r, f.status, f) // a failure always marshals
}

func asFailure(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	f := &failure{status: http.StatusUnprocessableEntity, Message: err.Error(), Skippable: errors.Is(err, writeback.ErrSkippable)}
	if hidden, ok := errors.AsType[hiddenError](err); ok {
		f.HiddenBy, f.OnlyThere = hidden.layer, hidden.firm
	}
	total := 0
	if invalid, ok := errors.AsType[*itemreg.InvalidError](err); ok {
		total = len(invalid.Problems)
		for _, p := range head(invalid.Problems) {
			f.Problems = append(f.Problems, source.Problem{Item: p.Item, Path: p.Path, Message: p.Message, Suggestion: p.Suggestion})
		}
	} else if list, ok := errors.AsType[source.Problems](err); ok {
		total, f.Problems = len(list), head(list)
	}
	switch {
	case errors.Is(err, writeback.ErrUnbuilt):
		if f.status = http.StatusConflict; total > 0 {
			f.Message = writeback.ErrUnbuilt.Error()
		}
	case total == 1:
		f.Message = "there is a problem"
	case total > 1:
		f.Message = fmt.Sprintf("there are %d problems", total)
	case errors.Is(err, itemreg.ErrNotFound), errors.Is(err, itemreg.ErrNoHistory):
		f.status = http.StatusNotFound
	case errors.Is(err, itemreg.ErrNameTaken), errors.Is(err, itemreg.ErrConflict), errors.Is(err, writeback.ErrStale):
		f.status = http.StatusConflict
	case errors.Is(err, itemreg.ErrBusy), errors.Is(err, journal.ErrBusy), errors.Is(err, context.Canceled):
		f.status = http.StatusServiceUnavailable
	case errors.Is(err, itemreg.ErrDamaged), errors.Is(err, fs.ErrPermission), errors.Is(err, fs.ErrNotExist), errors.As(err, new(*fs.PathError)), errors.As(err, new(syscall.Errno)):
		f.status = http.StatusInternalServerError
	}
	return f
}

// readJSON decodes a request's body, in which an unknown key is an error.
func readJSON(r *http.Request, into any) error {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		return failf(http.StatusUnsupportedMediaType, "send the body with 'Content-Type: application/json'")
	}
	body, err := io.ReadAll(r.Body)
	if errors.As(err, new(*http.MaxBytesError)) {
		return failf(http.StatusRequestEntityTooLarge, "the request is above the limit of %d MiB", maxBody>>20)
	}
	if err == nil {
		_, err = value.ParseJSON(body) // encoding/json would replace bad characters, and let a repeated key win
	}
	if err == nil {
		dec := json.NewDecoder(bytes.NewReader(body))
		dec.DisallowUnknownFields()
		err = dec.Decode(into)
	}
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return failf(http.StatusBadRequest, "%s cannot be a JSON %s: see %s/openapi.yaml", cmp.Or(wrong.Field, "the body"), wrong.Value, apiRoot)
	}
	if err != nil {
		return failf(http.StatusBadRequest, "the body cannot be read: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// maxLimit bounds the items in one answer.
const maxLimit = 1000

// A window is the part of a long list that a request asks for.
type window struct{ offset, limit int }

func windowOf(r *http.Request) (window, error) {
	offset, err := whole(r, "offset", 0, 0, 1<<30)
	if err != nil {
		return window{}, err
	}
	limit, err := whole(r, "limit", maxListed, 1, maxLimit)
	return window{offset, limit}, err
}

func within[T any](list []T, w window) []T {
	list = list[min(w.offset, len(list)):]
	return list[:min(w.limit, len(list))]
}

// whole reads a number from the query.
func whole(r *http.Request, name string, otherwise, least, most int) (int, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, failf(http.StatusBadRequest, "%s is %q, and must be a whole number from %d to %d", name, text, least, most)
	}
	return n, nil
}

// orEmpty keeps a list from being sent as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
