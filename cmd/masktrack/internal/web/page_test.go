package web

import (
	"fmt"
	"math"
	"testing"

	"masktrack/cmd/masktrack/internal/browsertest"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

const markup = `<b>a/b & "c"</b>` // a name that must stay text

// TestPage shares one browser among visits, each to a server of its own.
func TestPage(t *testing.T) {
	browser := browsertest.Start(t)
	for _, test := range []struct {
		name    string
		screen  browsertest.Screen
		token   string
		cameras []string
		run     func(*visit)
	}{
		{"SignInAndAdd", browsertest.Laptop, testToken, nil, signInAndAdd},
		{"BadLines", browsertest.Laptop, "", nil, badLines},
		{"CancelWhileAdding", browsertest.Laptop, "", nil, cancelWhileAdding},
		{"EditACamera", browsertest.Laptop, "", []string{"door", "yard"}, editACamera},
		{"MouseAndKeys", browsertest.Laptop, "", []string{markup}, mouseAndKeys},
		{"LateReplies", browsertest.Laptop, "", []string{"door"}, lateReplies},
		{"Parts", browsertest.Laptop, "", []string{"door"}, parts},
		{"Fingers", browsertest.Phone, "", gates(4), fingers},
		{"Filter", browsertest.Laptop, "", []string{"door", "yard"}, filter},
		{"ManyCameras", browsertest.Laptop, "", gates(60), manyCameras},
		{"Troubles", browsertest.Laptop, "", gates(4), troubles},
		{"ZonesByMouse", browsertest.Laptop, "", []string{"door", "yard"}, zonesByMouse},
		{"ZonesByKeys", browsertest.Laptop, "", []string{"door"}, zonesByKeys},
		{"ZonesByFinger", browsertest.Phone, "", gates(4), zonesByFinger},
		{"ZonesByTwo", browsertest.Laptop, "", []string{"door"}, zonesByTwo},
		{"Events", browsertest.Laptop, "", []string{"door", "yard"}, listOfEvents},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := start(t, Options{Token: test.token}, newFake("w", test.cameras...))
			v := &visit{rig: r, Browser: browser.Visit(t, r.url, test.screen)}
			if len(test.cameras) > 0 {
				v.tile = v.Tile(test.cameras[0], 640, 480)
				v.show(40)
			}
			test.run(v)
		})
	}
}

func gates(count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint("north gate ", i+1))
	}
	return names
}

// A visit is the page, in front of a fake.
type visit struct {
	*rig
	*browsertest.Browser
	tile browsertest.Tile // of the first camera
}

// show waits until the first camera's tile has a new frame.
func (v *visit) show(frame int64, objects ...mask.Object) {
	v.t.Helper()
	v.with(func() { v.frame, v.objects = frame, objects })
	v.Await(fmt.Sprintf(`%s?.dataset.frame === "%d"`, v.tile.Element(), frame))
}

// delay keeps the replies to commands, to new cameras and to zones back, until they are released.
func (v *visit) delay() (release func()) {
	hold := make(chan struct{})
	v.with(func() { v.hold = hold })
	return func() {
		v.t.Helper()
		v.awaitRequest()
		close(hold)
	}
}

func (v *visit) awaitRequest() {
	v.t.Helper()
	await(v.t, "a request to hold back", func() bool { return peek(v.fake, func() int { return v.held }) > 0 })
}

// snap puts a coordinate where it is wanted, if it is within what a pixel of the screen may cover.
func snap(got *float64, want, slack float64) {
	if math.Abs(*got-want) <= slack {
		*got = want
	}
}

// gets waits for the next command, and compares it with one in JSON.
func (v *visit) gets(text string) {
	v.t.Helper()
	want, err := command.Parse([]byte(text))
	check(v.t, err)
	await(v.t, text, func() bool { return peek(v.fake, func() int { return len(v.commands) }) > 0 })
	var got command.Command
	v.with(func() { got, v.commands = v.commands[0], v.commands[1:] })
	for i := range min(len(got.Points), len(want.Points)) {
		snap(&got.Points[i].X, want.Points[i].X, 3)
		snap(&got.Points[i].Y, want.Points[i].Y, 3)
	}
	for i := 0; i < 4 && got.Box != nil && want.Box != nil; i++ {
		snap(&got.Box[i], want.Box[i], 3)
	}
	want.Camera = got.Camera
	if jsonOf(got) != jsonOf(want) {
		v.t.Errorf("got %s, want %s", jsonOf(got), jsonOf(want))
	}
}
