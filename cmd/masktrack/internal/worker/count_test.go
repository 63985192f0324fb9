package worker

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"testing"

	"masktrack/cmd/masktrack/internal/media"
	"masktrack/cmd/masktrack/internal/site"
	"masktrack/engine/mask"
	"masktrack/zones"
)

func TestAViewerOfTheHiddenStreamChangesNoCount(t *testing.T) {
	s, err := site.Open(t.Context(), site.Options{Data: t.TempDir(), Log: quiet, Retention: site.Retention{Size: 16 << 20}})
	must(t, err)
	defer s.Close()
	door := listedAt(t, "door", "rtsp://cam.example/live").Camera
	door.Follow, door.Layout.Zones = "van", []zones.Shape{{Name: "gate", Points: [][2]float64{{0, 0}, {1, 0}, {1, 1}, {0, 1}}}}
	must(t, s.AddCamera(t.Context(), door))
	frame, err := media.FromImage(image.NewRGBA(image.Rect(0, 0, 64, 48)))
	must(t, err)
	defer frame.Close()
	square := mask.New(image.Rect(8, 8, 12, 12), bytes.Repeat([]byte{1}, 16))
	result := mask.Frame{Width: 64, Height: 48, State: mask.Tracked, Objects: []mask.Object{
		{ID: 1, Name: "van-1", Class: "van", Mask: square}, {ID: 2, Name: "person-2", Class: people, Mask: square},
	}}
	ctx, stop := context.WithCancel(t.Context())
	must(t, s.Work(ctx, site.Worker{}, func(ctx context.Context, h *site.Handle) {
		c := newCamera(h, Options{Log: quiet})
		for _, step := range []struct {
			follow string
			hides  bool
			want   string
		}{
			{"van", true, "person,van [1]"}, {"van", true, "person,van [1]"}, {"van", false, "van [1]"}, {"van,person", true, "van,person [1 2]"},
		} {
			follow, shown := c.follows(step.follow, step.hides), trackedFrame{frame: frame, result: result}
			c.count(&shown)
			h.Result(shown.result)
			if got := fmt.Sprint(follow, " ", shown.result.Counts.Zones[0].Inside); got != step.want || len(shown.result.Objects) != 2 {
				t.Errorf("%+v: got %s, of %d objects", step, got, len(shown.result.Objects))
			}
		}
		stop()
		<-ctx.Done()
	}))
}
