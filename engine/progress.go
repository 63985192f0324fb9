package engine

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// TerminalProgress returns a Config.Progress that writes to w: one line that is redrawn on a terminal, and elsewhere a
// line for every tenth.
func TerminalProgress(w io.Writer) func(file string, done, total int64) {
	step, start, end := int64(10), "", "\n"
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		step, start, end = 1, "\r", ""
	}
	var shown string
	return func(file string, done, total int64) {
		percent := 100 * done / max(total, 1) / step * step
		line := fmt.Sprintf("%smasktrack: downloading %s (%.1f MB): %3d%%%s", start, file, float64(total)/1e6, percent, end)
		if done == total && end == "" {
			line += "\n"
		}
		if line != shown {
			shown = line
			_, _ = io.WriteString(w, line) // a download does not fail for want of a terminal
		}
	}
}
