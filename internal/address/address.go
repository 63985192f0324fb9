// Package address reads where video comes from, as people type it, and keeps a camera's password out of sight.
package address

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

const maxBytes = 2048 // of a camera's address

// A Kind is a sort of Address.
type Kind int

// The kinds.
const (
	File   Kind = iota + 1
	Device      // of V4L2
	RTSP
	HTTP
	Service // is no source of video, but where something is sent
)

// rtspt, rtspu and rtsph are GStreamer's names for RTSP over TCP, UDP and HTTP.
var cameraSchemes = map[string]Kind{
	"rtsp": RTSP, "rtsps": RTSP, "rtspt": RTSP, "rtspu": RTSP, "rtsph": RTSP, "http": HTTP, "https": HTTP,
}

// An Address is a file, a device or a camera's stream. However it is printed, logged or marshalled, its secrets are left
// out. The zero Address is none.
type Address struct {
	get func() parts // a function, so that fmt cannot reach them through an unexported field either
}

type parts struct {
	kind               Kind
	typed              string
	scheme, host, port string
	path               string // with the query, as typed: cameras are particular about escapes
	login              Login  // as typed
}

// A Login is what a camera is told.
type Login struct{ User, Password string }

func (p parts) address() Address { return Address{func() parts { return p }} }

func (a Address) parts() parts {
	if a.IsZero() {
		return parts{}
	}
	return a.get()
}

var (
	schemed    = regexp.MustCompile(`(?s)^\s*([A-Za-z][A-Za-z0-9+.-]*)://(.*)`)
	mistyped   = regexp.MustCompile(`:[^/]*@`) // it has a password
	devicePath = regexp.MustCompile(`^/dev/(video\d+$|v4l/)`)
)

// Parse accepts a path, a file:// or v4l2:// URI, or what ParseCamera does. Its errors never quote the text.
func Parse(text string) (Address, error) {
	p := parts{kind: File, typed: text, path: text}
	if match := schemed.FindStringSubmatch(text); match != nil {
		scheme := strings.ToLower(match[1])
		if cameraSchemes[scheme] != 0 {
			return ParseCamera(text)
		} else if scheme != "file" && scheme != "v4l2" {
			return Address{}, errors.New("it must be a path, or begin with file://, v4l2://, rtsp://, rtsps://, http:// or https://")
		}
		if p.path = unescape(strings.TrimPrefix(match[2], "localhost")); !strings.HasPrefix(p.path, "/") {
			return Address{}, fmt.Errorf("after %s:// comes a path from the root, so there are three slashes", scheme)
		}
		if scheme == "v4l2" {
			p.kind = Device
		}
	}
	if devicePath.MatchString(p.path) { // by its name, since it may not be plugged in yet
		p.kind = Device
	}
	if _, err := os.Lstat(p.path); err != nil && mistyped.MatchString(p.path) { // a file's errors would show it whole
		return Address{}, errors.New("there is no such file; a camera's address begins with rtsp://, rtsps://, http:// or https://")
	}
	if p.path == "" {
		return Address{}, errors.New("it is empty")
	}
	return p.address(), nil
}

var hostAndPort = regexp.MustCompile(`^(\[[\w:.%]+\]|[\pL\pN._-]+)(:\d*)?([/?#]|$)`)

// ParseCamera accepts only the address of a stream on the network. It does not use url.Parse, whose errors quote the
// password, and which refuses many as people type them.
func ParseCamera(text string) (Address, error) {
	return parseRemote(text, cameraSchemes, "rtsp://, rtsps://, http:// or https://")
}

// ParseService is ParseCamera for a server that has a plain scheme and one with TLS, such as mqtt and mqtts.
func ParseService(text, plain, secure string) (Address, error) {
	return parseRemote(text, map[string]Kind{plain: Service, secure: Service}, plain+":// or "+secure+"://")
}

func parseRemote(text string, schemes map[string]Kind, forms string) (Address, error) {
	if text = strings.TrimSpace(text); len(text) > maxBytes {
		return Address{}, fmt.Errorf("it is longer than the limit of %d bytes", maxBytes)
	}
	scheme, rest, ok := strings.Cut(text, "://")
	scheme = strings.ToLower(scheme)
	p := parts{kind: schemes[scheme], typed: scheme + "://" + rest, scheme: scheme}
	if !ok || p.kind == 0 {
		return Address{}, errors.New("it must begin with " + forms)
	}
	login, rest, err := cutLogin(rest)
	if err != nil {
		return Address{}, err
	}
	p.login.User, p.login.Password, _ = strings.Cut(login, ":")
	match := hostAndPort.FindStringSubmatch(rest)
	switch {
	case strings.ContainsFunc(text, unicode.IsControl):
		return Address{}, errors.New("it has a control character, such as a line break")
	case strings.ContainsFunc(rest, unicode.IsSpace):
		return Address{}, errors.New("it has a space after its host begins; write that as %20")
	case match == nil:
		return Address{}, fmt.Errorf("it is not of the form %s://USER:PASSWORD@HOST:PORT/PATH, with an IPv6 host in [ ]", scheme)
	case match[2] != "" && !isPort(match[2][1:]): // GStreamer would take some other port
		return Address{}, errors.New("after the host's colon comes a port, from 1 to 65535")
	}
	p.host, p.port, p.path = match[1], match[2], rest[len(match[1])+len(match[2]):]
	return p.address(), nil
}

