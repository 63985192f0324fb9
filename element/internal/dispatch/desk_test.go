package dispatch

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"masktrack/engine/command"
)

func begin(t *testing.T, d *Desk, name string) *Camera {
	c := d.Add("pad", func() Settings { return Settings{Name: name} })
	if _, err := c.Begin(func(command.Command) error { return errors.New("too old") }); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestCommandsWaitForTheirCameraUntilPlaying(t *testing.T) {
	var d Desk
	d.Start()
	for _, camera := range []string{"late", "never"} {
		d.Submit(command.Command{Op: command.Drop, Camera: camera}, nil)
	}
	if due, refusals := begin(t, &d, "early").Due(0, 0); len(due)+len(refusals) > 0 {
		t.Errorf("the first camera got %v, and %v were refused", due, refusals)
	}
	if due, _ := begin(t, &d, "late").Due(0, 0); len(due) != 1 {
		t.Errorf("the late camera got %v", due)
	}
	if refusals := d.Play(); len(refusals) != 1 || !strings.Contains(refusals[0].Error, `unknown camera "never"`) {
		t.Errorf("refusals = %v", refusals)
	}
}

func TestAnEarlierPTSIsWelcomeAfterAFlush(t *testing.T) {
	var d Desk
	d.Start()
	c := begin(t, &d, "door")
	d.Play()
	c.Due(0, time.Minute)
	early := command.Command{Op: command.Drop, PTS: new(time.Second)}
	if len(d.Submit(early, nil)) != 1 {
		t.Error("a pts that has gone by was accepted")
	}
	c.Reopen()
	d.Submit(early, nil)
	if due, _ := c.Due(1, time.Second); len(due) != 1 {
		t.Errorf("due = %v", due)
	}
}

func TestTheWaitingRoomHasALimit(t *testing.T) {
	var d Desk
	refused := 0
	for range command.MaxQueued + maxEarlyRefusals + 1 {
		refused += len(d.Submit(command.Command{Op: command.Drop}, nil))
	}
	atStart, atStop := len(d.Start()), len(d.Stop())
	if refused != 1 || atStart != maxEarlyRefusals || atStop != command.MaxQueued {
		t.Errorf("%d were refused at once, %d at the start and %d at the end", refused, atStart, atStop)
	}
}

func TestFinishedOutlastsTheRemovalOfFinishedCameras(t *testing.T) {
	var d Desk
	begin(t, &d, "removed midway").Remove()
	if d.Finished() {
		t.Error("finished, though no camera ended")
	}
	c := begin(t, &d, "ended")
	c.End()
	c.Finish()
	c.Remove()
	if !d.Finished() {
		t.Error("not finished")
	}
}

func TestWhatIsKnownOverrulesADoubt(t *testing.T) {
	var g Gate
	doubt := g.Doubt()
	g.Set(false) // a short file has been read to its end
	doubt.Resolve(true)
	if g.opened != nil {
		t.Fatal("a late answer shut the gate for good")
	}
	g.Doubt()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if g.Wait(ctx) {
		t.Error("a flushed frame passed a shut gate")
	}
}
