package address

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// everyWayToShow prints an address as code might by mistake.
func everyWayToShow(a Address, err error) string {
	var shown strings.Builder
	hidden := struct{ a Address }{a}
	text, _ := json.Marshal(a)
	fmt.Fprintf(&shown, "%v %v %#v %+v %#v %s", err, a, a, hidden, hidden, text)
	slog.New(slog.NewTextHandler(&shown, nil)).Info("", "camera", a)
	if err == nil {
		shown.WriteString(a.Scrub("no " + a.Reveal() + " at " + a.Location() + " for " + strings.TrimPrefix(a.Reveal(), "rtsp")))
	}
	return shown.String()
}

func TestCameras(t *testing.T) {
	for _, c := range []struct{ text, shown, password string }{
		{" RTSP://admin:hunter2@cam.example:554/live\r\n", "rtsp://cam.example:554/live", "hunter2"},
		{"rtsp://admin:a@hunter2@cam.example/live", "rtsp://cam.example/live", "a@hunter2"},
		{"rtsps://admin:hunter2%2F@[2001:db8::1]/1", "rtsps://[2001:db8::1]/1", "hunter2/"},
		{`rtsp://admin:^{hunter2} "|\<犬>@cam.example`, "rtsp://cam.example", `^{hunter2} "|\<犬>`},
		{"rtsp://admin:12/hunter2@cam.example/live", "rtsp://cam.example/live", "12/hunter2"},
		{"rtsp://admin:12#hunter2@cam.example/live", "rtsp://cam.example/live", "12#hunter2"},
		{"rtsp://admin:a@b/hunter2@cam.example/live", "rtsp://cam.example/live", "a@b/hunter2"},
		{"rtsp://admin:ab/hunter2==@cam.example/live", "rtsp://cam.example/live", "ab/hunter2=="},
		{"rtsp://admin:hunter2%@cam.example", "rtsp://cam.example", "hunter2%"},
		{"rtsp://admin:hunter2@cam.example:65535", "rtsp://cam.example:65535", "hunter2"},
		{"https://admin:hunter2@cam.example/video.mjpg", "https://cam.example/video.mjpg", "hunter2"},
		{"rtsp://cam.example/live?user=admin&pwd=hunter2", "rtsp://cam.example/live?…", ""},
		{"rtsp://cam.example/live?pwd=a@hunter2", "rtsp://cam.example/live?…", ""},
		{"rtsp://cam.example/user=admin_password=hunter2_channel=1", "rtsp://cam.example/user=…", ""},
		{"rtsp://cam.example/live@main", "rtsp://cam.example/live@main", ""},
		{"rtsp://cam:554/live?pwd=a@hunter2", "", ""},
		{"rtsp://admin:hunter2@cam.example/live@main", "", ""},
		{"rtsp://admin:hunter2@cam.example/a ! filesink", "", ""},
		{"rtsp://admin:hunter2\r\nX: y@cam.example/a", "", ""},
		{"rtsp://admin:hunter2@cam.example:65536", "", ""},
		{"rtsp://admin:hunter2@cam.example:0/live", "", ""},
		{"rtsp://admin:hunter2@cam.example:/live", "", ""},
		{"rtsp://admin:hunter2@[2001:db8::1]:", "", ""},
		{"rtsp://2001:db8::1/live", "", ""},
		{"rtsp://admin:hunter2:554/live", "", ""},
		{"rtsp://admin:hunter2", "", ""},
		{"admin:hunter2@cam.example", "", ""},
		{"file:///hunter2", "", ""},
		{"rtsp-sdp://hunter2", "", ""},
		{"rtsp:///hunter2", "", ""},
	} {
		a, err := ParseCamera(c.text)
		if a.String() != c.shown || (err != nil) != (c.shown == "") || a.Logins()[0].Password != c.password {
			t.Errorf("%q gave %q with %q, %v", c.text, a, a.Logins(), err)
		}
		if shown := everyWayToShow(a, err); strings.Contains(shown, "hunter2") {
			t.Errorf("%q shows in %s", c.text, shown)
		}
	}
}

