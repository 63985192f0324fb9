package hub

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
)

const defaultEndpoint = "https://huggingface.co"

// offline reports whether the environment forbids the network, and by which variable.
func offline() (variable string, set bool) {
	for _, variable := range []string{"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"} {
		if value := os.Getenv(variable); value != "" {
			return variable, slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
		}
	}
	return "", false
}

// An endpoint is the hub or a mirror of it. Its address may hold credentials, so messages show only its String.
type endpoint struct{ base *url.URL }

func endpointFromEnvironment() (endpoint, error) {
	base, err := url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), defaultEndpoint))
	// An @ after the host is the end of a password with an unescaped /, ? or # in it, whose start was taken for the host.
	if err != nil || (base.Scheme != "http" && base.Scheme != "https") || base.Host == "" ||
		strings.Contains(base.Path+base.RawQuery+base.Fragment, "@") {
		return endpoint{}, errors.New("HF_ENDPOINT is not an address like https://mirror.example (percent-encode any password in it)")
	}
	return endpoint{base}, nil
}

// String gives the scheme and the host.
func (e endpoint) String() string {
	return e.base.Scheme + "://" + e.base.Host
}

// get asks for one file of r.
func (e endpoint) get(ctx context.Context, r release, f file) (*http.Response, error) {
	address := e.base.JoinPath(r.repository, "resolve", r.revision, f.name)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, withoutAddress(err)
	}
	request.Header.Set("User-Agent", "masktrack")
	response, err := http.DefaultClient.Do(request)
	return response, withoutAddress(err)
}

// withoutAddress drops the address from a request's error: it may hold a user name, or a redirect's signed query.
func withoutAddress(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
