//go:build !nogstreamer

package main

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"masktrack/cmd/masktrack/internal/browsertest"
	"masktrack/engine/enginetest"
	"masktrack/engine/enginetest/groundtest"
	"masktrack/internal/rtsptest"
)

// The page's own tests, in package web, have a fake behind them. This one has the whole program.
func TestPageOnTheProgram(t *testing.T) {
	const token, password = "0123456789abcdef", "hunter2&co"
	camera := rtsptest.Start(t, rtsptest.Options{User: "me", Password: password})
	_, address, _ := strings.Cut(camera.URL(rtsptest.H264), "@")
	var looks atomic.Int64
	blind := groundtest.OpenAI(t, "1000", func(context.Context, groundtest.Question) []groundtest.Thing {
		looks.Add(1)
		return nil
	})
	s := startServed(t, enginetest.Miniature(t), "--data", t.TempDir(), "--token", token, "--history=120000", "--max-age=120000",
		"--finder", blind, "--follow-interval=100", "--follow-hold=100")
	s.token = token
	b := browsertest.Start(t).Visit(t, s.url, browsertest.Laptop)

	b.Sees("#token-dialog", "Sign in")
	b.Press(token + browsertest.Enter)
	b.Click("#add-first")
	b.Paste("rtsp://me@" + address + "\nrtsp://me@" + address)
	b.Press("\t\twrong" + browsertest.Enter)
	b.Sees("#add-dialog .fault", `there is already a camera at that address, named "127.0.0.1"`)
	b.Press(browsertest.Escape)
	b.Sees("#camera-trouble", "password")
	b.Click("#edit")
	b.Fill("#edit-dialog [name=name]", "door")
	b.Fill("#edit-dialog [name=password]", password)
	b.Press(browsertest.Enter)
	door := b.Tile("door", 320, 240)
	door.Shows(160, 120, "r > 200 && b < 60") // the orange square
	b.Sees(".tile .state", "Live")
	results := s.feed("door")

	door.Drag(130, 100, 190, 140)
	b.Press(browsertest.F2 + "parcel" + browsertest.Enter)
	results.next("1:parcel")

	t.Log("a zone that is drawn gives a count, and an event with its snapshot")
	b.Click("#draw-zone")
	door.Drag(2, 2, 318, 238) // this model's masks may be anywhere
	b.Paste("porch")
	b.Click("#sketch [value=mask]")
	b.Click("#save")
	b.Sees("#shapes", "porch\n1 inside · 1 entered")
	b.Click("#to-events")
	b.Sees("#event-list li:last-child", "parcel entered porch")
	b.Await(`$("#event-list li:last-child img").naturalWidth === 320`)
	b.Click("#to-cameras")
	b.Click("#objects .drop")
	results.next("")
	b.Sees("#shapes", "0 inside")

	t.Log("what follow has started stays once it is named, when another phrase is followed")
	s.command(`{"op":"seed","camera":"door","class":"van","followed":true,"box":[130,100,190,140]}`)
	b.Await(`$("#objects li")?.dataset.name === "van-2"`)
	b.Fill("#objects input", "ours")
	b.Press(browsertest.Enter)
	results.next("2:ours")
	b.Fill("#phrase", "cat")
	b.Click("#follow")
	s.Await("more looks than it takes to let go", func() bool { return looks.Load() > 5 })
	results.next("2:ours")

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
