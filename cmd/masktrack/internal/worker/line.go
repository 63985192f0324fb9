package worker

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"time"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/site"
)

const (
	silence             = 10 * time.Second // counts as a drop; and a stream that lasts so long has recovered
	firstWait, lastWait = time.Second, 30 * time.Second
)

// A line decides when a camera is connected to, and when it is given up. It holds no clock.
type line struct {
	source map[string]string // rtspsrc's properties

	open          bool
	dialled, seen time.Time     // when it was opened, and when it last brought a frame or was opened
	retry         time.Time     // when it is next opened
	wait          time.Duration // the last, before its jitter
}

func (l *line) due(now time.Time) bool { return !l.open && !now.Before(l.retry) }

func (l *line) silent(now time.Time) bool { return l.open && now.Sub(l.seen) >= silence }

func (l *line) dial(now time.Time) { l.open, l.dialled, l.seen = true, now, now }

func (l *line) hear(now time.Time) { l.seen = now }

// hangUp returns the wait, which doubles until a stream has lasted. Its jitter keeps the cameras behind one recorder from
// calling it all at once.
func (l *line) hangUp(now time.Time) time.Duration {
	if l.seen.Sub(l.dialled) >= silence {
		l.wait = 0
	}
	l.wait = min(max(2*l.wait, firstWait), lastWait)
	wait := l.wait - rand.N(l.wait/4)
	l.open, l.retry = false, now.Add(wait)
	return wait
}

// explain adds what GStreamer does not say.
func (l *line) explain(err error) error {
	if errors.Is(err, media.ErrUnreachable) && strings.HasPrefix(l.source["location"], "rtsps:") {
		return fmt.Errorf("%w, or this system does not trust its certificate", err)
	}
	return err
}

// sourceProperties keeps the user and password out of the location, which GStreamer logs and quotes.
func sourceProperties(a site.Address, transport string) map[string]string {
	location, user := split(a)
	properties := map[string]string{"location": location, "protocols": transport}
	if user != nil {
		properties["user-id"] = user.Username()
		properties["user-pw"], _ = user.Password()
	}
	return properties
}

// split takes the user out of an address, and leaves the rest as it was typed: cameras are particular about escapes.
func split(a site.Address) (location string, user *url.Userinfo) {
	location = a.Reveal()
	u, err := url.Parse(location)
	if err != nil || u.User == nil {
		return location, nil
	}
	return u.Scheme + "://" + location[strings.LastIndex(location, "@")+1:], u.User
}
