//go:build !nogstreamer

package main

import (
	"encoding/json"
	"fmt"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"masktrack/cmd/masktrack/internal/mqtttest"
	"masktrack/cmd/masktrack/internal/natstest"
	"masktrack/cmd/masktrack/internal/web"
	"masktrack/engine/enginetest"
	"masktrack/internal/rtsptest"
)

// The miniature model's masks may be anywhere, and be lost for a while, so the zone is everywhere and patient.
const wholeGate = `{"zones":[{"name":"gate","points":[[0,0],[1,0],[1,1],[0,1]],"anchor":"mask","loiter_ms":0,"hold_ms":600000}]}`

// A witness is an MQTT client and a webhook, which must both be told the same.
type witness struct {
	*mqtttest.Broker
	t       *testing.T
	options []string
	story   []string

	mu    sync.Mutex
	posts []string
}

func newWitness(t *testing.T) *witness {
	w := &witness{Broker: mqtttest.Start(t), t: t}
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var line json.RawMessage
		_ = json.NewDecoder(r.Body).Decode(&line)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.posts = append(w.posts, string(line))
	}))
	t.Cleanup(hook.Close)
	w.options = []string{"--mqtt", w.URL(), "--webhooks", hook.URL, "--events-size=16", "--threads=1"}
	return w
}

// expect waits for the next event, as in "entered van", and for the counts after it. Where a worker was killed, an event
// may have come twice, under one id.
func (w *witness) expect(s *served, event, counts string, killed bool) {
	w.t.Helper()
	w.story = append(w.story, event)
	for receiver, lines := range map[string]func() []string{
		"the MQTT client": func() []string { return w.Heard("masktrack/door/gate/event") },
		"the webhook":     func() []string { w.mu.Lock(); defer w.mu.Unlock(); return slices.Clone(w.posts) },
	} {
		var story []string
		s.Await(event+" at "+receiver, func() bool {
			story = nil
			var last int
			for _, line := range lines() {
				var e struct {
					Event      int
					Type, Name string
				}
				if must(w.t, json.Unmarshal([]byte(line), &e)); !killed || e.Event != last {
					story, last = append(story, strings.TrimSpace(e.Type+" "+e.Name)), e.Event
				}
			}
			return len(story) >= len(w.story)
		})
		if !slices.Equal(story, w.story) {
			w.t.Fatalf("%s has had %q, want %q", receiver, story, w.story)
		}
	}
	if retained := w.Retained(); retained["masktrack/door/gate/counts"] != counts || retained["masktrack/status"] != "online" {
		w.t.Errorf("after %s the counts should be %s, but the broker has %v", event, counts, retained)
	}
	if got := s.expect(http.StatusOK, "GET", "/api/cameras/door/counts", ""); !strings.Contains(got, counts) {
		w.t.Errorf("after %s the counts should be %s, but the API has %s", event, counts, got)
	}
}

// seed waits until the camera takes commands.
func (s *served) seed(name string) {
	s.t.Helper()
	s.awaitCamera("door", web.Running, "")
	s.command(fmt.Sprintf(seedMiddle, "door", name))
}

func TestAZoneTellsAnMQTTClientOverARestartAndABrokersOutage(t *testing.T) {
	t.Parallel()
	w, camera, model := newWitness(t), rtsptest.Start(t, rtsptest.Options{Rate: 5}), enginetest.Miniature(t)
	options := append(w.options, "--data", t.TempDir(), "door="+camera.URL(rtsptest.H264))
	s := startServed(t, model, options...)
	s.seed("van")
	s.expect(http.StatusNoContent, "PUT", "/api/cameras/door/zones", wholeGate)
	w.expect(s, "entered van", `{"entered":1,"left":0,"occupancy":1}`, false)
	var page struct{ Events []struct{ Snapshot string } }
	must(t, json.Unmarshal([]byte(s.expect(http.StatusOK, "GET", "/api/events?camera=door", "")), &page))
	snapshot := s.expect(http.StatusOK, "GET", page.Events[0].Snapshot, "")
	if picture, err := jpeg.DecodeConfig(strings.NewReader(snapshot)); err != nil || picture.Width != 320 ||
		!slices.Equal(w.Heard("masktrack/door/gate/snapshot"), []string{snapshot}) {
		t.Errorf("the API's snapshot is %d wide, or the MQTT client has another: %v", picture.Width, err)
	}

	t.Log("serve is restarted")
	s.stop()
	s = startServed(t, model, options...)
	s.seed("courier")
	w.expect(s, "entered courier", `{"entered":2,"left":0,"occupancy":2}`, false)
	if s.expect(http.StatusOK, "GET", page.Events[0].Snapshot, "") != snapshot {
		t.Error("the snapshot has changed")
	}

	t.Log("the broker is away")
	s.expect(http.StatusNoContent, "DELETE", "/api/cameras/door/counts", "")
	w.expect(s, "reset", `{"entered":0,"left":0,"occupancy":2}`, false)
	w.Stop()
	s.command(`{"op":"drop","name":"courier"}`)
	s.Await("the event to be kept", func() bool {
		return strings.Contains(s.expect(http.StatusOK, "GET", "/api/events?type=left", ""), "courier")
	})
	w.Restart()
	w.expect(s, "left courier", `{"entered":0,"left":1,"occupancy":1}`, false)
	if n := len(w.Heard("masktrack/door/gate/snapshot")); n != 3 {
		t.Errorf("%d snapshots have come, want 3", n)
	}
	if strings.Contains(s.Output()+s.said(), "s3cr") {
		t.Error("the broker's password shows")
	}
}

