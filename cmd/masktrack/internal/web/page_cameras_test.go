package web

import (
	"fmt"
	"strings"

	"masktrack/cmd/masktrack/internal/browsertest"
)

const anAddress = "rtsp://127.0.0.1/live" // which a fake never connects to

func signInAndAdd(v *visit) {
	v.Sees("#token-dialog", "Sign in")
	v.Press(testToken + "x" + browsertest.Enter)
	v.Sees("#token-dialog .fault", "not this server's token")
	v.Paste(testToken)
	v.Press(browsertest.Enter)
	v.Click("#add-first")
	v.Paste("first = " + anAddress + "\r\n")
	v.Press(browsertest.Enter + " " + markup + " = rtsp://admin@127.0.0.1/live?channel=1") // Enter is a new line
	v.Press("\t\tp@ss/$&" + browsertest.Enter)
	v.Sees("#summary", "of 2 cameras")
	want := NewCamera{Name: markup, Address: "rtsp://admin@127.0.0.1/live?channel=1", Password: "p@ss/$&"}
	if got := peek(v.fake, func() NewCamera { return v.added }); got != want {
		v.t.Errorf("added %+v, want %+v", got, want)
	}
	v.Sees(".tile.chosen .name", markup)
	v.Check(`$$("textarea, [type=password]").every((field) => !field.value) && !document.cookie && !location.search`)
}

func badLines(v *visit) {
	bad := []string{"door = " + anAddress, "ftp://me:secret@127.0.0.1/"}
	for i := range 6 {
		bad = append(bad, fmt.Sprintf("<i>clip %d.mp4", i))
	}
	v.Click("#add-first")
	v.Paste(strings.Join(append(bad[:1:1], bad...), "\n"))
	v.Click("#add-dialog .primary")
	v.Sees("#add-dialog .fault", "Added 1 of 9")
	v.Photograph("bad-lines")
	v.Sees("#add-dialog .fault", "“"+bad[0]+"”: already exists")
	for _, line := range bad[1:] {
		v.Sees("#add-dialog .fault", "“"+strings.Replace(line, "secret", "…", 1)+"”: invalid address")
	}
	v.Check(`$("[name=addresses]").value === ` + jsonOf(strings.Join(bad, "\n")))
}

func cancelWhileAdding(v *visit) {
	release := v.delay()
	v.Click("#add-first")
	v.Paste(strings.Join(gates(5), " = "+anAddress+"\n") + " = " + anAddress)
	v.Press("\tme\tsecret" + browsertest.Enter)
	v.awaitRequest()
	v.Click("#add-dialog .cancel")
	v.Click("#add")
	v.Paste("next")
	release()
	v.Sees("#notices", "Stopped, with 1 of 5 added")
	if added := peek(v.fake, func() NewCamera { return v.added }); added.Name != "north gate 1" || added.Password != "secret" {
		v.t.Errorf("the last that was added is %+v", added)
	}
	v.Check(`$("#add-dialog").open && $("[name=addresses]").value === "next" && !$("#add-dialog .primary").disabled`)
}

func editACamera(v *visit) {
	v.with(func() {
		c := &v.cameras[0]
		c.Address, c.HasPassword, c.Priority, c.State, c.Error = anAddress+"?…", true, 1, Reconnecting, "the password is wrong"
	})
	v.Sees("#camera-trouble", "Reconnecting: the password is wrong")
	v.Click("#edit")
	v.Fill("#edit-dialog [name=name]", "zoo "+markup)
	v.Fill("#edit-dialog [name=password]", " right ")
	v.Photograph("edit")
	v.Press(browsertest.Enter)
	v.Sees(".tile.chosen:last-child .name", "zoo "+markup)
	v.Sees("#camera-name", "zoo "+markup)
	if got, want := jsonOf(peek(v.fake, func() Change { return v.changed })), jsonOf(Change{Name: new("zoo " + markup), Password: new(" right ")}); got != want {
		v.t.Errorf("got %s, want %s", got, want)
	}
	v.Check(`!$("#edit-dialog").open && !$("#edit-dialog [name=password]").value`)
}

