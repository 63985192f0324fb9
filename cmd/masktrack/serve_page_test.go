//go:build !nogstreamer

package main

import (
	"net/http"
	"strings"
	"testing"

	"masktrack/cmd/masktrack/internal/browsertest"
	"masktrack/engine/enginetest"
	"masktrack/internal/rtsptest"
)

// The page's own tests, in package web, have a fake behind them. This one has the whole program.
func TestPageOnTheProgram(t *testing.T) {
	const token, password = "0123456789abcdef", "hunter2&co"
	camera := rtsptest.Start(t, rtsptest.Options{User: "me", Password: password})
	_, address, _ := strings.Cut(camera.URL(rtsptest.H264), "@")
	s := startServed(t, enginetest.Miniature(t), "--data", t.TempDir(), "--token", token, "--history=120000", "--max-age=120000")
	s.token = token
	b := browsertest.Open(t, s.url)

	b.Sees("#token-dialog", "Sign in")
	b.Press(token + browsertest.Enter)
	b.Click("#add-first")
	b.Paste("door = rtsp://" + address)
	b.Press("\tme\t" + password + browsertest.Enter)
	door := b.Tile("door", 320, 240)
	door.Shows(160, 120, "r > 200 && b < 60") // the orange square
	b.Sees(".tile .state", "Live")
	results := s.feed("door")

	door.Drag(130, 100, 190, 140)
	b.Click("#objects input")
	b.Paste("parcel")
	b.Press(browsertest.Enter)
	results.next("1:parcel")
	b.Await(`$("#objects li").dataset.name === "parcel"`)
	b.Click("#objects .drop")
	results.next("")

	camera.Kill()
	b.Sees(".tile .state", "Reconnecting")
	if page := b.Eval("document.documentElement.outerHTML").(string); strings.Contains(page+s.Output(), "hunter2") {
		t.Errorf("the password shows in the page or the log:\n%s", page)
	}
	b.Click("#remove")
	b.Click("#confirm")
	b.Sees("#empty", "No cameras yet")
	s.expect(http.StatusNotFound, "GET", "/api/cameras/door", "")

	b.Click("#add-first")
	b.Paste("door = rtsp://" + address)
	b.Click("[name=hide]")
	b.Click("#add-dialog .primary")
	b.Sees("#camera-facts", "Private")
}
