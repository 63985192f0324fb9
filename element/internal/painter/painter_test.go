package painter

import (
	"log"
	"testing"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/gsttest"
	"masktrack/element/internal/meta"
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

func TestLiveVideoNeverWaitsForFonts(t *testing.T) {
	for _, live := range []bool{false, true} {
		p := gsttest.Launch(t, "videotestsrc num-buffers=1 is-live=%v ! queue ! maskoverlay name=o ! fakesink", live)
		p.Run()
		if got := p.Element("o").Impl().(*painter).overlay.Live; got != live {
			t.Errorf("with is-live=%v, Live is %v", live, got)
		}
	}
}
