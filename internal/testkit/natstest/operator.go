package natstest

import (
	"errors"
	"os"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
)

// Operator makes an operator, an account with JetStream and a user, whose
// credentials file it writes to path. It returns what makes a server trust them.
func Operator(path string) (func(*server.Options), error) {
	var errs []error
	note := func(text string, err error) string {
		errs = append(errs, err)
		return text
	}
	operator, err1 := nkeys.CreateOperator()
	system, err2 := nkeys.CreateAccount()
	account, err3 := nkeys.CreateAccount()
	user, err4 := nkeys.CreateUser()
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	systemClaims, gameClaims := jwt.NewAccountClaims(note(system.PublicKey())), jwt.NewAccountClaims(note(account.PublicKey()))
	gameClaims.Limits.JetStreamLimits = jwt.JetStreamLimits{MemoryStorage: -1, DiskStorage: -1, Streams: -1, Consumer: -1}
	resolver := new(server.MemAccResolver)
	for _, claims := range []*jwt.AccountClaims{systemClaims, gameClaims} {
		err := resolver.Store(claims.Subject, note(claims.Encode(operator)))
		errs = append(errs, err)
	}
	trusted, err1 := jwt.DecodeOperatorClaims(note(jwt.NewOperatorClaims(note(operator.PublicKey())).Encode(operator)))
	seed, err2 := user.Seed()
	creds, err3 := jwt.FormatUserConfig(note(jwt.NewUserClaims(note(user.PublicKey())).Encode(account)), seed)
	return func(o *server.Options) {
		o.TrustedOperators, o.AccountResolver, o.SystemAccount = []*jwt.OperatorClaims{trusted}, resolver, systemClaims.Subject
	}, errors.Join(append(errs, err1, err2, err3, os.WriteFile(path, creds, 0o600))...)
}
