package engine

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"masktrack/engine/command"
)

func TestARenamedObjectKeepsItsIDAndItsMasks(t *testing.T) {
	e := start(t, Config{}, nil)
	renamed, plain := e.NewCamera("door"), e.NewCamera("door")
	seeds := []string{`{"op":"seed","name":"a","box":[8,8,40,30]}`, `{"op":"seed","name":"b","box":[20,10,50,40]}`}
	for _, c := range []*Camera{renamed, plain} {
		track(t, c, frame(t, 0, 0, seeds...))
	}
	rename := func(from, to string) string { return fmt.Sprintf(`{"op":"rename","name":%q,"to":%q}`, from, to) }
	r := track(t, renamed, frame(t, 0, 1, rename("a", "b"), rename("x", "y"), rename("a", "a"), rename("a", "c")))
	var replies []string
	for _, e := range r.Events {
		if e.Type == command.Reply {
			replies = append(replies, fmt.Sprintf("%d:%s:%s", e.ID, e.Name, e.Error))
		}
	}
	want := `0:a:test line 1: camera "door" already has an object named "b" 0:x:test line 2: camera "door" has no object named "x" 1:a: 1:c:`
	if got := strings.Join(replies, " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	objects := track(t, plain, frame(t, 0, 1)).Frame.Objects
	if objects[0].Name = "c"; !reflect.DeepEqual(r.Frame.Objects, objects) {
		t.Errorf("got  %+v\nwant %+v", r.Frame.Objects, objects)
	}
}

func TestAFollowedObjectIsKeptOnceItHasBeenNamed(t *testing.T) {
	c := start(t, Config{}, nil).NewCamera("door")
	seed := `{"op":"seed","name":%q,"class":"van","followed":true,"box":[8,8,40,30]}`
	track(t, c, frame(t, 0, 0, fmt.Sprintf(seed, "van-1"), fmt.Sprintf(seed, "van-2")))
	r := track(t, c, frame(t, 0, 1, `{"op":"rename","name":"van-2","to":"ours"}`))
	for n := range int64(3) { // follow now looks for something else
		f := frame(t, 0, 2+n)
		f.Elapsed, f.Looks = time.Duration(1+n)*DefaultHold, []Look{{}}
		r = track(t, c, f)
	}
	if objects := r.Frame.Objects; len(objects) != 1 || objects[0].Name != "ours" {
		t.Errorf("got %s, want the named one alone", story(r))
	}
}
