package element

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"masktrack/element/internal/gsttest"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
)

// TestMain also fails if the tests leave any GStreamer object alive.
func TestMain(m *testing.M) {
	if err := gsttest.Init(); err != nil {
		log.Fatal(err)
	}
	if err := Register(); err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	gsttest.CheckLeaks()
	os.Exit(code)
}

// waitingFrames is how many of a camera's frames wait behind the one in hand, outside realtime mode.
const waitingFrames = 1

const seedBox = `sink_0::seeds="a:8,8,40,30"`

// launch builds a pipeline in which TRACK stands for a masktrack named m that has the miniature model. However long
// things take, it sends no stats and no stalls and its masks do not go stale, unless the test sets those properties.
func launch(t *testing.T, format string, args ...any) *gsttest.Pipeline {
	t.Helper()
	track := fmt.Sprintf("masktrack name=m device=cpu threads=1 stats-interval=0 stall-timeout=0 max-age=3600000 model=%q", enginetest.Miniature(t))
	return gsttest.Launch(t, "%s", strings.ReplaceAll(fmt.Sprintf(format, args...), "TRACK", track))
}

// video is a source of n small frames, or of endless ones if n is -1.
func video(n int) string {
	return fmt.Sprintf("videotestsrc num-buffers=%d pattern=smpte75 horizontal-speed=1 ! "+
		"video/x-raw,format=I420,width=64,height=48,framerate=10/1", n)
}

// liveVideo is an endless live source of small frames.
func liveVideo(rate int) string {
	return fmt.Sprintf("videotestsrc is-live=true pattern=smpte75 horizontal-speed=1 ! "+
		"video/x-raw,format=I420,width=64,height=48,framerate=%d/1", rate)
}

// out turns video into result lines, which linesOf(p, name) collects.
func out(name string) string { return "maskenc ! fakesink name=" + name }

func seedLine(name, more string) string {
	return fmt.Sprintf(`{"op":"seed","name":%q,"request":%[1]q,"box":[8,8,40,30]%s}`, name, more) + "\n"
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "commands.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// A tape collects values from streaming threads.
type tape[T any] struct {
	mu     sync.Mutex
	values []T
}

func (r *tape[T]) add(v T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.values = append(r.values, v)
}

func (r *tape[T]) all() []T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.values)
}

func (r *tape[T]) last() T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.values[len(r.values)-1]
}

func (r *tape[T]) len() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.values)
}

// record collects something from each buffer that passes a pad.
func record[T any](pad gsttest.Object, pick func(gsttest.Buffer) T) *tape[T] {
	r := new(tape[T])
	pad.OnBuffer(func(b gsttest.Buffer) { r.add(pick(b)) })
	return r
}

// recordJSON collects the buffers that pass a pad, each of which must be one line.
func recordJSON[T any](t *testing.T, pad gsttest.Object) *tape[T] {
	return record(pad, func(b gsttest.Buffer) (v T) {
		line := string(b.Bytes())
		if err := json.Unmarshal([]byte(line), &v); err != nil || strings.Index(line, "\n") != len(line)-1 {
			t.Errorf("%q is not one line of JSON: %v", line, err)
		}
		return v
	})
}

func linesOf(t *testing.T, p *gsttest.Pipeline, sink string) *tape[mask.Frame] {
	return recordJSON[mask.Frame](t, p.Element(sink).Pad("sink"))
}

// eventsOf returns the events of a type that have been posted on the bus.
func eventsOf(t *testing.T, p *gsttest.Pipeline, kind command.EventType) (events []command.Event) {
	t.Helper()
	for _, text := range p.Messages(gsttest.Event) {
		var event command.Event
		if err := json.Unmarshal([]byte(text), &event); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if event.Type == kind {
			events = append(events, event)
		}
	}
	return events
}

// wantReplies checks that each request had exactly one reply: a success if its text is "", else a refusal with it.
func wantReplies(t *testing.T, p *gsttest.Pipeline, want map[string]string) {
	t.Helper()
	replies := eventsOf(t, p, command.Reply)
	for request, text := range want {
		found := slices.DeleteFunc(slices.Clone(replies), func(e command.Event) bool {
			return string(e.Request) != fmt.Sprintf("%q", request)
		})
		if len(found) != 1 || found[0].OK != (text == "") || !strings.Contains(found[0].Error, text) {
			t.Errorf("replies to %s = %+v, want one with the error %q", request, found, text)
		}
	}
}

// summary gives each frame's object names, as in "a ab -" for three frames.
func summary(frames []mask.Frame) string {
	words := make([]string, len(frames))
	for i, f := range frames {
		for _, o := range f.Objects {
			words[i] += o.Name
		}
		if words[i] == "" {
			words[i] = "-"
		}
	}
	return strings.Join(words, " ")
}

func wantObjects(t *testing.T, frames *tape[mask.Frame], want string) {
	t.Helper()
	if got := summary(frames.all()); got != want {
		t.Errorf("objects on each frame = %q, want %q", got, want)
	}
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q does not contain %q", got, part)
		}
	}
}

func warnings(p *gsttest.Pipeline) string { return strings.Join(p.Messages(gsttest.Warning), "\n") }
