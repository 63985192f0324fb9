package notify

import (
	"encoding/json"
	"fmt"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/cmd/masktrack/internal/site"
	"masktrack/engine/command"
	"masktrack/internal/version"
)

// An entity is the payload by which Home Assistant discovers one thing to show.
// See https://www.home-assistant.io/integrations/mqtt/#mqtt-discovery.
type entity struct {
	component, key string // its kind, and what tells it from its zone's others

	Name             string              `json:"name"`
	UniqueID         string              `json:"unique_id"`
	StateTopic       string              `json:"state_topic,omitempty"`
	ImageTopic       string              `json:"image_topic,omitempty"`
	ValueTemplate    string              `json:"value_template,omitempty"`
	DeviceClass      string              `json:"device_class,omitempty"`
	StateClass       string              `json:"state_class,omitempty"`
	EventTypes       []command.EventType `json:"event_types,omitempty"`
	QoS              int                 `json:"qos"`
	Availability     []availability      `json:"availability"`
	AvailabilityMode string              `json:"availability_mode"`
	Device           device              `json:"device"`
	Origin           software            `json:"origin"`
}

type availability struct {
	Topic string `json:"topic"`
}

type device struct {
	Identifiers []string `json:"identifiers"`
	software
}

type software struct {
	Name    string `json:"name"`
	Version string `json:"sw_version"`
}

// discover returns the payloads of a zone or a line, by topic. A camera is a device, which keeps its entities when it is
// renamed. No name goes into a template or an id.
func (t topics) discover(c site.Camera, zone string, counts alert.Counts) map[string]string {
	if t.discovery == Off {
		return nil
	}
	state := t.of(c.Name, zone, "counts")
	entities := []entity{
		{component: "event", key: "event", StateTopic: t.of(c.Name, zone, "event"), EventTypes: alert.Types},
		{component: "image", key: "snapshot", ImageTopic: t.of(c.Name, zone, "snapshot")},
	}
	for key := range counts {
		sensor := entity{component: "sensor", key: key, StateTopic: state, StateClass: "total_increasing", ValueTemplate: fmt.Sprintf("{{ value_json['%s'] }}", key)}
		if key == "occupancy" {
			sensor.StateClass = "measurement"
			entities = append(entities, entity{
				component: "binary_sensor", key: "occupied", StateTopic: state, DeviceClass: "occupancy",
				ValueTemplate: "{{ 'ON' if value_json['occupancy'] > 0 else 'OFF' }}",
			})
		}
		entities = append(entities, sensor)
	}
	payloads, camera := map[string]string{}, "masktrack_"+digest(c.ID)
	for _, e := range entities {
		e.Name, e.UniqueID, e.QoS = zone+" "+e.key, camera+"_"+digest(zone)+"_"+e.key, atLeastOnce
		e.Availability, e.AvailabilityMode = []availability{{t.status()}}, "all"
		if e.StateTopic == state { // an event that comes late still happened, though its camera is down by now
			e.Availability = append(e.Availability, availability{t.availability(c.Name)})
		}
		e.Device, e.Origin = device{[]string{camera}, software{c.Name, version.Number}}, software{"masktrack", version.Number}
		payload, _ := json.Marshal(e) // it holds nothing that can fail
		payloads[t.config(e.component, e.UniqueID)] = string(payload)
	}
	return payloads
}
