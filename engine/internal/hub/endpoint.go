package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
)

// huggingFace is the hub, unless HF_ENDPOINT names another.
const huggingFace = "https://huggingface.co"

// offline reports whether the environment forbids the network, and by which variable.
func offline() (variable string, set bool) {
	for _, variable := range []string{"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"} {
		if value := os.Getenv(variable); value != "" {
			return variable, slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
		}
	}
	return "", false
}

// An endpoint is the hub that files are asked of. Its address may hold credentials, so messages show only its String.
type endpoint struct {
	base  *url.URL
	token string // empty if the address has a login of its own
}

func endpointFromEnvironment() (endpoint, error) {
	base, err := url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), huggingFace))
	// An @ after the host is the end of a password with an unescaped /, ? or # in it, whose start was taken for the host.
	if err != nil || (base.Scheme != "http" && base.Scheme != "https") || base.Host == "" ||
		strings.Contains(base.Path+base.RawQuery+base.Fragment, "@") {
		return endpoint{}, errors.New("HF_ENDPOINT is not an address like https://mirror.example (percent-encode any password in it)")
	}
	e := endpoint{base: base}
	if base.User == nil {
		e.token = strings.Trim(os.Getenv("HF_TOKEN"), "\ufeff \t\r\n") // as it comes out of a file
	}
	if strings.ContainsFunc(e.token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return endpoint{}, errors.New("HF_TOKEN holds a space or another character that no token has")
	}
	return e, nil
}

// origin is an address's scheme, host and port, in one spelling.
func origin(u *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.ToLower(strings.TrimSuffix(u.Host, usualPort))
}

// RoundTrip adds the token to each request for the hub itself. Left to itself, an http.Client would pass it on through
// redirects to subdomains, to other ports and to plain HTTP.
func (e endpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	if e.token != "" && origin(request.URL) == origin(e.base) {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+e.token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

// remedy says what the user may do about a failed download.
func (e endpoint) remedy(failure error) string {
	status, _ := errors.AsType[statusError](failure)
	switch {
	case status.code == http.StatusTooManyRequests && e.base.User == nil && e.token == "":
		return "try again later, or set HF_TOKEN for a higher limit"
	case status.code == http.StatusTooManyRequests:
		return "try again later"
	case status.refusesLogin() && origin(e.base) != huggingFace:
		return "give that hub's token in HF_TOKEN, or its login as user:password@ in HF_ENDPOINT"
	}
	return "check the network and HF_ENDPOINT"
}

// String gives the scheme and the host.
func (e endpoint) String() string {
	return e.base.Scheme + "://" + e.base.Host
}

// get asks for one file of r, from offset on.
func (e endpoint) get(ctx context.Context, r release, f file, offset int64) (*http.Response, error) {
	address := e.base.JoinPath(r.repository, "resolve", r.revision, f.name)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, withoutAddress(err)
	}
	request.Header.Set("User-Agent", "masktrack")
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := (&http.Client{Transport: e}).Do(request)
	return response, withoutAddress(err)
}

// withoutAddress drops the address from a request's error: it may hold a user name, or a redirect's signed query.
func withoutAddress(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
