package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

const (
	maxBody      = 64 << 10         // of a request that is neither a command nor an upload
	writeTimeout = 30 * time.Second // for a client to take a reply, or the next lines of a stream
)

// A route answers a request, or returns why it does not, having written nothing.
type route func(http.ResponseWriter, *http.Request) error

func (serve route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := serve(w, r)
	if err == nil {
		return
	}
	status := statusOf(err)
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	_ = sendJSON(w, status, map[string]string{"error": withoutLogin(err.Error())})
}

// A refusal is an error with its own status.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Sprintf(format, args...)}
}

func statusOf(err error) int {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.status
	}
	switch {
	case errors.Is(err, ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, ErrExists):
		return http.StatusConflict
	case errors.Is(err, context.DeadlineExceeded):
		return http.StatusGatewayTimeout
	}
	return http.StatusServiceUnavailable
}

var login = regexp.MustCompile(`://.*@`)

// withoutLogin is for errors that quote a name, where someone may have pasted an address by mistake.
func withoutLogin(text string) string {
	return login.ReplaceAllStringFunc(text, func(found string) string {
		if found == "://USER:PASSWORD@" { // the form that an error asks for
			return found
		}
		return "://"
	})
}

// send writes a whole reply. If that fails, the client has gone, and there is nobody to tell.
func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func sendJSON(w http.ResponseWriter, status int, value any) error {
	body, err := json.Marshal(value)
	if err == nil {
		send(w, status, "application/json", append(body, '\n'))
	}
	return err
}

func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, unreadable(&http.MaxBytesError{Limit: limit})
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if err != nil {
		return nil, unreadable(err)
	}
	return body, nil
}

func unreadable(err error) error {
	if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refuse(http.StatusRequestEntityTooLarge, "the body is over the limit of %d bytes", over.Limit)
	}
	return refuse(http.StatusBadRequest, "the body cannot be read: %v", err)
}

// readJSON shows an example in its errors, and nothing of the body, which may hold a password.
func readJSON(w http.ResponseWriter, r *http.Request, into any, example string) error {
	body, err := readBody(w, r, maxBody)
	if err != nil {
		return err
	}
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if !json.Valid(body) {
		return refuse(http.StatusBadRequest, "the body is not JSON; it should be like %s", example)
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if decoder.Decode(into) != nil {
		return refuse(http.StatusBadRequest, "the body has an unknown field, or a value of the wrong type; it should be like %s", example)
	}
	return nil
}
