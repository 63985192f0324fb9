package element

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"slices"
	"testing"

	"masktrack/element/internal/gsttest"
	"masktrack/element/internal/meta"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/xtest"
)

// The two squares in the picture of windowPipeline's camera 1.
var orangeSquare, blueSquare = image.Rect(60, 100, 100, 140), image.Rect(200, 100, 240, 140)

// windowPipeline is a wall whose second tile is at twice its camera's size.
const windowPipeline = `masktrack name=m model=%s device=cpu search=near input-size=320 max-objects=4 history=60000
	videotestsrc pattern=solid-color foreground-color=0xffff8000 ! video/x-raw,width=40,height=40,framerate=2/1 ! scene.
	videotestsrc pattern=solid-color foreground-color=0xff0040ff ! video/x-raw,width=40,height=40,framerate=2/1 ! scene.
	compositor name=scene background=black sink_0::xpos=60 sink_0::ypos=100 sink_1::xpos=200 sink_1::ypos=100
	! video/x-raw,format=I420,width=320,height=240 ! m.sink_1
	videotestsrc ! video/x-raw,width=640,height=480,framerate=2/1 ! m.sink_0  m.src_0 ! wall.sink_0
	m.src_1 ! maskoverlay name=paint ! videoscale ! video/x-raw,width=640,height=480 ! wall.sink_1
	compositor name=wall sink_1::xpos=640 ! videoconvert ! ximagesink qos=false max-lateness=-1`

// onScreen is where a pixel of camera 1 is shown.
func onScreen(x, y int) (int, int) { return 640 + 2*x, 2 * y }

// moveTo is xdotool's command to point at a pixel of camera 1.
func moveTo(x, y int) string {
	x, y = onScreen(x, y)
	return fmt.Sprintf("mousemove %d %d", x, y)
}

func TestClicksInAWindow(t *testing.T) {
	screen := xtest.Start(t)
	p := gsttest.Launch(t, windowPipeline, enginetest.RealModel(t))
	boxes := record(p.Element("paint").Pad("sink"), func(b gsttest.Buffer) (boxes []image.Rectangle) {
		f, _ := meta.Read(b.Buffer)
		for _, o := range f.Objects {
			boxes = append(boxes, cmp.Or(o.Mask, new(mask.Mask)).Box)
		}
		return boxes
	})
	awaitObjects := func(want ...image.Rectangle) {
		t.Helper()
		seen := boxes.len()
		p.Await(fmt.Sprint("objects at ", want), func() bool {
			all := boxes.all()
			return len(all) > seen && slices.EqualFunc(all[len(all)-1], want, func(got, want image.Rectangle) bool {
				return got.In(want.Inset(-3)) && want.Inset(3).In(got)
			})
		})
	}
	colorAt := func(x, y int) color.RGBA { return screen.Screenshot().RGBAAt(onScreen(x, y)) }

	p.Reach(gsttest.Paused)
	p.Await("the window", func() bool { return colorAt(80, 120).R > 200 })
	screen.Do("%s click 1", moveTo(80, 120))
	if r := awaitReply(t, p, 1); r.Camera != "1" || *r.Frame != 0 || r.Origin.Source != "window" {
		t.Errorf("the reply to a click on paused video is %+v, for frame %d", r, *r.Frame)
	}
	p.Reach(gsttest.Playing)
	awaitObjects(orangeSquare)

	screen.Do("%s mousedown 1", moveTo(196, 96))
	p.Await("the dragged box", func() bool {
		screen.Do("%s sleep 0.1 %s sleep 0.1", moveTo(245, 144), moveTo(244, 144))
		return colorAt(220, 97).G > 150
	})
	screen.Do("mouseup 1")
	awaitObjects(orangeSquare, blueSquare)
	p.Await("the box to go", func() bool { return colorAt(220, 97).R < 50 || colorAt(220, 97).B < 50 })

	screen.Do("%s mousedown 1 mousemove 100 100 mouseup 1", moveTo(20, 20)) // into the other tile
	screen.Do("%s keydown ctrl click 1 keyup ctrl", moveTo(250, 120))
	screen.Do("%s click 3", moveTo(150, 200)) // on no object
	screen.Do("%s keydown shift click 1 keyup shift", moveTo(70, 110))
	if off, on := awaitReply(t, p, 3), awaitReply(t, p, 4); off.ID != 2 || on.ID != 1 {
		t.Errorf("Ctrl+click refined object %d, and Shift+click object %d", off.ID, on.ID)
	}
	awaitObjects(orangeSquare, blueSquare)

	p.Reach(gsttest.Paused)
	screen.Do("%s click 3", moveTo(80, 120))
	awaitReply(t, p, 5)
	p.Reach(gsttest.Playing)
	awaitObjects(blueSquare)
	if replies := eventsOf(t, p, command.Reply); len(replies) != 5 {
		t.Errorf("5 gestures had the replies %+v", replies)
	}
}