// cutLogin ends the login at the last @, unless that may as well belong to a path or a query.
func cutLogin(rest string) (login, after string, err error) {
	at := strings.LastIndex(rest, "@")
	if at < 0 {
		return "", rest, nil
	}
	login, after = rest[:at], rest[at+1:]
	if end := strings.IndexAny(login, "/?#"); end >= 0 {
		if !strings.ContainsAny(login[:end], ":@") { // so no password has begun
			return "", rest, nil
		}
		other := hostAndPort.FindStringSubmatch(login[strings.LastIndex(login[:end], "@")+1:])
		if other != nil && (strings.ContainsAny(other[1], ".[") || strings.Contains(login[end:], "=") || isPort(strings.TrimPrefix(other[2], ":")) && !strings.ContainsAny(after, ".[")) {
			return "", "", errors.New("it is unclear where its host begins: write %40 for an @ after it, and %2F, %3F and %23 for /, ? and # in a password")
		}
	}
	return login, after, nil
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}

// unescape leaves text as it is if a % in it is no escape.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// IsZero reports whether there is no address.
func (a Address) IsZero() bool { return a.get == nil }

// Kind is 0 for the zero Address.
func (a Address) Kind() Kind { return a.parts().kind }

// Host is a camera's name or IP address.
func (a Address) Host() string { return strings.Trim(a.parts().host, "[]") }

// Reveal returns all that Parse needs. It is for storing the address, and for masksrc's location.
func (a Address) Reveal() string { return a.parts().typed }

// usualPorts are those that our libraries do not know. For rtsps, GStreamer would call port 554.
var usualPorts = map[string]string{"rtsps": ":322", "mqtt": ":1883", "mqtts": ":8883"}

// Location is what to open: a path, or a URL with no login. That may still hold a secret, since some makers want the
// password in the path or the query.
func (a Address) Location() string {
	p := a.parts()
	if p.scheme == "" {
		return p.path
	}
	return p.scheme + "://" + p.host + cmp.Or(p.port, usualPorts[p.scheme]) + p.path
}

// Logins lists what to tell the camera, the likelier first. There are two where what looks like an escape, such as %40,
// may be the password's own.
func (a Address) Logins() []Login {
	typed := a.parts().login
	if plain := (Login{unescape(typed.User), unescape(typed.Password)}); plain != typed {
		return []Login{plain, typed}
	}
	return []Login{typed}
}

// WithLogin returns a camera's address with another user or password, which are taken as they are. Where one is empty,
// the address keeps its own.
func (a Address) WithLogin(l Login) (Address, error) {
	if l == (Login{}) {
		return a, nil
	}
	p := a.parts()
	escaped := func(text string) string { return url.User(text).String() }
	login := cmp.Or(escaped(l.User), p.login.User) + ":" + cmp.Or(escaped(l.Password), p.login.Password)
	return ParseCamera(p.scheme + "://" + login + "@" + p.host + p.port + p.path)
}

// At returns another camera's address with this one's login in place of its own.
func (a Address) At(other Address) (Address, error) {
	own, p := a.parts().login, other.parts()
	return ParseCamera(p.scheme + "://" + own.User + ":" + own.Password + "@" + p.host + p.port + p.path)
}

// Origin is a camera's scheme, host and port.
func (a Address) Origin() string {
	p := a.parts()
	return strings.ToLower(p.scheme + "://" + p.host + p.port)
}

// Equal reports whether the two are the same, passwords included.
func (a Address) Equal(b Address) bool {
	return a.Location() == b.Location() && a.Logins()[0] == b.Logins()[0]
}

// MarshalJSON writes what String returns.
func (a Address) MarshalJSON() ([]byte, error) { return json.Marshal(a.String()) }

// UnmarshalText is ParseCamera, for JSON and flags.
func (a *Address) UnmarshalText(text []byte) (err error) {
	*a, err = ParseCamera(string(text))
	return err
}
