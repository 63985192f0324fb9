package worker

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"masktrack/cmd/masktrack/internal/site"
	"masktrack/cmd/masktrack/internal/web"
)

func listedAt(t *testing.T, name, address string) Listed {
	t.Helper()
	a, err := site.ParseAddress(address)
	must(t, err)
	return Listed{Camera: site.Camera{Name: name, Address: a}}
}

func changeOf(t *testing.T, body string) (c web.Change) {
	t.Helper()
	must(t, json.Unmarshal([]byte(body), &c))
	return c
}

func TestAStoredPasswordStaysWithItsCamera(t *testing.T) {
	const rtsp, http = "rtsp://admin:50%40@cam.example/1?a=b", "http://admin:old@cam.example/1"
	private := site.CameraInfo{Camera: listedAt(t, "ward", "rtsp://admin:old@nvr.example/2").Camera}
	private.Private = true
	for _, c := range []struct{ old, change, want string }{
		{rtsp, `{"follow":"van"}`, rtsp},
		{rtsp, `{"address":"rtsp://cam.example/1?…"}`, rtsp},
		{rtsp, `{"password":"p@ss"}`, "rtsp://admin:p%40ss@cam.example/1?a=b"},
		{rtsp, `{"user":"me"}`, "rtsp://me:50%40@cam.example/1?a=b"},
		{rtsp, `{"password":""}`, "rtsp://cam.example/1?a=b"},
		{rtsp, `{"address":"rtsp://CAM.example/2"}`, "rtsp://admin:50%40@CAM.example/2"},
		{rtsp, `{"address":"rtsp://me@cam.example/2"}`, "rtsp://me:50%40@cam.example/2"},
		{rtsp, `{"address":"rtsp://new.example/1","password":"new"}`, "rtsp://admin:new@new.example/1"},
		{rtsp, `{"address":"rtsp://me:new@new.example/1"}`, "rtsp://me:new@new.example/1"},
		{rtsp, `{"address":"rtsp://new.example/1","password":""}`, "rtsp://new.example/1"},
		{"rtsp://cam.example/1", `{"address":"rtsp://new.example/1"}`, "rtsp://new.example/1"},
		{rtsp, `{"address":"rtsp://new.example/1"}`, "refused: another host"},
		{rtsp, `{"address":"rtsp://admin@new.example/1","user":"me"}`, "refused: another host"},
		{rtsp, `{"address":"rtsp://cam.example:8554/1"}`, "refused: another host"},
		{rtsp, `{"address":"http://cam.example/1"}`, "refused: another host"},
		{rtsp, `{"address":"rtsp://cam.example/2?…"}`, "refused: not shown"},
		{rtsp, `{"address":"clip.mp4"}`, "refused: must begin with"},
		{http, `{"address":"http://cam.example/reboot"}`, "refused: another HTTP path"},
	} {
		a, err := readdress(listedAt(t, "door", c.old).Camera, changeOf(t, c.change), false)
		if why, refused := strings.CutPrefix(c.want, "refused: "); refused != (err != nil) ||
			refused && !strings.Contains(err.Error(), why) || !refused && a.Reveal() != c.want {
			t.Errorf("%s with %s: got %s, %v; want %s", c.old, c.change, a.Reveal(), err, c.want)
		}
	}
}

func TestAClearCamerasPasswordOpensNoPrivateStream(t *testing.T) {
	s := openSite(t)
	front := Front(s)
	moveDoor := func(path string) error {
		return front.ChangeCamera(t.Context(), "door", web.Change{Address: new("rtsp://nvr.example/" + path)})
	}
	_, err := front.AddCamera(t.Context(), web.NewCamera{Name: "door", Address: "rtsp://admin:old@nvr.example/1"})
	must(t, err)
	must(t, moveDoor("2"))
	_, err = front.AddCamera(t.Context(), web.NewCamera{Name: "ward", Address: "rtsp://admin:old@192.0.2.7/3", Private: true})
	must(t, err)
	beside := moveDoor("3")
	must(t, s.RemoveCamera(t.Context(), "ward"))
	for when, err := range map[string]error{"beside it": beside, "after its removal": moveDoor("3")} {
		if err == nil || !strings.Contains(err.Error(), "might open a private camera") {
			t.Errorf("%s: %v", when, err)
		}
	}
}

func TestAChangeIsMadeWhollyOrNotAtAll(t *testing.T) {
	s := openSite(t)
	_, err := Front(s).AddCamera(t.Context(), web.NewCamera{Name: "door", Address: "rtsp://cam.example/1", Private: true})
	must(t, err)
	for body, want := range map[string]error{
		`{"name":"gate","private":false}`: web.ErrPrivate, `{"name":"gate","priority":101}`: web.ErrInvalid, `{"follow":"van","name":""}`: web.ErrInvalid,
	} {
		if err := Front(s).ChangeCamera(t.Context(), "door", changeOf(t, body)); !errors.Is(err, want) {
			t.Errorf("%s: got %v", body, err)
		}
	}
	if c, err := Front(s).Camera("door"); err != nil || !c.Private || c.Follow != "" {
		t.Errorf("the camera is %+v, %v", c, err)
	}
}

func TestEditsOutlastAListThatHasNotChanged(t *testing.T) {
	s := openSite(t)
	enlist := func(want string, list ...Listed) {
		t.Helper()
		must(t, Enlist(t.Context(), s, list))
		got := ""
		for _, c := range s.Cameras() {
			got += fmt.Sprintf("%s=%s ", c.Name, c.Address.Reveal())
		}
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	door, unnamed := listedAt(t, "door", "rtsp://u:wrong@a/"), listedAt(t, "", "rtsp://b/")
	enlist("b=rtsp://b/ door=rtsp://u:wrong@a/ ", door, unnamed)
	must(t, Front(s).ChangeCamera(t.Context(), "door", changeOf(t, `{"name":"gate","password":"right"}`)))
	must(t, Front(s).ChangeCamera(t.Context(), "b", changeOf(t, `{"name":"door","address":"rtsp://c/"}`)))
	enlist("door=rtsp://c/ gate=rtsp://u:right@a/ ", door, unnamed)
	enlist("door=rtsp://c/ gate=rtsp://u:newer@a/ ", listedAt(t, "door", "rtsp://u:newer@a/"), unnamed)
	enlist("door=rtsp://c/ gate=rtsp://u:newer@a/ ", listedAt(t, "door", "rtsp://c/"), listedAt(t, "gate", "rtsp://u:newer@a/"))
}
