// Package xtest gives tests a screen with no monitor: Xvfb, worked through xdotool.
package xtest

import (
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"masktrack/internal/proctest"
)

// The screen's size.
const (
	Width  = 1280
	Height = 720
)

// A Screen is an X display with no window manager, so that a window opens at its top left corner.
type Screen struct {
	tb     testing.TB
	pixels string // the file that Xvfb keeps them in
}

var displayNumber = regexp.MustCompile(`(?m)^(\d+)\n`)

// Start starts a screen, and makes it the DISPLAY until the test ends.
func Start(tb testing.TB) *Screen {
	tb.Helper()
	dir := tb.TempDir()
	server := proctest.Start(tb, exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor",
		"-screen", "0", fmt.Sprintf("%dx%dx24", Width, Height), "-fbdir", dir))
	server.Await("Xvfb to listen", func() bool { return displayNumber.MatchString(server.Output()) })
	tb.Cleanup(func() { // so that it removes its socket
		server.Signal(os.Interrupt)
		_ = server.Wait()
	})
	tb.Setenv("DISPLAY", ":"+displayNumber.FindStringSubmatch(server.Output())[1])
	return &Screen{tb, filepath.Join(dir, "Xvfb_screen0")}
}

// Do runs xdotool's commands, such as "mousemove 10 20 click 1", and returns what they print.
func (s *Screen) Do(format string, args ...any) string {
	s.tb.Helper()
	commands := fmt.Sprintf(format, args...)
	output, err := exec.Command("xdotool", strings.Fields(commands)...).CombinedOutput()
	if err != nil {
		s.tb.Fatalf("xdotool %s: %v\n%s", commands, err, output)
	}
	return string(output)
}

// Screenshot returns what is on the screen.
func (s *Screen) Screenshot() *image.RGBA {
	s.tb.Helper()
	file, err := os.ReadFile(s.pixels)
	if err != nil {
		s.tb.Fatal(err)
	}
	pixels := file[len(file)-4*Width*Height:] // an XWD file ends with them, here as BGRx
	screenshot := image.NewRGBA(image.Rect(0, 0, Width, Height))
	for i := 0; i < len(pixels); i += 4 {
		screenshot.Pix[i], screenshot.Pix[i+1], screenshot.Pix[i+2], screenshot.Pix[i+3] = pixels[i+2], pixels[i+1], pixels[i], 255
	}
	return screenshot
}
