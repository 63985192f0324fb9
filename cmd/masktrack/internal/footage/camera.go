package footage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"
	"time"

	"masktrack/cmd/masktrack/internal/media"
)

// patience is how long a camera may send no frame.
const patience = 20 * time.Second

// An address is a camera's. Its location may hold a secret too: some makers want the password in the path or the query.
type address struct{ location, user, password string }

var (
	// plainAddress matches a host and a path, up to the query or the first part of the path that holds a setting.
	plainAddress = regexp.MustCompile(`^(\[[\w:.%]+\]|[\pL\pN._-]+)(:\d+)?(/[\pL\pN._-]*)*(/|\?|$)`)
	unsafeInName = regexp.MustCompile(`[^\pL\pN._]+`)
)

// findCamera does not use url.Parse, whose errors quote the password, and which refuses many as people type them.
func findCamera(text string) (Input, error) {
	scheme, rest, _ := strings.Cut(text, "://")
	scheme = strings.ToLower(scheme)
	in := Input{Kind: Live}
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		if strings.Contains(rest[:at], "=") && strings.ContainsAny(rest[:at], "/?") {
			in.Label = scheme + "://…"
			return in, errors.New("it is unclear where the host begins: write %40 for an @ after it, and %2F and %3F for / and ? in a password")
		}
		user, password, _ := strings.Cut(rest[:at], ":")
		in.address.user, in.address.password, rest = unescape(user), unescape(password), rest[at+1:]
	}
	shown := strings.TrimRight(plainAddress.FindString(rest), "/?")
	in.address.location, in.Label = scheme+"://"+rest, scheme+"://"+shown
	in.Stem = strings.Trim(unsafeInName.ReplaceAllString(shown, "-"), "-")
	switch {
	case scheme != "rtsp" && scheme != "rtsps":
		return in, errors.New("only rtsp:// and rtsps:// addresses can be read")
	case shown == "":
		return in, errors.New("the address is not of the form rtsp://USER:PASSWORD@HOST:PORT/PATH")
	}
	return in, nil
}

// unescape leaves text as it is if a % in it is no escape.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// A camera is the Reel of a live stream. Whatever number is asked for, it gives the newest frame.
type camera struct {
	decoder media.Decoder
	slot
}

func openCamera(a address) (Reel, error) {
	decoder, err := media.OpenRTSP(a.location, a.user, a.password)
	if err != nil {
		return nil, err
	}
	return &camera{decoder: decoder}, nil
}

func (c *camera) Frame(ctx context.Context, _ int64) (*media.Frame, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("the camera has sent no frame for %v", patience))
	defer cancel()
	c.empty()
	f, err := c.hold(c.decoder.Next(ctx))
	if errors.Is(err, io.EOF) && c.decoder.Duration() == 0 { // only a recording, played by a server, has an end
		return nil, errors.New("the camera closed the stream")
	}
	return f, err
}

func (c *camera) Position() float64 { return 0 }

func (c *camera) Len() int64 { return 0 }

func (c *camera) Close() {
	c.empty()
	c.decoder.Close()
}

// A slot owns the frame that a Reel has lent.
type slot struct{ frame *media.Frame }

func (s *slot) hold(f *media.Frame, err error) (*media.Frame, error) {
	s.frame = f
	return f, err
}

func (s *slot) empty() {
	if s.frame != nil {
		s.frame.Close()
		s.frame = nil
	}
}
