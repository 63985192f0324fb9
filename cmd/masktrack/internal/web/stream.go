package web

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxStreams = 64
	heartbeat  = 15 * time.Second // under writeTimeout, which HTTP/2 applies also while nothing is written

	// A line is skipped when so many bytes wait for its reader. So results go long before events do.
	resultBacklog = 1 << 20
	eventBacklog  = 4 << 20
)

// streams is the route that gives results and events as they come.
type streams struct {
	site          Site
	open, skipped atomic.Int64
}

func newStreams(site Site) *streams { return &streams{site: site} }

func (s *streams) serve(w http.ResponseWriter, r *http.Request) error {
	camera, results := r.URL.Query().Get("camera"), true
	var err error
	if text := r.URL.Query().Get("results"); text != "" {
		if results, err = strconv.ParseBool(text); err != nil {
			return refuse(http.StatusBadRequest, "results must be true or false")
		}
	}
	if camera != "" {
		if _, err := findCamera(s.site, camera); err != nil {
			return err
		}
	}
	leave, err := s.enter()
	if err != nil {
		return err
	}
	defer leave()
	b := &backlog{wake: make(chan struct{}, 1)}
	stop, err := s.site.Subscribe(camera, results, func(line []byte) {
		if !b.add(line) {
			s.skipped.Add(1)
		}
	})
	if err != nil {
		return err
	}
	defer stop()
	sendLines(w, r, b.wake, func(_ struct{}, spent []byte) []byte { return b.take(spent) })
	return nil
}

func (s *streams) enter() (leave func(), err error) {
	if s.open.Add(1) > maxStreams {
		s.open.Add(-1)
		return nil, refuse(http.StatusTooManyRequests, "the limit of %d streams are open", maxStreams)
	}
	return func() { s.open.Add(-1) }, nil
}

// sendLines writes the lines that each piece of news stands for, until the reader goes.
func sendLines[T any](w http.ResponseWriter, r *http.Request, news <-chan T, linesOf func(news T, spent []byte) []byte) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no") // for nginx
	control := http.NewResponseController(w)
	var lines []byte
	for r.Method != http.MethodHead {
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
		if _, err := w.Write(lines); err != nil || control.Flush() != nil {
			break
		}
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
		select {
		case <-r.Context().Done():
			return
		case <-time.After(heartbeat):
			lines = append(lines[:0], `{"type":"heartbeat"}`+"\n"...)
		case n := <-news:
			lines = linesOf(n, lines)
		}
	}
}

// A backlog is the lines that wait for one reader. Adding to it never waits for that reader.
type backlog struct {
	wake chan struct{}

	mu      sync.Mutex
	lines   []byte
	skipped int
}

func (b *backlog) add(line []byte) (kept bool) {
	limit := eventBacklog
	if bytes.HasPrefix(line, []byte(`{"type":"frame"`)) {
		limit = resultBacklog
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.lines) >= limit {
		b.skipped++
		return false
	}
	b.lines = append(append(b.lines, bytes.TrimSpace(line)...), '\n')
	select {
	case b.wake <- struct{}{}:
	default:
	}
	return true
}

// take returns the waiting lines in exchange for a buffer that has been written.
func (b *backlog) take(spent []byte) []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	lines := b.lines
	if b.skipped > 0 {
		lines = fmt.Appendf(lines, `{"type":"skipped","lines":%d}`+"\n", b.skipped)
	}
	b.lines, b.skipped = spent[:0], 0
	return lines
}
