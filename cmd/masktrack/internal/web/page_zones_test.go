package web

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/cmd/masktrack/internal/browsertest"
	"masktrack/engine/command"
	"masktrack/zones"
)

// stored waits for the form to close, and compares the first camera's zones and lines with some in JSON.
func (v *visit) stored(text string) {
	v.t.Helper()
	v.Await(`$("#sketch").hidden && !$("dialog[open]")`)
	var got, want zones.Layout
	check(v.t, json.Unmarshal([]byte(text), &want))
	check(v.t, json.Unmarshal([]byte(jsonOf(peek(v.fake, func() Layout { return v.cameras[0].Layout }))), &got))
	for _, pair := range [][2][]zones.Shape{{got.Zones, want.Zones}, {got.Lines, want.Lines}} {
		for i := range min(len(pair[0]), len(pair[1])) {
			for k := range 2 * min(len(pair[0][i].Points), len(pair[1][i].Points)) {
				snap(&pair[0][i].Points[k/2][k%2], pair[1][i].Points[k/2][k%2], 0.015)
			}
		}
	}
	if jsonOf(got) != jsonOf(want) {
		v.t.Errorf("got  %s\nwant %s", jsonOf(got), jsonOf(want))
	}
	if sent := peek(v.fake, func() int { return len(v.commands) }); sent > 0 {
		v.t.Errorf("drawing has sent %d commands to the tracker", sent)
	}
}

func zonesByMouse(v *visit) {
	const yellow = "r > 200 && g > 160 && b < 120"
	s := v.tile
	v.Click("#draw-zone")
	for _, corner := range [][2]float64{{64, 240}, {320, 240}, {600, 20}} {
		s.Click(corner[0], corner[1])
	}
	v.Click("#undo")
	s.Click(320, 432)
	s.Click(66, 240)
	v.Paste(markup)
	v.Press(browsertest.Enter)
	gate := `"zones":[{"name":` + jsonOf(markup) + `,"points":[[0.1,0.5],[0.5,0.5],[0.5,0.9]]}]`
	v.stored(`{` + gate + `}`)

	v.t.Log("a line, whose name is refused at first, shows which way is in")
	v.Click("#draw-line")
	s.Drag(384, 120, 576, 120)
	v.Fill("#sketch [name=name]", markup)
	v.Click("#save")
	v.Sees("#sketch .fault", "the name is used twice")
	v.Fill("#sketch [name=name]", "path")
	v.Click("#save")
	v.stored(`{` + gate + `,"lines":[{"name":"path","points":[[0.6,0.25],[0.9,0.25]]}]}`)
	s.Shows(480, 132, yellow)
	v.Click("#shapes [data-kind=line] button")
	v.Click("#turn")
	v.Click("#save")
	path := `"lines":[{"name":"path","points":[[0.9,0.25],[0.6,0.25]]}]`
	v.stored(`{` + gate + `,` + path + `}`)
	s.Shows(480, 108, yellow)

	v.t.Log("counts are live, and an occupied zone stands out")
	v.Sees("#uncounted", "Only what is tracked is counted")
	s.Shows(280, 300, "r > 0 && r < 40")
	v.with(func() {
		v.cameras[0].Zones[0].Except = "dog" // as if by the API
		v.cameras[0].Counts = alert.Totals{markup: {"occupancy": 1, "entered": 5, "left": 4}, "path": {"in": 3, "out": 2}}
	})
	v.Sees("#shapes", markup+"\n1 inside · 5 entered · 4 left")
	v.Sees("#shapes", "3 in · 2 out")
	s.Shows(280, 300, "r > 60")
	v.Photograph("zones")

	v.t.Log("a change keeps what the form does not show, and Cancel keeps all")
	v.Click("#shapes [data-kind=zone] button")
	s.Drag(320, 432, 384, 432)
	s.Click(192, 192)
	s.Drag(280, 280, 344, 280)
	v.Fill("#sketch [name=name]", "gate")
	v.Fill("#sketch [name=loiter]", "1.5")
	v.Photograph("sketch")
	v.Click("#save")
	gate = `"zones":[{"name":"gate","points":[[0.2,0.5],[0.4,0.4],[0.6,0.5],[0.7,0.9]],"except":"dog","loiter_ms":1500}]`
	v.stored(`{` + gate + `,` + path + `}`)
	v.Click("#shapes [data-kind=zone] button")
	s.Click(500, 300)
	v.Click("#abandon")
	v.stored(`{` + gate + `,` + path + `}`)

	v.Click("#shapes [data-kind=line] button")
	v.Click("#reset-counts")
	v.Click("#confirm")
	v.Await(`$("#shapes [data-kind=line]").textContent.includes("0 in · 0 out")`)
	v.Click("#delete-shape")
	v.Click("#confirm")
	v.stored(`{` + gate + `}`)
}

