package element

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"masktrack/element/internal/gsttest"
	"masktrack/engine/command"
	"masktrack/engine/enginetest/groundtest"
	"masktrack/engine/mask"
)

// Each frame of a numbered camera is a grey that gives its number, modulo greys.
const greys, greyStep = 32, 8

func numberOn(picture image.Image) int64 {
	return (int64(color.GrayModel.Convert(picture.At(8, 8)).(color.Gray).Y) + greyStep/2) / greyStep
}

// numbered plays a live camera that has one object, a, and no history. It returns once that is being tracked.
func numbered(t *testing.T, properties string) (*gsttest.Pipeline, *tape[mask.Frame]) {
	t.Helper()
	p := launch(t, "videotestsrc name=v is-live=true pattern=solid-color foreground-color=0xff000000 ! "+
		"video/x-raw,format=RGB,width=64,height=48,framerate=50/1 ! TRACK history=0 latency=20 sink_0::seeds=a:40,30,60,46 %s ! %s",
		properties, out("o"))
	source, n := p.Element("v"), 0
	source.Pad("src").OnBuffer(func(gsttest.Buffer) {
		n++
		source.Set("foreground-color", fmt.Sprint(0xff000000+n%greys*greyStep*0x010101))
	})
	frames := linesOf(t, p, "o")
	p.Start(gsttest.Playing)
	awaitTracking(p, frames, 0, "a")
	return p, frames
}

// awaitTracking waits until the model has found just those objects on a frame from some number on.
func awaitTracking(p *gsttest.Pipeline, frames *tape[mask.Frame], from int64, objects string) {
	p.Await(fmt.Sprint(objects, " from frame ", from), func() bool {
		return slices.ContainsFunc(frames.all(), func(f mask.Frame) bool { return f.TrackedFrame >= from && summary([]mask.Frame{f}) == objects })
	})
}

func replyTo(t *testing.T, p *gsttest.Pipeline, request string) (reply command.Event) {
	t.Helper()
	p.Await("the reply to "+request, func() bool {
		for _, reply = range eventsOf(t, p, command.Reply) {
			if string(reply.Request) == fmt.Sprintf("%q", request) {
				return true
			}
		}
		return false
	})
	return reply
}

func TestASlowServersBoxesAreSeededOnTheFrameThatItWasSent(t *testing.T) {
	for name, server := range map[string]struct {
		start func(testing.TB, groundtest.Model) string
		words string
	}{
		"kosmos2": {groundtest.Kosmos2, "An image of cat"},
		"seedx":   {groundtest.SeedX, "<loc-"},
		"openai":  {func(tb testing.TB, m groundtest.Model) string { return groundtest.OpenAI(tb, "pixels", m) }, "in its own words"},
	} {
		t.Run(name, func(t *testing.T) {
			var sent tape[int64]
			answer := make(chan struct{})
			finder := server.start(t, func(ctx context.Context, q groundtest.Question) []groundtest.Thing {
				sent.add(numberOn(q.Image))
				select {
				case <-answer:
				case <-ctx.Done():
				}
				return []groundtest.Thing{{Box: [4]float64{0.125, 0.125, 0.375, 0.375}}}
			})
			p, frames := numbered(t, fmt.Sprintf("finder=%q finder-timeout=600000", finder))
			defer p.SetState(gsttest.Null)
			p.Element("m").Emit("command", `{"op":"find","text":"cat","request":"r"}`)
			p.Await("the request", func() bool { return sent.len() > 0 })
			asked := int64(frames.len())
			awaitTracking(p, frames, asked+greys, "a") // while the server thinks
			answered := int64(frames.len())
			close(answer)

			reply := replyTo(t, p, "r")
			if !reply.OK || *reply.Frame%greys != sent.all()[0] || *reply.Frame > answered-greys/2 ||
				len(reply.Findings.Objects) != 1 || !reply.Findings.Objects[0].New {
				t.Fatalf("the server saw grey %v and answered at frame %d; the reply is %s", sent.all(), answered, reply.AppendJSON(nil))
			}
			wantText(t, reply.Findings.Text, server.words)
			for i, want := range [4]int{8, 6, 24, 18} {
				if got := reply.Findings.Objects[0].Box; max(got[i]-want, want-got[i]) > 1 {
					t.Errorf("the box is %v", got)
				}
			}
			awaitTracking(p, frames, answered, "acat-2")
			if e := eventsOf(t, p, command.Appeared); !slices.ContainsFunc(e, func(e command.Event) bool { return e.ID == 2 && *e.Frame == *reply.Frame }) {
				t.Errorf("it did not appear on frame %d: %+v", *reply.Frame, e)
			}
			if warnings(p) != "" {
				t.Error(warnings(p))
			}
		})
	}
}

func TestLiveTrackingOutlastsWhateverAServerDoes(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch prompt := r.FormValue("prompt"); {
		case strings.Contains(prompt, "error"):
			http.Error(w, `{"detail":"out of memory"}`, http.StatusInternalServerError)
		case strings.Contains(prompt, "senseless"):
			_, _ = fmt.Fprint(w, "<html>Sign in</html>")
		case strings.Contains(prompt, "oversized"):
			_, _ = w.Write(make([]byte, 9<<20))
		case strings.Contains(prompt, "hangs up"):
			panic(http.ErrAbortHandler)
		default:
			_, _ = fmt.Fprint(w, `{"generated_text":"","output":"An empty room","entities":[]}`)
		}
	}))
	t.Cleanup(server.Close)
	silent := groundtest.Kosmos2(t, func(ctx context.Context, _ groundtest.Question) []groundtest.Thing {
		<-ctx.Done()
		return nil
	})
	for properties, want := range map[string]map[string]string{
		fmt.Sprintf("finder=%q", "kosmos2@"+server.URL): {
			"error": "out of memory", "senseless": "not JSON", "oversized": "8 MiB", "hangs up": server.URL, "no match": "",
		},
		fmt.Sprintf("finder=%q finder-timeout=200", silent): {"slow": "200ms that finder-timeout allows"},
	} {
		p, frames := numbered(t, properties)
		for text, refusal := range want {
			p.Element("m").Emit("command", fmt.Sprintf(`{"op":"find","text":%q,"request":%[1]q}`, text))
			if reply := replyTo(t, p, text); refusal == "" {
				wantText(t, string(reply.AppendJSON(nil)), `"found":0`, "An empty room", "saw nothing")
			}
		}
		awaitTracking(p, frames, int64(frames.len()), "a")
		wantReplies(t, p, want)
		p.SetState(gsttest.Null)
	}
}
