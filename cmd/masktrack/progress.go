package main

import (
	"fmt"
	"strings"
	"time"
)

// A progressBar follows a run of frames. On a terminal it is one line, redrawn. Elsewhere it is a line every few
// seconds, so that a quick run says nothing.
type progressBar struct {
	console      console
	terminal     bool
	start, shown time.Time
}

func newProgressBar(c console) *progressBar {
	now := time.Now()
	return &progressBar{console: c, terminal: isTerminal(c.log), start: now, shown: now}
}

func (b *progressBar) show(label string, done, total int) {
	b.draw(float64(done)/float64(total), fmt.Sprintf("frame %d of %d", done, total), label)
}

// draw shows how much is done. With a fraction of 0 that is not known, and the text stands alone.
func (b *progressBar) draw(fraction float64, text, label string) {
	const width = 24
	interval, format := 10*time.Second, "%s\n"
	if b.terminal {
		interval, format = 100*time.Millisecond, "\r%.79s\x1b[K"
	}
	if time.Since(b.shown) < interval {
		return
	}
	b.shown = time.Now()
	if fraction > 0 {
		left := time.Duration(float64(time.Since(b.start)) * (1 - fraction) / fraction)
		text = fmt.Sprintf("[%-*s] %s, %v left", width, strings.Repeat("#", int(width*fraction)), text, left.Round(time.Second))
	}
	b.console.logf(format, strings.TrimSpace(text+"  "+label))
}

// clear takes the bar off a terminal.
func (b *progressBar) clear() {
	if b.terminal {
		b.console.logf("\r\x1b[K")
	}
}