// The crosshair starts in the middle, and moves by a fortieth of the width.
func zonesByTwo(v *visit) {
	v.Click("#draw-line")
	v.tile.Drag(384, 120, 576, 120)
	release := v.delay()
	v.Click("#save")
	v.awaitRequest()
	v.with(func() { v.cameras[0].Lines = []zones.Shape{{Name: "theirs", Points: [][2]float64{{0, 0}, {1, 1}}}} })
	release()
	v.stored(`{"lines":[{"name":"theirs","points":[[0,0],[1,1]]},{"name":"line 1","points":[[0.6,0.25],[0.9,0.25]]}]}`)
}

func zonesByKeys(v *visit) {
	right, down := strings.Repeat(browsertest.Right, 4), strings.Repeat(browsertest.Down, 3)
	v.Eval(`$("#draw-zone").focus()`)
	v.Press(browsertest.Enter)
	v.Press(" " + right + down + " ")
	v.Press("bay" + browsertest.Enter)
	v.stored(`{"zones":[{"name":"bay","points":[[0.5,0.5],[0.6,0.5],[0.6,0.6],[0.5,0.6]]}]}`)

	v.Eval(`$("#shapes button").focus()`)
	v.Press(browsertest.Enter)
	v.Press(browsertest.Left + browsertest.Right + browsertest.Delete + right + " " + right + " " + down + down + browsertest.Enter + browsertest.Backspace + "p\t" + browsertest.Enter)
	v.stored(`{"zones":[{"name":"bay","points":[[0.7,0.5],[0.6,0.6],[0.5,0.6]]}]}`)
}

func zonesByFinger(v *visit) {
	s := v.tile
	v.Click("#draw-zone")
	s.Swipe(0, 128, 432, 512, 96) // which needs no hold here
	s.Tap(320, 24)
	s.Swipe(0, 128, 432, 128, 96)
	v.Photograph("phone-sketch")
	v.Click("#save")
	v.stored(`{"zones":[{"name":"zone 1","points":[[0.8,0.9],[0.8,0.2],[0.5,0.05],[0.2,0.2]]}]}`)
}

func listOfEvents(v *visit) {
	lists := func(newest, count int) {
		v.t.Helper()
		v.Await(fmt.Sprintf(`$$("#event-list li").length === %d && $$("#event-list li").every((card, i) => card.dataset.event == %d - i)`, count, newest))
	}
	v.with(func() { v.cameras[1].Lines = []zones.Shape{{Name: markup, Points: [][2]float64{{0, 0}, {1, 1}}}} })
	v.Click("#to-events")
	v.Sees("#no-events", "No events yet")
	v.Sees("#events-state", "Live")
	for range 50 {
		v.happen(command.Entered, "door", "gate")
	}
	lists(50, 50)
	v.Await(`$("#event-list img").naturalWidth === 160`)

	v.t.Log("it resumes where it was, with nothing missed and nothing twice")
	v.stop()
	v.Sees("#events-state", "Not connected")
	v.happen(command.Left, "door", "gate")
	v.happen(command.Crossed, "yard", markup)
	v.with(func() {
		left, crossed := v.alerts[50].Event.Passage, v.alerts[51].Event.Passage
		left.Duration, left.Cause, crossed.Direction = new(4200*time.Millisecond), "hidden", "out"
	})
	v.restart()
	lists(52, 52)
	v.Sees("#event-list li:nth-child(1)", "person-3 crossed "+markup+", going out")
	v.Sees("#event-list li:nth-child(2)", "person-3 left gate after 4 s (lost from sight)")
	v.Photograph("events")
	v.Resize(browsertest.Phone)
	v.Check(`$("#events-view").scrollWidth <= innerWidth`)
	v.Photograph("phone-events")
	v.Resize(browsertest.Laptop)
	v.Click("#event-list .snapshot")
	v.Await(`$("#snapshot-dialog").open && $("#snapshot-dialog img").naturalWidth === 160`)
	v.Photograph("snapshot")
	v.Press(browsertest.Escape)

	v.t.Log("filters hold for what is listed and for what comes, and older events are fetched when asked for")
	v.Click(`#sieve [name=zone] option:last-child`)
	lists(52, 1)
	v.happen(command.Entered, "door", "gate")
	v.happen(command.Crossed, "yard", markup)
	v.Await(`$$("#event-list li").map((card) => card.dataset.event).join() === "54,52"`)
	v.Click(`#sieve [value=door]`)
	v.Await(`$$("#event-list li").length === 48 && $("#event-list li").dataset.event === "53"`)
	v.Click(`#sieve [value=entered]`)
	v.Await(`$("#event-list li:nth-child(2)")?.dataset.event === "50"`)
	v.Click("#older")
	v.Await(`$$("#event-list li").length === 51 && $("#older").hidden`)
	v.Fill("#sieve [name=class]", "unicorn")
	v.Sees("#no-events", "No events match")
}
