package editor

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// contentPolicy lets the page run its own files and nothing else. Trusted types
// make the browser refuse any text that a script would turn into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// IsLoopback reports whether a host, with or without a port, is this machine
// under a name that nobody else can point at another address.
func IsLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	addr, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && addr.IsLoopback()
}

// guard keeps out the other sites that are open in a user's browser: by Origin
// those that call the editor, and by Host those that point their own name at it.
// A token does the second job too, so with one the editor may have any name.
func (e *Editor) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-cache")
		switch origin := r.Header.Get("Origin"); {
		case e.opts.Token == "" && !IsLoopback(r.Host):
			sendError(w, r, failf(http.StatusForbidden, "the host %q is refused: use localhost, or start the editor with --token", r.Host))
		case origin != "" && !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host):
			sendError(w, r, failf(http.StatusForbidden, "a request from the site %q is refused", origin))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (e *Editor) guardAPI(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch {
		case e.opts.Token != "" && (!strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(given), []byte(e.opts.Token)) != 1):
			w.Header().Set("WWW-Authenticate", "Bearer")
			sendError(w, r, failf(http.StatusUnauthorized, "the token is missing or wrong: open the address that 'itemreg edit' printed, or send 'Authorization: Bearer TOKEN'"))
		case e.opts.ReadOnly && !reads(r):
			sendError(w, r, failf(http.StatusForbidden, "the editor is read-only"))
		default:
			r.Body = http.MaxBytesReader(w, r.Body, maxBody)
			next.ServeHTTP(w, r)
		}
	})
}

func reads(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }
