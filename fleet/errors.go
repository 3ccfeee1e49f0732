package fleet

import (
	"errors"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// The answers of JetStream for which its client has no names.
const (
	codeAccountFull      jetstream.ErrorCode = 10002
	codeNoPeers          jetstream.ErrorCode = 10005 // the description says what they lack
	codeNoLeader         jetstream.ErrorCode = 10008
	codeServerFull       jetstream.ErrorCode = 10023
	codeCannotReserve    jetstream.ErrorCode = 10047
	codeNotClustered     jetstream.ErrorCode = 10074
	codeNotStored        jetstream.ErrorCode = 10077 // the description says why
	codeMaxBytesRequired jetstream.ErrorCode = 10113
	codeMaxBytesTooLarge jetstream.ErrorCode = 10122
)

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	api, found := errors.AsType[*jetstream.APIError](err)
	return found && slices.Contains(codes, api.ErrorCode)
}

// isFull reports whether the limit of an account, a server or a bucket refused
// a write, or the room that a new bucket asked for.
func isFull(err error) bool {
	return hasCode(err, codeAccountFull, codeServerFull, codeCannotReserve, codeMaxBytesTooLarge) ||
		hasCode(err, codeNotStored) && strings.Contains(err.Error(), "maximum bytes exceeded") ||
		hasCode(err, codeNoPeers) && strings.Contains(err.Error(), "insufficient storage")
}

// A permanent error is one that trying again cannot cure.
type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

func isPermanent(err error) bool {
	if api := (*jetstream.APIError)(nil); errors.As(err, &api) && (api.Code == 400 || api.Code == 404) {
		return true
	} else if isFull(err) || hasCode(err, codeNotClustered) {
		return true
	}
	return errors.As(err, new(permanent)) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount)
}
