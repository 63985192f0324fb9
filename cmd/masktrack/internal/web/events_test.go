package web

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/engine/command"
)

func TestZonesAreSetAndTheirCountsReset(t *testing.T) {
	r := start(t, Options{}, newFake("here", "door"))
	const gate = `{"zones":[{"name":"gate","points":[[0.1,0.5],[0.4,0.5],[0.4,0.9]],"loiter_ms":0}],"lines":[]}`
	r.expect(http.StatusOK, `"zones":[],"lines":[],"counts":{}`, "GET /api/cameras", "")
	r.expect(http.StatusNoContent, "", "PUT /api/cameras/door/zones", gate)
	for body, why := range map[string]string{
		`{}`: "neither zones nor lines", `null`: "neither zones nor lines", `{"zone":[]}`: `unknown field \"zone\"`,
		`{"lines":[{"name":"a","points":[[0,0],[1]]}]}`:   "point 2",
		`{"zones":[{"name":"a","points":[[0,0],[1,1]]}]}`: `zone \"a\"`,
	} {
		r.expect(http.StatusBadRequest, why, "PUT /api/cameras/door/zones", body)
	}
	r.expect(http.StatusOK, gate, "GET /api/cameras/door/zones", "")
	r.expect(http.StatusNotFound, "", "PUT /api/cameras/yard/zones", gate)

	r.with(func() { r.cameras[0].Counts = alert.Totals{"gate": {"entered": 2}, "path": {"in": 3}} })
	r.expect(http.StatusBadRequest, "zone is empty", "DELETE /api/cameras/door/counts?zone=", "")
	r.expect(http.StatusNoContent, "", "DELETE /api/cameras/door/counts?zone=gate", "")
	r.expect(http.StatusOK, `{"counts":{"gate":{"entered":0},"path":{"in":3}}}`, "GET /api/cameras/door/counts", "")
}

func TestZonesThatWereNotReadOrSentAreNotOverwritten(t *testing.T) {
	r := start(t, Options{}, newFake("here", "door"))
	const zones, lines = `"zones":[{"name":"gate","points":[[0,0],[1,0],[1,1]]}]`, `"lines":[{"name":"path","points":[[0,0],[1,1]]}]`
	read := r.do("GET /api/cameras/door/zones", "").header.Get("ETag")
	r.expect(http.StatusNoContent, "", "PUT /api/cameras/door/zones", "{"+lines+"}", "If-Match", read)
	r.expect(http.StatusPreconditionFailed, "have changed", "PUT /api/cameras/door/zones", "{"+zones+`,"lines":[]}`, "If-Match", read)
	r.expect(http.StatusNoContent, "", "PUT /api/cameras/door/zones", "{"+zones+"}")
	r.expect(http.StatusOK, "{"+zones+","+lines+"}", "GET /api/cameras/door/zones", "")
}

func TestEventsAreListedAndFiltered(t *testing.T) {
	r := start(t, Options{}, newFake("here", "door", "yard"))
	r.expect(http.StatusOK, `{"events":[],"latest":0,"more":false}`, "GET /api/events", "")
	r.happen(command.Entered, "door", "gate")
	r.happen(command.Left, "door", "gate")
	r.happen(command.Crossed, "yard", "path")
	for query, want := range map[string]string{
		"": "[{3} {2} {1}] false", "limit=2": "[{3} {2}] true", "before=3&limit=2": "[{2} {1}] false", "camera=yard": "[{3}] false",
		"zone=gate&type=left,crossed": "[{2}] false", "class=van": "[] false", "camera=&type=&since=": "[{3} {2} {1}] false",
		"since=2026-05-01T10:00:02+02:00&until=2026-05-01T08:00:03Z": "[{2}] false",
	} {
		var page struct {
			Events []struct{ Event int }
			More   bool
		}
		check(t, json.Unmarshal([]byte(r.expect(http.StatusOK, `"latest":3`, "GET /api/events?"+query, "").body), &page))
		if got := fmt.Sprint(page.Events, page.More); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
	for query, why := range map[string]string{
		"type=enter": "must be among", "since=today": "since must be a time", "limit=1001": "from 1 to 1000", "before=-1": "before must be", "zones=gate": "unknown parameter",
	} {
		r.expect(http.StatusBadRequest, why, "GET /api/events?"+query, "")
	}
	r.expect(http.StatusNotFound, "no camera", "GET /api/events?camera=dock", "")
	r.expect(http.StatusOK, `{"event":1,"time":"2026-05-01T08:00:01Z","snapshot":"/api/events/1/snapshot","type":"entered","camera":"door",`, "GET /api/events", "")
	r.expect(http.StatusOK, string(black()), "GET /api/events/1/snapshot", "")
	r.expect(http.StatusNotFound, "", "GET /api/events/4/snapshot", "")
}

func TestTheStreamOfEventsResumesFromAnID(t *testing.T) {
	r := start(t, Options{}, newFake("here", "door"))
	r.happen(command.Entered, "door", "gate")
	r.happen(command.Left, "door", "gate")
	readers := map[string]*json.Decoder{}
	wants := map[string][]int{"": {3, 4}, "after=0": {1, 2, 3, 4}, "after=1&type=left": {2, 4}}
	for query := range wants {
		response, err := r.open(t.Context(), "GET /api/events/stream?"+query, nil)
		check(t, err)
		defer response.Body.Close()
		readers[query] = json.NewDecoder(bufio.NewReader(response.Body))
	}
	r.happen(command.Entered, "door", "gate")
	r.happen(command.Left, "door", "gate")
	for query, ids := range wants {
		for _, want := range ids {
			var line struct{ Event int }
			if check(t, readers[query].Decode(&line)); line.Event != want {
				t.Errorf("%s: got event %d, want %d", query, line.Event, want)
			}
		}
	}
}
