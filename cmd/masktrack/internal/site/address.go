package site

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

const maxAddressBytes = 2048

// An Address is a camera's stream. However it is printed, logged or marshalled, its password is left out: only Reveal
// gives it.
type Address struct {
	text *string // a pointer, so that fmt cannot reach it through an unexported field either
}

// ParseAddress accepts an rtsp:// or rtsps:// URL and nothing else. Its errors are ErrInvalid, and never quote text.
func ParseAddress(text string) (Address, error) {
	refuse := func(why string) (Address, error) { return Address{}, fmt.Errorf("%w address: %s", ErrInvalid, why) }
	text = strings.TrimSpace(text)
	if len(text) > maxAddressBytes {
		return refuse(fmt.Sprintf("it is longer than the limit of %d bytes", maxAddressBytes))
	}
	scheme, rest, _ := strings.Cut(text, "://")
	if scheme = strings.ToLower(scheme); scheme != "rtsp" && scheme != "rtsps" {
		return refuse("it must begin with rtsp:// or rtsps://")
	}
	text = scheme + "://" + rest
	u, err := url.Parse(text)
	end := strings.IndexAny(rest, "/?#")
	switch {
	case err != nil, strings.ContainsFunc(text, unicode.IsSpace), end >= 0 && u.User == nil && strings.Contains(rest[:end], ":") && strings.Contains(rest[end:], "@"):
		return refuse("it is not a URL; write a space or any of % / ? # @ in it as %20 %25 %2F %3F %23 %40")
	case u.Hostname() == "":
		return refuse("it has no host")
	case strings.Contains(u.Hostname(), ":") && u.Host[0] != '[':
		return refuse("its host has a colon; write an IPv6 address in [ ]")
	case strings.HasSuffix(u.Host, ":"), u.Port() != "" && !isPort(u.Port()): // GStreamer would take some other port
		return refuse("after the host's colon comes a port, from 1 to 65535")
	}
	if u.User != nil {
		if end >= 0 && strings.Contains(rest[end:], "@") {
			return refuse("it has an @ after its host; write that as %40")
		}
		if strings.Count(rest, "@") > 1 { // GStreamer takes the first for the end of the password
			text = scheme + "://" + u.User.String() + rest[strings.LastIndex(rest, "@"):]
		}
	}
	return Address{&text}, nil
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}

// Reveal returns the whole URL. It is for rtspsrc's location property alone.
func (a Address) Reveal() string {
	if a.text == nil {
		return ""
	}
	return *a.text
}

// IsZero reports whether there is no address.
func (a Address) IsZero() bool { return a.text == nil }

// Equal reports whether the two are the same, passwords included.
func (a Address) Equal(b Address) bool { return a.Reveal() == b.Reveal() }

// String returns the URL without its user and password. Some cameras take those as parameters, so the query, and all
// of the path after an equals sign, are left out too.
func (a Address) String() string {
	u, err := url.Parse(a.Reveal())
	if a.IsZero() || err != nil {
		return ""
	}
	path, _, cut := strings.Cut(u.EscapedPath(), "=")
	switch {
	case cut:
		path += "=…"
	case u.RawQuery != "":
		path += "?…"
	}
	return u.Scheme + "://" + u.Host + path
}

var (
	urlInText   = regexp.MustCompile(`(?i)\brtsp[a-z]?://\S+`)
	secretValue = regexp.MustCompile(`(?i)(?:pass\w*?|pwd|token|key|auth)=([^&;/_]+)`)
)

// Scrub returns text, such as an error from GStreamer, without the address's secrets. They go only where they stand as
// in an address, after a colon or an equals sign: a gap in "the … cannot be reached" would give the password away.
func (a Address) Scrub(text string) string {
	u, err := url.Parse(a.Reveal())
	if a.IsZero() || err != nil {
		return text
	}
	password, _ := u.User.Password()
	_, escaped, _ := strings.Cut(u.User.String(), ":")
	secrets := []string{escaped, password}
	for _, match := range secretValue.FindAllStringSubmatch(u.RequestURI(), -1) {
		secrets = append(secrets, match[1])
	}
	between := urlInText.Split(text, -1)
	for i := range between {
		for _, secret := range secrets {
			if secret != "" {
				between[i] = strings.NewReplacer(":"+secret, ":…", "="+secret, "=…").Replace(between[i])
			}
		}
	}
	return strings.Join(between, a.String())
}

// MarshalJSON writes what String returns.
func (a Address) MarshalJSON() ([]byte, error) { return json.Marshal(a.String()) }

// UnmarshalText is ParseAddress, for JSON and flags.
func (a *Address) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAddress(string(text))
	return err
}
