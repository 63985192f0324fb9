package notify

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"masktrack/cmd/masktrack/internal/mqtttest"
	"masktrack/cmd/masktrack/internal/site"
)

func optionsFor(t *testing.T, url string) Options {
	a, err := ParseBroker(url)
	check(t, err)
	return Options{Broker: a, Topic: DefaultTopic, Discovery: DefaultDiscovery}
}

// awaitEvents waits until a topic has had these, as in "entered 1, left 1".
func awaitEvents(t *testing.T, b *mqtttest.Broker, topic, want string) {
	t.Helper()
	await(t, want, func() bool { return len(b.Heard(topic)) > strings.Count(want, ",") })
	var story []string
	for _, payload := range b.Heard(topic) {
		var e struct {
			EventType string `json:"event_type"`
			ID        int
		}
		check(t, json.Unmarshal([]byte(payload), &e))
		story = append(story, fmt.Sprint(e.EventType, " ", e.ID))
	}
	if got := strings.Join(story, ", "); got != want {
		t.Errorf("%s has had %s, want %s", topic, got, want)
	}
}

// awaitRetained waits until so many topics are retained, and returns them.
func awaitRetained(t *testing.T, b *mqtttest.Broker, count int, topic string) (retained map[string]string) {
	t.Helper()
	await(t, fmt.Sprint(count, " retained topics with ", topic), func() bool {
		retained = b.Retained()
		return len(retained) == count && retained[topic] != ""
	})
	return retained
}

// From Home Assistant's mqtt/discovery.py, but for the node's id being there.
var discoveryTopic = regexp.MustCompile(`^homeassistant/(\w+)/[a-zA-Z0-9_-]+/[a-zA-Z0-9_-]+/config$`)

func TestHomeAssistantDiscoversZonesOfAnyNameUntilTheyAreGone(t *testing.T) {
	t.Parallel()
	b, r := mqtttest.Start(t), newRig(t)
	stop := r.notify(optionsFor(t, b.URL()))
	const camera, zone, at = "Hof/Tür #1\uffff", "a+b 100% {{门}}", "masktrack/Hof%2FTür %231%EF%BF%BF/a%2Bb 100%25 {{门}}/"
	const all = 2 + 2 + 10 // availability, counts and entities
	show(r.add(camera, zone), 1, "a picture")
	awaitEvents(t, b, at+"event", "entered 1")
	retained := awaitRetained(t, b, all, at+"counts")
	if got := fmt.Sprint(b.Heard(at+"snapshot"), retained[at+"counts"]); got != `[a picture]{"entered":1,"left":0,"occupancy":1}` {
		t.Errorf("got %s", got)
	}
	var entities, configs []string
	for topic, payload := range retained {
		if match := discoveryTopic.FindStringSubmatch(topic); match != nil {
			var e entity
			check(t, json.Unmarshal([]byte(payload), &e))
			topics := e.StateTopic + e.ImageTopic
			entities, configs = append(entities, strings.Join(strings.Fields(fmt.Sprintln(match[1], e.Name, filepath.Base(topics), e.ValueTemplate, e.StateClass, e.DeviceClass)), " ")), append(configs, topic)
			if strings.HasPrefix(e.Name, zone) != strings.HasPrefix(topics, at) || e.Device.Name != camera || !strings.Contains(topic, e.UniqueID) ||
				match[1] == "event" && !slices.Contains(e.EventTypes, "entered") {
				t.Errorf("%s has %s", topic, payload)
			}
			for _, a := range e.Availability {
				await(t, a.Topic+" to be online", func() bool { return b.Retained()[a.Topic] == "online" })
			}
		}
	}
	slices.Sort(entities)
	if got := strings.ReplaceAll(strings.Join(entities, "\n"), zone, "Z"); got != `binary_sensor Z occupied counts {{ 'ON' if value_json['occupancy'] > 0 else 'OFF' }} occupancy
event Z event event
event path event event
image Z snapshot snapshot
image path snapshot snapshot
sensor Z entered counts {{ value_json['entered'] }} total_increasing
sensor Z left counts {{ value_json['left'] }} total_increasing
sensor Z occupancy counts {{ value_json['occupancy'] }} measurement
sensor path in counts {{ value_json['in'] }} total_increasing
sensor path out counts {{ value_json['out'] }} total_increasing` {
		t.Errorf("the entities are:\n%s", got)
	}

	check(t, r.UpdateCamera(t.Context(), camera, func(c *site.Camera) { c.Name = "door" }))
	retained = awaitRetained(t, b, all, "masktrack/door/path/counts")
	for _, topic := range configs {
		if !strings.Contains(retained[topic], `"masktrack/door/`) || slices.Contains(b.Heard(topic), "") {
			t.Errorf("over a new name, %s has had %s", topic, b.Heard(topic))
		}
	}
	check(t, r.UpdateCamera(t.Context(), "door", func(c *site.Camera) { c.Layout.Zones = nil }))
	awaitRetained(t, b, 2+1+4, "masktrack/door/path/counts")

	stop()
	check(t, r.RemoveCamera(t.Context(), "door")) // while nobody is there to tell the broker
	await(t, "the site to be offline", func() bool { return b.Retained()["masktrack/status"] == "offline" })
	r.notify(optionsFor(t, b.URL()))
	if left := awaitRetained(t, b, 1, "masktrack/status"); left["masktrack/status"] != "online" {
		t.Errorf("left are %v", slices.Collect(maps.Keys(left)))
	}
}