func TestWhatIsOpened(t *testing.T) {
	for _, c := range []struct {
		text     string
		kind     Kind
		location string
	}{
		{" a%20b.mp4", File, " a%20b.mp4"},
		{"odd/rtsp://a.mp4", File, "odd/rtsp://a.mp4"},
		{"file:///a%20b.mp4", File, "/a b.mp4"},
		{"FILE://localhost/100%.mp4", File, "/100%.mp4"},
		{"/dev/video12", Device, "/dev/video12"},
		{"/dev/v4l/by-id/usb-0", Device, "/dev/v4l/by-id/usb-0"},
		{"v4l2:///dev/door", Device, "/dev/door"},
		{"rtsp://u:p@cam/a%2fb?c=%7e", RTSP, "rtsp://cam/a%2fb?c=%7e"},
		{"rtsps://cam/a", RTSP, "rtsps://cam:322/a"},
		{"rtsps://cam:554/a", RTSP, "rtsps://cam:554/a"},
		{"http://u:p@cam/a.m3u8", HTTP, "http://cam/a.m3u8"},
		{"", 0, ""}, {"file://a.mp4", 0, ""}, {"ftp://cam/a", 0, ""},
	} {
		if a, err := Parse(c.text); a.Kind() != c.kind || a.Location() != c.location || (err != nil) != (c.kind == 0) {
			t.Errorf("%q is %v at %q, %v", c.text, a.Kind(), a.Location(), err)
		}
	}
}

func TestAnyPasswordReachesTheCameraAndIsNeverShown(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 1))
	for range 2000 {
		password := "SECRET"
		for range random.IntN(5) {
			password += []string{"@", ":", "/", "?", "#", "=", " ", "%", "%41", "^", "犬", "SECRET"}[random.IntN(12)]
		}
		escaped, err := Parse("rtsp://" + url.UserPassword("admin", password).String() + "@cam:554/live")
		if err != nil || escaped.Location() != "rtsp://cam:554/live" || escaped.Logins()[0] != (Login{"admin", password}) {
			t.Fatalf("with %q escaped, got %v with %q, %v", password, escaped, escaped.Logins(), err)
		}
		typed, err := Parse("rtsp://admin:" + password + "@cam:554/live")
		if err == nil && (typed.Location() != "rtsp://cam:554/live" || !slices.Contains(typed.Logins(), Login{"admin", password})) ||
			err != nil && !strings.Contains(password, "@") {
			t.Fatalf("with %q as typed, got %v with %q, %v", password, typed, typed.Logins(), err)
		}
		for _, form := range []string{"rtsp://admin:%s@cam/live", "rtsp://cam/live?password=%s", "rtsp://cam:554/user=admin&password=%s/live"} {
			text := fmt.Sprintf(form, password)
			if a, err := Parse(text); strings.Contains(fmt.Sprint(a, err, a.Scrub(a.Reveal())), "SECRET") {
				t.Fatalf("%s is shown as %q, %v", text, a, err)
			}
		}
	}
}

func TestNoGapInATextGivesAPasswordAway(t *testing.T) {
	const text = "the camera at rtsp://cam.example:554/live wants another user name or password"
	for _, secret := range []string{"camera", "password", "554", "live", "a"} {
		if a, err := Parse("rtsp://admin:" + secret + "@cam.example:554/live"); err != nil || a.Scrub(text) != text {
			t.Errorf("with the password %q: %s, %v", secret, a.Scrub(text), err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("rtsp://admin:p@ss@[::1]:554/a/b?c=d")
	f.Add("file:///a%20b")
	f.Fuzz(func(t *testing.T, text string) {
		if a, err := Parse(text); err == nil {
			if again, err := Parse(a.Reveal()); err != nil || !again.Equal(a) {
				t.Fatalf("it is stored as %q, which gives %v", a.Reveal(), err)
			}
		}
	})
}

func TestAMistypedOrUnclearAddressIsRefusedWithoutItsPassword(t *testing.T) {
	for _, text := range []string{"rtsp:/admin:SECRET@cam/live", "rtsp//admin:SECRET@cam", "admin:SECRET@192.0.2.5/live", "rtsp://camera:554/SECRET@main"} {
		if _, err := Parse(text); err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestWithLogin(t *testing.T) {
	for _, c := range []struct {
		text      string
		given, is Login
	}{
		{"rtsp://host/a?b=1", Login{"me@home", "p@:/?#%40 ä"}, Login{"me@home", "p@:/?#%40 ä"}},
		{"rtsp://admin@host/a?b=1", Login{"", "new"}, Login{"admin", "new"}},
		{"rtsp://admin:o%2Fld@host/a?b=1", Login{"me", ""}, Login{"me", "o/ld"}},
		{"rtsp://host/a?b=1", Login{}, Login{}},
	} {
		a, _ := ParseCamera(c.text)
		if a, err := a.WithLogin(c.given); err != nil || a.Logins()[0] != c.is || a.Location() != "rtsp://host/a?b=1" {
			t.Errorf("%s with %v: got %q, %v", c.text, c.given, a.Reveal(), err)
		}
	}
}
