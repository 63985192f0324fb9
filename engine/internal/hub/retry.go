package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

const (
	// mostWaiting bounds the time for which one file waits on a busy server: two of the hub's five-minute windows.
	mostWaiting = 10 * time.Minute
	// longWait is a pause that the user is told of.
	longWait = 5 * time.Second
)

var (
	// retryDelays holds the pause before each further attempt that brings nothing.
	retryDelays = []time.Duration{time.Second, 2 * time.Second, 4 * time.Second}

	pause = func(ctx context.Context, d time.Duration) {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
)

// A statusError is an answer that is not the file.
type statusError struct {
	code int
	wait time.Duration // how long the server asks to be left alone, if it does
}

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", s.code, http.StatusText(s.code))
}

func (s statusError) refusesLogin() bool {
	return s.code == http.StatusUnauthorized || s.code == http.StatusForbidden
}

// The hub gives the seconds until its limit ends in a header like `RateLimit: "resolvers";r=0;t=55`.
var limitEnds = regexp.MustCompile(`;\s*t=(\d+)`)

// askedWait reads Retry-After, in seconds or as a date, or else the hub's own header.
func askedWait(h http.Header) time.Duration {
	value := h.Get("Retry-After")
	if until, err := http.ParseTime(value); err == nil {
		if now, err := http.ParseTime(h.Get("Date")); err == nil { // this machine's clock may be wrong
			return until.Sub(now)
		}
		return time.Until(until)
	}
	if found := limitEnds.FindStringSubmatch(h.Get("RateLimit")); value == "" && found != nil {
		value = found[1]
	}
	seconds, _ := strconv.ParseUint(value, 10, 32) // 0 for what is no number, and the largest for one too large
	return time.Duration(seconds) * time.Second
}

// patience decides whether a download is tried again, and when.
type patience struct {
	most     int64 // bytes that have been held
	failures int   // since that last grew
	waited   time.Duration
}

// after gives the pause that is to follow a failure, or the reason to give up.
func (p *patience) after(failure error, held int64) (time.Duration, error) {
	if held > p.most {
		p.most, p.failures = held, 0
	}
	status, answered := errors.AsType[statusError](failure)
	if status.code == http.StatusTooManyRequests || status.code == http.StatusServiceUnavailable && status.wait > 0 {
		wait := status.wait
		if wait <= 0 {
			wait = min(p.waited+time.Second, time.Minute) // which doubles
		}
		if p.waited += wait; p.waited > mostWaiting {
			return 0, fmt.Errorf("%w, and a further %v would pass the limit of %v of waiting", failure, wait, mostWaiting)
		}
		return wait, nil
	}
	lasting := errors.Is(failure, errWrongFile) || answered && status.code < 500 && status.code != http.StatusRequestTimeout
	if lasting || p.failures == len(retryDelays) {
		return 0, failure
	}
	p.failures++
	return retryDelays[p.failures-1], nil
}
