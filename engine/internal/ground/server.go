package ground

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const (
	maxReply = 8 << 20 // SEED-X may send the picture back, with its boxes drawn
	maxError = 500     // bytes of an error's text
)

// A server is the HTTP side of a Finder. Its errors read on from its name.
type server struct {
	name     string // with the scheme and host, and no more of the address
	endpoint string
	header   http.Header
	secrets  []string
	turns    chan struct{} // holds a value for each request in flight
	client   http.Client
}

func newServer(name, endpoint string, requests int) *server {
	return &server{
		name: name, endpoint: endpoint,
		header: http.Header{"User-Agent": {"masktrack"}, "Accept": {"application/json"}},
		turns:  make(chan struct{}, requests),
		client: http.Client{
			// Servers drop idle connections after about as long as lies between two looks, and a POST that meets
			// the drop is not retried. A new connection costs nothing beside the model.
			Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10},
			// The frame and the key go to the configured address alone.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// post waits for a turn, and only then builds the body, so that a queue holds no copies of the frame.
func (s *server) post(ctx context.Context, build func() (contentType string, body []byte, err error)) ([]byte, error) {
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	contentType, body, err := build()
	if err != nil {
		return nil, fmt.Errorf("could not be asked: %w", err)
	}
	status, reply, err := s.exchange(ctx, contentType, body)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // without the path
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("did not answer: %w", err)
	case status != http.StatusOK:
		return nil, refusal(status, reply)
	case len(reply) > maxReply:
		return nil, fmt.Errorf("gave a reply of more than %d MiB", maxReply>>20)
	}
	return reply, nil
}

// exchange reads at most one byte more than maxReply.
func (s *server) exchange(ctx context.Context, contentType string, body []byte) (status int, reply []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header = s.header.Clone()
	request.Header.Set("Content-Type", contentType)
	response, err := s.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	return response.StatusCode, reply, err
}

func refusal(status int, reply []byte) error {
	what := strings.TrimSpace(fmt.Sprintf("answered %d %s", status, http.StatusText(status)))
	switch {
	case status/100 == 3:
		return errors.New(what + ", and redirects are not followed: give the address that it points to")
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		// Its words are left out: some servers repeat part of a wrong key.
		return fmt.Errorf("%s: check %s, or the password in the address", what, keyVariable)
	}
	if words := complaint(reply); words != "" {
		return errors.New(what + ": " + words)
	}
	return errors.New(what)
}

// complaint finds the message in a JSON error, where OpenAI, Ollama, vLLM, Gemini or FastAPI put it.
func complaint(reply []byte) string {
	var body any
	if json.Unmarshal(reply, &body) != nil {
		return ""
	}
	return message(body)
}

// message gives the first that there is. Gemini's error is in a list, and FastAPI's detail may be one.
func message(value any) string {
	var parts []any
	switch v := value.(type) {
	case string:
		return v
	case []any:
		parts = v
	case map[string]any:
		parts = []any{v["error"], v["message"], v["detail"], v["msg"]}
	}
	for _, part := range parts {
		if words := message(part); words != "" {
			return words
		}
	}
	return ""
}

// decode reads a reply, with errors in the protocol's terms and not Go's.
func decode(reply []byte, into any) error {
	err := json.Unmarshal(reply, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("it has an unexpected %s", strings.TrimSuffix(mismatch.Value+" in "+mismatch.Field, " in "))
	}
	if err != nil {
		return fmt.Errorf("it is not JSON (%w)", err)
	}
	return nil
}
