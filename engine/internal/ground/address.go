package ground

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const maxRequests = 256

// A kind is a kind of server, as a finder names it.
type kind struct {
	title    string
	route    string   // the end of its path
	base     string   // what comes before the route, if the address has no path
	requests int      // how many are in flight at most, unless the address says
	keyIn    string   // the header that takes the bare key, if it is not a bearer token
	guesses  bool     // its model draws a box for a thing that is absent
	options  []string // besides requests
	open     func(model string, options url.Values) (protocol, error)
}

var kinds = map[string]kind{
	// The server pads a batch's prompts on the right, which spoils the answer to all but the longest.
	"kosmos2": {
		title: "Kosmos-2", route: "/predict", requests: 1, keyIn: "X-API-Key", guesses: true,
		options: []string{"follow"}, open: openKosmos,
	},
	// Flask would run requests side by side on its one model.
	"seedx": {title: "SEED-X", route: "/generate", requests: 1, guesses: true, options: []string{"follow", "template"}, open: openSeedX},
	"openai": {
		title: "OpenAI-compatible", route: "/chat/completions", base: "/v1", requests: 4,
		options: []string{"boxes", "temperature"}, open: openChat,
	},
}

// New makes the client of a kosmos2, seedx or openai server, with the key that the environment has now. The address's
// query holds our options, and is not sent. New does not reach the server, and its errors never repeat the address.
func New(kindName, model, address string) (*Finder, error) {
	k, known := kinds[kindName]
	if !known {
		return nil, fmt.Errorf("%q is no kind of server", kindName)
	}
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" ||
		// An @ after the host may be the end of a password with a /, ? or # in it, whose start was taken for the host.
		strings.Contains(u.EscapedPath()+u.RawQuery, "@") || u.Fragment != "" {
		return nil, errors.New("the address is not like http://localhost:8000 (percent-encode any password, and any other @ or #)")
	}
	options, err := k.parseOptions(u.RawQuery)
	if err != nil {
		return nil, err
	}
	requests, err := strconv.Atoi(cmp.Or(options.Get("requests"), strconv.Itoa(k.requests)))
	if err != nil || requests < 1 || requests > maxRequests {
		return nil, fmt.Errorf("requests must be from 1 to %d", maxRequests)
	}
	trusted, err := strconv.ParseBool(cmp.Or(options.Get("follow"), "false"))
	if err != nil {
		return nil, errors.New("follow must be true or false")
	}
	p, err := k.open(model, options)
	if err != nil {
		return nil, err
	}
	path := cmp.Or(strings.TrimRight(u.EscapedPath(), "/"), k.base)
	origin := (&url.URL{Scheme: u.Scheme, Host: u.Host}).String()
	s := newServer("the "+k.title+" server at "+origin, origin+strings.TrimSuffix(path, k.route)+k.route, requests)
	if err := s.authorize(u.User, k.keyIn); err != nil {
		return nil, err
	}
	return &Finder{p, s, k.guesses && !trusted}, nil
}

func (k kind) parseOptions(query string) (url.Values, error) {
	names := append([]string{"requests"}, k.options...)
	usage := fmt.Sprintf("the address's options are %s, written ?name=value&name=value", strings.Join(names, ", "))
	options, err := url.ParseQuery(query)
	if err != nil {
		return nil, errors.New(usage)
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		switch values := options[name]; {
		case values[0] == "": // and the name may be a key
			return nil, errors.New("an option has no value: " + usage)
		case !slices.Contains(names, name):
			return nil, fmt.Errorf("%q is not an option: %s; a key goes in %s", name, usage, keyVariable)
		case len(values) > 1:
			return nil, fmt.Errorf("%s is given twice", name)
		}
	}
	return options, nil
}
