package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

const writeTimeout = 30 * time.Second // for a client to take a reply, or the next lines of a stream

// errStopping ends the requests that are under way when the Server stops.
var errStopping = errors.New("the server is stopping")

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
	_ = sendJSON(w, status, map[string]string{"error": explain(r.Context(), err)})
}

// explain is an error in the words that a client gets.
func explain(ctx context.Context, err error) string {
	if errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), errStopping) {
		err = errStopping
	}
	return withoutLogin(err.Error())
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
	case errors.Is(err, ErrExists), errors.Is(err, ErrPrivate):
		return http.StatusConflict
	case errors.Is(err, ErrFull):
		return http.StatusInsufficientStorage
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
