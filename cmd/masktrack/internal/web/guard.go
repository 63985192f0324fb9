package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"
)

const (
	requestRate  = 200 // a second, from one address
	requestBurst = 400
	maxClients   = 10_000 // whose rates are remembered
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// A guard decides who is answered.
type guard struct {
	token string
	hosts []string
	tls   *tls.Config

	foreign, limited, unauthorized atomic.Int64 // requests refused

	mu    sync.Mutex
	rates map[client]*rate.Limiter
}

// A client without the token is counted apart, so that it cannot use up the rate of others behind the same proxy.
type client struct {
	address  string
	hasToken bool
}

func newGuard(token string, hosts []string, tls *tls.Config) *guard {
	return &guard{token: token, hosts: hosts, tls: tls, rates: map[client]*rate.Limiter{}}
}

// around stands in front of every route.
func (g *guard) around(next http.Handler) http.Handler {
	return route(func(w http.ResponseWriter, r *http.Request) error {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		switch {
		case !g.ownHost(r):
			g.foreign.Add(1)
			return refuse(http.StatusForbidden, "this server is not known as %.100q: to reach it so, start it with that name in --hosts", hostOf(r.Host))
		case !ownOrigin(r):
			g.foreign.Add(1)
			return refuse(http.StatusForbidden, "requests from other sites' pages are refused")
		case !g.allow(client{hostOf(r.RemoteAddr), g.hasToken(r)}):
			g.limited.Add(1)
			return refuse(http.StatusTooManyRequests, "more than the limit of %d requests a second", requestRate)
		}
		next.ServeHTTP(w, r)
		return nil
	})
}

// private stands in front of a route that needs the token.
func (g *guard) private(next route) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		if g.hasToken(r) {
			return next(w, r)
		}
		g.unauthorized.Add(1)
		w.Header().Set("WWW-Authenticate", `Bearer realm="masktrack"`)
		return refuse(http.StatusUnauthorized, "the token is missing or wrong: send the header Authorization: Bearer TOKEN")
	}
}

func (g *guard) hasToken(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(g.token))
	return g.token == "" || strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// ownHost stops a page whose own name has been pointed at this machine, and which a browser so takes for ours.
func (g *guard) ownHost(r *http.Request) bool {
	host := hostOf(r.Host)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	ip := net.ParseIP(host)
	return host != "" && slices.Contains(g.hosts, host) ||
		ip.IsLoopback() || local != nil && ip.Equal(local.IP) ||
		g.tls != nil && g.tls.Certificates[0].Leaf.VerifyHostname(host) == nil
}

// ownOrigin is stricter than http.CrossOriginProtection, which lets every GET through: here a GET costs a picture or
// holds a stream. Programs send neither header. The scheme is not compared, since a proxy may have ended the TLS.
func ownOrigin(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" && !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host) {
		return false
	}
	link := r.Method == http.MethodGet && r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Dest") == "document"
	return link || slices.Contains([]string{"", "none", "same-origin"}, r.Header.Get("Sec-Fetch-Site"))
}

func (g *guard) allow(c client) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.rates[c] == nil {
		if len(g.rates) == maxClients {
			clear(g.rates)
		}
		g.rates[c] = rate.NewLimiter(requestRate, requestBurst)
	}
	return g.rates[c].Allow()
}