func filter(v *visit) {
	v.Sees("#camera-name", "door")
	v.Fill("#filter", "<u>gate")
	v.Sees("#no-match", "No camera's name has “<u>gate” in it")
	v.Check(`!$("#remove").checkVisibility()`)
	v.Click("#show-all")
	v.Sees("#camera-name", "door")
	v.Fill("#filter", "YA")
	v.Click("#remove")
	v.Click("#confirm")
	v.Sees("#summary", "of 1 camera")
	if left := peek(v.fake, func() string { return v.cameras[0].Name }); left != "door" {
		v.t.Errorf("%s is left, though it was the one on screen", left)
	}
}

func manyCameras(v *visit) {
	v.t.Log("only tiles in view are fetched, and keep their pixels")
	asked := func(camera string) int { return peek(v.fake, func() int { return v.asked[camera] }) }
	v.Tile("north gate 8", 640, 480).Shows(200, 300, "a === 255")
	if asked("north gate 30")+asked("north gate 60") > 0 {
		v.t.Error("it asked for tiles out of view")
	}
	v.Eval(`$("#wall").lastElementChild.scrollIntoView()`)
	v.Tile("north gate 60", 640, 480).Shows(200, 300, "a === 255")
	v.Await(v.tile.Element() + `.querySelector("canvas").width === 0`)

	v.t.Log("names can be read in any columns that are on offer, and a phone can change them")
	columns := func(count int) {
		v.t.Helper()
		v.Await(fmt.Sprintf(`getComputedStyle($("#wall")).gridTemplateColumns.split(" ").length === %[1]d && $("#columns").value === "%[1]d"`, count))
		v.Photograph(fmt.Sprint("columns-", count))
		v.Check(`$$(".tile .name").every((name) => name.clientWidth > 75) && document.documentElement.scrollWidth <= innerWidth`)
	}
	v.Click(`#columns [value="6"]`)
	columns(6)
	v.Check(`$$(".tile .name").every((name) => name.scrollWidth <= name.clientWidth)`)
	v.Resize(browsertest.Phone)
	columns(3)
	v.Check(`$("#filter").clientWidth > 120 && $("#columns").checkVisibility() && $("#columns [value='4']").disabled`)
	v.Click(`#columns [value="2"]`)
	columns(2)
}

func troubles(v *visit) {
	says := func(gate int, state, cause string) {
		v.t.Helper()
		tile := fmt.Sprintf(`[data-camera="north gate %d"] `, gate)
		v.Sees(tile+".state", state)
		v.Sees(tile+".trouble", cause)
	}
	v.with(func() {
		v.playing, v.objects, v.cameras[3].MaskAge = true, append(v.objects, van), 2200
		v.cameras[0].State, v.cameras[0].Error = Reconnecting, "the camera refuses the connection"
		v.cameras[1].State, v.cameras[1].Error = Overloaded, "9 in 10 frames have no masks"
		v.cameras[2].State, v.cameras[2].Error = Failing, "the finder does not answer"
	})
	says(1, "Reconnecting", "the camera refuses the connection")
	says(2, "Overloaded", "9 in 10 frames have no masks")
	says(3, "Failing", "the finder does not answer")
	v.Sees(`[data-camera="north gate 4"] .state`, "Masks 2 s late")
	v.Sees("#summary", "1 of 4 cameras live · 1 overloaded · 1 failing")
	v.Photograph("troubles")

	v.t.Log("a lost camera's last picture takes no clicks, and an overloaded one's does")
	v.tile.Click(600, 50)
	v.Sees("#notices", "is not live")
	v.with(func() { v.playing, v.frame = false, 1000 })
	second := v.Tile("north gate 2", 640, 480)
	v.Await(second.Element() + `.dataset.frame === "1000"`)
	second.Click(100, 100)
	v.gets(`{"op":"seed","points":[[100,100]],"frame":1000}`)

	v.t.Log("nothing is live while the server is away")
	v.stop()
	v.Sees("#banner", "Reconnecting")
	says(4, "Offline", "The server does not answer")
	v.Photograph("offline")
	v.Check(`!/\blive\b|fps|canceled/i.test($("#bar").innerText + $("#cameras-view").innerText)`)
	v.with(func() { v.playing = true })
	v.restart()
	v.Sees("#summary", "1 of 4 cameras live")
}

// restart starts a stopped server again, at its address.
func (v *visit) restart() {
	v.rig = start(v.t, Options{Address: strings.TrimPrefix(v.url, "http://")}, v.fake)
}
