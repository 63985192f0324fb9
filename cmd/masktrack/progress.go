package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// A progressBar follows a run of frames. On a terminal it is one line, redrawn. Elsewhere it is a line every few
// seconds, so that a quick run says nothing.
type progressBar struct {
	console      console
	terminal     bool
	start, shown time.Time
}

func newProgressBar(c console) *progressBar {
	file, ok := c.log.(*os.File)
	now := time.Now()
	return &progressBar{console: c, terminal: ok && term.IsTerminal(int(file.Fd())), start: now, shown: now}
}

func (b *progressBar) show(label string, done, total int) {
	const width = 24
	interval, format := 10*time.Second, "%s\n"
	if b.terminal {
		interval, format = 100*time.Millisecond, "\r%.79s\x1b[K"
	}
	if time.Since(b.shown) < interval {
		return
	}
	b.shown = time.Now()
	left := time.Since(b.start) / time.Duration(done) * time.Duration(total-done)
	b.console.logf(format, fmt.Sprintf("[%-*s] frame %d of %d, %v left  %s",
		width, strings.Repeat("#", width*done/total), done, total, left.Round(time.Second), label))
}

// clear takes the bar off a terminal.
func (b *progressBar) clear() {
	if b.terminal {
		b.console.logf("\r\x1b[K")
	}
}