func TestAZoneTellsAnMQTTClientOverAFailover(t *testing.T) {
	t.Parallel()
	w, camera, model := newWitness(t), rtsptest.Start(t, rtsptest.Options{Rate: 5}), enginetest.Miniature(t)
	options := append(w.options, "--nats", natstest.Start(t).URL(), "door="+camera.URL(rtsptest.H264))
	first := startServed(t, model, append(options, "--name=first")...)
	first.seed("van")
	first.expect(http.StatusNoContent, "PUT", "/api/cameras/door/zones", wholeGate)
	w.expect(first, "entered van", `{"entered":1,"left":0,"occupancy":1}`, false)
	second := startServed(t, model, append(options, "--name=second")...)
	second.seed("courier")
	w.expect(second, "entered courier", `{"entered":2,"left":0,"occupancy":2}`, false)

	first.Kill() // which has the camera, and sends to both receivers
	second.Await("the will", func() bool { return slices.Contains(w.Heard("masktrack/status"), "offline") })
	second.Await("the camera to move", func() bool { return second.cameras()[0].Worker == "second" })
	second.seed("dog")
	w.expect(second, "entered dog", `{"entered":3,"left":0,"occupancy":3}`, true)
	second.command(`{"op":"drop","name":"dog"}`)
	w.expect(second, "left dog", `{"entered":3,"left":1,"occupancy":2}`, true)
}

func TestServeReadsTheConfigOfTheManualOnAlertsHoweverItIsSaved(t *testing.T) {
	config := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(string(read(t, filepath.Join(enginetest.Root(t), "docs", "alerts.md"))))[1]
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(config)
	must(t, err)
	for _, text := range []string{config, "\ufeff" + strings.ReplaceAll(config, "\n", " \r\n"), utf16} {
		o, err := parseWithConfig(t, text)
		must(t, err)
		layout, _ := json.Marshal(o.cameras[0].Layout)
		if got := fmt.Sprint(o.notify.Broker.Location(), o.notify.Webhooks, string(layout)); got != `mqtt://broker.example:1883[https://hooks.example/cameras]`+
			`{"zones":[{"name":"gate","points":[[0.1,0.5],[0.4,0.5],[0.4,0.9]],"loiter_ms":60000}],"lines":[{"name":"path","points":[[0.5,0.2],[0.5,0.9]]}]}` {
			t.Errorf("got %s", got)
		}
	}
}

func TestServeNamesEachMistakeInAlertsAndQuotesNoSecret(t *testing.T) {
	const camera = "cameras:\n- address: rtsp://door.example\n"
	for config, want := range map[string]string{
		"mqtt: me:s3cret@broker.example":                                 "line 1: mqtt: it must begin with mqtt:// or mqtts://",
		"mqtt: mqtt://me:s3cret@broker.example/house":                    "line 1: mqtt: nothing comes after",
		"mqtt-topic: a/#":                                                "line 1: mqtt-topic: use a topic",
		"mqtt-discovery: ha/":                                            "line 1: mqtt-discovery: use a topic",
		"mqtt-ca: serve.yaml":                                            "line 1: mqtt-ca: it is for a broker",
		"mqtt: mqtts://b.example\nmqtt-ca: serve.yaml":                   "line 2: mqtt-ca: .*holds no certificate",
		"webhooks: [http://a.example, rtsp://b.example/s3cret]":          "line 1: webhooks: number 2: it must begin with http://",
		"webhooks: [http://a.example/x, b.example/s3cret]":               "line 1: webhooks: number 2: it must begin with http://",
		"webhooks: http://a.example/s3cret%":                             "line 1: webhooks: number 1: .*%25",
		"events-days: 0":                                                 "line 1: events-days: use a whole number from 1",
		camera + "  zones: gate":                                         "line 3: zones: it is a list",
		camera + "  lines:\n  - {name: a, points: [0, 0, 1, 1]}":         "line 4: points: write them like",
		camera + "  lines:\n  - {name: a, points: [[0, 0], [1, ~]]}":     "line 4: points: write them like",
		camera + "  lines:\n  - {name: a, points: [[0, 0], [640, 480]]}": `line 4: "a" has the point \[640 480\], but x and y go from 0 to 1`,
		camera + "  zones:\n  - {name: a, points: [[0, 0], [1, 1]]}":     `line 4: zone "a": a zone has from 3`,
		camera + "  zones:\n  - name: a\n    loiter: 5":                  "line 5: loiter: a zone or a line has only",
	} {
		_, err := parseWithConfig(t, config)
		if text := fmt.Sprint(err); !regexp.MustCompile(want).MatchString(text) || strings.Contains(text, "s3cret") {
			t.Errorf("%q: got %v, want %s", config, err, want)
		}
	}
}
