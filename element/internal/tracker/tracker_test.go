package tracker

import (
	"log"
	"strings"
	"testing"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/gsttest"
	"masktrack/element/internal/meta"
	"masktrack/engine/enginetest"
)

func TestMain(m *testing.M) {
	if err := gsttest.Init(); err != nil {
		log.Fatal(err)
	}
	gstc.RegisterLog()
	meta.Register()
	Register(nil)
	m.Run()
}

func TestAPanicBecomesAnError(t *testing.T) {
	p := gsttest.Launch(t, "videotestsrc num-buffers=3 ! masktrack name=m device=cpu threads=1 model=%q ! fakesink", enginetest.Miniature(t))
	tracker := p.Element("m").Impl().(*tracker)
	p.Element("m").Pad("sink_0").OnBuffer(func(gsttest.Buffer) {
		tracker.cameraList()[0].stream.Load().intake.place = nil
	})
	p.Start(gsttest.Playing)
	if got := p.Failure(); !strings.Contains(got, "internal error in masktrack") || !strings.Contains(got, "nil pointer") {
		t.Errorf("the error is %q", got)
	}
}
