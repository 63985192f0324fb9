package web

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"masktrack/cmd/masktrack/internal/browsertest"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// gets waits for the next command, and compares it with one in JSON, whose coordinates may be off by a few pixels.
func (r *rig) gets(text string) {
	r.t.Helper()
	want, err := command.Parse([]byte(text))
	check(r.t, err)
	await(r.t, text, func() bool { return peek(r.fake, func() int { return len(r.commands) }) > 0 })
	var got command.Command
	r.with(func() { got, r.commands = r.commands[0], r.commands[1:] })
	snap := func(got *float64, want float64) {
		if math.Abs(*got-want) <= 2 {
			*got = want
		}
	}
	for i := range min(len(got.Points), len(want.Points)) {
		snap(&got.Points[i].X, want.Points[i].X)
		snap(&got.Points[i].Y, want.Points[i].Y)
	}
	for i := 0; i < 4 && got.Box != nil && want.Box != nil; i++ {
		snap(&got.Box[i], want.Box[i])
	}
	want.Camera = got.Camera
	if jsonOf(got) != jsonOf(want) {
		r.t.Errorf("got %s, want %s", jsonOf(got), jsonOf(want))
	}
}

// TestPage is one visit, since starting a browser costs more than all the rest.
func TestPage(t *testing.T) {
	const markup = `<b>a/b & "c"</b>`
	r := start(t, Options{Token: testToken}, newFake("w"))
	b := browsertest.Open(t, r.url)
	s := b.Tile(markup, 640, 480)

	t.Log("signing in, and adding a camera")
	b.Sees("#token-dialog", "Sign in")
	b.Press(testToken + "x" + browsertest.Enter)
	b.Sees("#token-dialog .fault", "not this server's token")
	b.Paste(testToken)
	b.Press(browsertest.Enter)
	b.Click("#add-first")
	address := strings.Replace(r.url, "http", "rtsp", 1)
	b.Paste("clip.mp4\r\n\r\n " + markup + " = " + address + "/live?channel=1\r\n")
	b.Press("\tme\tp@ss/$&" + browsertest.Enter)
	b.Sees("#add-dialog .fault", "Added 1 of 2. The rest are left above.\nLine 1: invalid address")
	b.Await(`$("[name=addresses]").value === "clip.mp4"`)
	want := NewCamera{Name: markup, Address: strings.Replace(address, "://", "://me:p%40ss%2F%24%26@", 1) + "/live?channel=1"}
	if got := peek(r.fake, func() NewCamera { return r.added }); got != want {
		t.Errorf("added %+v, want %+v", got, want)
	}
	b.Press(browsertest.Escape)
	b.Sees(".tile .name", markup)
	b.Await(`[...document.querySelectorAll("textarea, [type=password]")].every((field) => !field.value) && !document.cookie && !location.search`)

	t.Log("a click is for the frame under the button, and a box for the one at its end")
	show := func(frame int64, objects ...mask.Object) {
		r.with(func() { r.frame, r.objects = frame, objects })
		b.Await(fmt.Sprintf(`%s.dataset.frame === "%d"`, s.Element(), frame))
	}
	show(41)
	s.Hold(browsertest.LeftButton, 500, 100)
	show(42)
	s.Release(browsertest.LeftButton, 500, 100)
	r.gets(`{"op":"seed","points":[[500,100]],"frame":41}`)
	s.Hold(browsertest.LeftButton, 300, 200)
	show(43)
	s.Release(browsertest.LeftButton, 100, 50)
	r.gets(`{"op":"seed","box":[100,50,300,200],"frame":43}`)

	t.Log("masks are drawn, selected, corrected, renamed and dropped")
	show(44, mask.Object{ID: 1, Name: markup, Mask: block(100, 0, 300, 480)}, mask.Object{ID: 2, Name: "van", Mask: block(400, 300, 500, 400)})
	s.Shows(200, 470, "r > 80 && g < 20 && b < 20")
	s.Shows(450, 350, "g > 60 && r < 20")
	s.Shows(450, 410, "r + g + b === 0 && a === 255")
	b.Await(`$("#objects input").value === ` + jsonOf(markup) + ` && !$("#wall b, #objects b, #camera-name b")`)
	s.Click(450, 350)
	b.Holding(browsertest.Shift, func() { s.Click(550, 350) })
	r.gets(`{"op":"refine","name":"van","points":[[550,350]],"frame":44}`)
	b.Holding(browsertest.Control, func() { s.Click(200, 200) })
	r.gets(`{"op":"refine","name":` + jsonOf(markup) + `,"points":[[200,200]],"labels":[0],"frame":44}`)
	b.Press(browsertest.F2 + "lorry" + browsertest.Enter)
	r.gets(`{"op":"rename","name":"van","to":"lorry"}`)
	b.Await(`document.activeElement.matches("canvas")`)
	b.Press(browsertest.Delete)
	r.gets(`{"op":"drop","name":"van"}`)
	s.Hold(browsertest.RightButton, 200, 200)
	s.Release(browsertest.RightButton, 200, 200)
	r.gets(`{"op":"drop","name":` + jsonOf(markup) + `}`)

	t.Log("the keys click and draw a box")
	b.Press(browsertest.Right + browsertest.Enter)
	r.gets(`{"op":"seed","points":[[336,240]],"frame":44}`)
	b.Press(" " + browsertest.Right + browsertest.Down + browsertest.Down + " ")
	r.gets(`{"op":"seed","box":[336,240,352,272],"frame":44}`)

	t.Log("phrases, and a refusal")
	r.with(func() { r.refusal = errors.New("the finder is busy") })
	b.Click("#phrase")
	b.Press("red van" + browsertest.Enter)
	r.gets(`{"op":"find","text":"red van"}`)
	b.Sees("#notices .refused", "Could not find red van on "+markup+": the finder is busy")
	b.Click("#follow")
	b.Sees("#following", "Following red van")

	t.Log("late masks are owned up to, and the last picture of a lost camera takes no clicks")
	r.with(func() { r.playing, r.cameras[0].MaskAge = true, 2200 })
	b.Sees(".tile .state", "Masks 2 s late")
	r.with(func() { r.playing, r.cameras[0].State = false, Reconnecting })
	b.Sees(".tile .trouble", "The stream was lost")
	s.Click(600, 50)
	b.Sees("#notices", "is not live")
	r.with(func() { r.cameras[0].State = Running })

	t.Log("it outlives the server, and asks only for tiles in view")
	r.stop()
	b.Sees("#banner", "Reconnecting")
	r.with(func() {
		for i := range 60 {
			r.cameras = append(r.cameras, Camera{Name: fmt.Sprint("gate ", i+1), State: Running, Worker: "w"})
		}
		r.cameras[1].State, r.cameras[1].Error = Reconnecting, "the password is wrong"
	})
	r = start(t, Options{Token: testToken, Address: strings.TrimPrefix(r.url, "http://")}, r.fake)
	b.Sees("#summary", "60 of 61 cameras live")
	b.Sees(`[data-camera="gate 1"]`, "the password is wrong")
	b.Tile("gate 8", 640, 480).Shows(200, 300, "r > 80")
	asked := func(camera string) int { return peek(r.fake, func() int { return r.asked[camera] }) }
	if asked("gate 30")+asked("gate 60") > 0 {
		t.Error("it asked for tiles out of view")
	}
	b.Eval(`$("#wall").lastElementChild.scrollIntoView()`)
	b.Tile("gate 60", 640, 480).Shows(200, 300, "r > 80")
	b.Await(s.Element() + `.querySelector("canvas").width === 0`)

	t.Log("removing a camera")
	b.Click("#remove")
	b.Click("#confirm")
	b.Sees("#summary", "of 60 cameras")
	b.Await("!" + s.Element())
}
