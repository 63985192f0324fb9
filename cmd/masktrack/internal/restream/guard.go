package restream

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"time"
)

const (
	maxViewers     = 64
	maxConnections = 256
	maxIdle        = 30 * time.Second // for a connection that watches nothing
)

// A request is what decides whether a client is answered.
type request struct {
	path, authorization string
	opens               bool // it is a DESCRIBE or a SETUP
	tunnelled           bool // in HTTP
}

// admit returns a request's status, which RTSP numbers as HTTP does. If it opens a stream, it also returns where that is
// now mounted.
func (s *Server) admit(r request) (status int, mounted string) {
	switch {
	case r.tunnelled: // as a web page could, whose own name has been pointed at this machine
		return http.StatusForbidden, ""
	case !s.hasToken(r.authorization):
		return http.StatusUnauthorized, ""
	case !r.opens:
		return http.StatusOK, ""
	}
	stream, mounted, ok := parsePath(r.path)
	private, exists := s.cameras.Find(stream.Camera)
	if !ok || !exists {
		return http.StatusNotFound, ""
	}
	s.mount(mounted, mount{stream, private})
	return http.StatusOK, mounted
}

// hasToken takes any user's name.
func (s *Server) hasToken(authorization string) bool {
	_, password, _ := (&http.Request{Header: http.Header{"Authorization": {authorization}}}).BasicAuth()
	got, want := sha256.Sum256([]byte(password)), sha256.Sum256([]byte(s.options.Token))
	return s.options.Token == "" || subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// keeps reports whether a connection stays open, given what it has opened, if anything, and for how long it has had no session.
func (s *Server) keeps(mounted string, idle time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, exists := s.mounts[mounted]
	return !s.ended && idle < cmp.Or(s.options.maxIdle, maxIdle) && (mounted == "" || exists)
}