func TestABrokerThatWasAwayGetsEverythingInOrderAndNoCountFalls(t *testing.T) {
	t.Parallel()
	b, r := mqtttest.Start(t), newRig(t)
	b.Stop()
	r.notify(optionsFor(t, b.URL()))
	h := r.add("door", "gate")
	for objects := range 3 {
		show(h, objects+1, fmt.Sprint("picture ", objects+1))
	}
	await(t, "the counts to be stored", func() bool {
		totals, _, _ := r.Counts(t.Context(), h.Camera())
		return totals["gate"]["entered"] == 3
	})
	r.awaitLog("cannot send events")
	b.Restart()
	awaitEvents(t, b, "masktrack/door/gate/event", "entered 1, entered 2, entered 3")
	if got := fmt.Sprint(b.Heard("masktrack/door/gate/snapshot")); got != "[picture 1 picture 2 picture 3]" {
		t.Errorf("the snapshots are %s", got)
	}
	for _, counts := range b.Heard("masktrack/door/gate/counts") {
		if !strings.Contains(counts, `"entered":3`) {
			t.Errorf("the counts have been %s", counts)
		}
	}
	r.awaitLog("events go out again")
}

func TestASnapshotThatIsTooLongForTheBrokerHoldsNoEventUp(t *testing.T) {
	t.Parallel()
	b, r := mqtttest.Start(t, "max_packet_size 2000"), newRig(t)
	o := optionsFor(t, b.URL())
	o.Topic, o.Discovery = "site/two", Off
	r.notify(o)
	h := r.add("door", "gate")
	show(h, 1, strings.Repeat("x", 3000))
	awaitEvents(t, b, "site/two/door/gate/event", "entered 1")
	connections := len(b.Heard("site/two/status"))
	show(h, 2, strings.Repeat("x", 2900))
	show(h, 3, "short")
	awaitEvents(t, b, "site/two/door/gate/event", "entered 1, entered 2, entered 3")
	if got := fmt.Sprint(b.Heard("site/two/status")[connections:], b.Heard("site/two/door/gate/snapshot")); got != "[] [short]" {
		t.Errorf("afterwards the status and the snapshots are %s", got)
	}
	awaitRetained(t, b, 4, "site/two/door/gate/counts")
}

func TestAWrongPasswordIsToldAndNotLogged(t *testing.T) {
	t.Parallel()
	b, r := mqtttest.Start(t), newRig(t)
	r.notify(optionsFor(t, "mqtt://site:s3cret@"+b.Host))
	r.awaitLog("not Authorized")
}

func TestABrokerWithTLSMustBeVouchedFor(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(nil) // for its certificate, and a port that is free afterwards
	server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	check(t, err)
	file := filepath.Join(t.TempDir(), "broker.pem")
	check(t, os.WriteFile(file, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})), 0o600))
	at := server.Listener.Addr().(*net.TCPAddr)
	b, r := mqtttest.Start(t, fmt.Sprint("listener ", at.Port, " 127.0.0.1"), "certfile "+file, "keyfile "+file), newRig(t)
	o := optionsFor(t, fmt.Sprintf("mqtts://%s:%s@%s", mqtttest.User, mqtttest.Password, at))
	stop := r.notify(o)
	r.awaitLog("unknown authority")
	stop()
	o.CA = file
	r.notify(o)
	awaitRetained(t, b, 1, "masktrack/status")
}
