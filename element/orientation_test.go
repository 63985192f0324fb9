package element

import (
	"testing"

	"masktrack/element/internal/gsttest"
)

func TestARotationThatNothingHasAppliedStopsTheVideo(t *testing.T) {
	for element, description := range map[string]string{"masktrack": "TRACK " + seedBox, "maskcombine": "maskcombine"} {
		for _, c := range []struct {
			tag, between string
			passes       bool
		}{
			{"rotate-180", "queue", false},
			{"rotate-90", "videoflip", false},
			{"flip-rotate-0", "queue", false},
			{"rotate-0", "queue", true},
			{"rotate-90", "videoflip video-direction=auto", true},
			{"rotate-180", "( videoflip video-direction=auto ! queue ) ! tee ! queue", true},
			{"rotate-180", "videoflip video-direction=180 ! ( queue )", true},
		} {
			t.Run(element+"/"+c.tag+"/"+c.between, func(t *testing.T) {
				p := launch(t, "%s ! taginject tags=image-orientation=%s ! %s ! %s ! fakesink name=out", video(3), c.tag, c.between, description)
				frames, want := record(p.Element("out").Pad("sink"), gsttest.Buffer.Times), 0
				if c.passes {
					p.Run()
					want = 3
				} else {
					p.SetState(gsttest.Playing)
					wantText(t, p.Failure(), c.tag, "masksrc", "videoflip video-direction=auto")
				}
				if frames.len() != want {
					t.Errorf("%d frames passed, want %d", frames.len(), want)
				}
			})
		}
	}
}
