package web

import (
	"errors"
	"time"

	"masktrack/cmd/masktrack/internal/browsertest"
	"masktrack/engine/mask"
)

var van = mask.Object{ID: 2, Name: "van", Mask: block(400, 300, 500, 400)}

func mouseAndKeys(v *visit) {
	s := v.tile
	v.t.Log("a click is for the frame under the button, and a box for the one at its end")
	s.Hold(browsertest.LeftButton, 500, 100)
	v.show(42)
	s.Release(browsertest.LeftButton, 500, 100)
	v.gets(`{"op":"seed","points":[[500,100]],"frame":40}`)
	s.Hold(browsertest.LeftButton, 300, 200)
	v.show(43)
	s.Release(browsertest.LeftButton, 100, 50)
	v.gets(`{"op":"seed","box":[100,50,300,200],"frame":43}`)

	v.t.Log("masks are drawn, selected, corrected, renamed and dropped")
	v.show(44, mask.Object{ID: 1, Name: markup, Mask: block(100, 0, 300, 480)}, van)
	s.Shows(200, 470, "r > 80 && g < 20 && b < 20")
	s.Shows(450, 350, "g > 60 && r < 20")
	s.Shows(450, 410, "r + g + b === 0 && a === 255")
	v.Await(`$("#objects input").value === ` + jsonOf(markup) + ` && !$("#wall b, #objects b, #camera-name b")`)
	s.Click(450, 350)
	v.Holding(browsertest.Shift, func() { s.Click(550, 350) })
	v.gets(`{"op":"refine","name":"van","points":[[550,350]],"frame":44}`)
	v.Press(browsertest.F2 + "lorry" + browsertest.Enter)
	v.gets(`{"op":"rename","name":"van","to":"lorry"}`)
	v.Await(`document.activeElement.matches("canvas")`)
	v.Holding(browsertest.Control, func() { s.Click(200, 200) })
	v.gets(`{"op":"refine","name":` + jsonOf(markup) + `,"points":[[200,200]],"labels":[0],"frame":44}`)
	v.Press(browsertest.Delete)
	v.gets(`{"op":"drop","name":` + jsonOf(markup) + `}`)
	s.Hold(browsertest.RightButton, 450, 350)
	s.Release(browsertest.RightButton, 450, 350)
	v.gets(`{"op":"drop","name":"lorry"}`)

	v.t.Log("the keys click and draw a box")
	v.Press(browsertest.Right + browsertest.Enter)
	v.gets(`{"op":"seed","points":[[336,240]],"frame":44}`)
	v.Press(" " + browsertest.Right + browsertest.Down + browsertest.Down + " ")
	v.gets(`{"op":"seed","box":[336,240,352,272],"frame":44}`)

	v.t.Log("phrases, and a refusal")
	v.with(func() { v.refusal = errors.New("the finder is busy") })
	v.Fill("#phrase", "red van")
	v.Press(browsertest.Enter)
	v.gets(`{"op":"find","text":"red van"}`)
	v.Sees("#notices .refused", "Could not find red van on "+markup+": the finder is busy")
	v.Click("#follow")
	v.Sees("#following", "Following red van")
}

// The pictures stand still here, so they never have a new object or a new name.
func lateReplies(v *visit) {
	s := v.tile
	v.show(41, van)
	s.Click(450, 350)

	v.t.Log("what follows a click is for its new object, and not for the one that was selected")
	release := v.delay()
	s.Click(100, 100)
	v.Holding(browsertest.Shift, func() { s.Click(200, 100) })
	s.Click(102, 100) // as someone does who sees no mask yet
	v.Press(browsertest.F2 + "parcel" + browsertest.Enter)
	release()
	v.gets(`{"op":"seed","points":[[100,100]],"frame":41}`)
	v.gets(`{"op":"refine","name":"object-1","points":[[200,100]],"frame":41}`)
	v.gets(`{"op":"rename","name":"object-1","to":"parcel"}`)

	v.t.Log("a reply takes away neither what is being typed, nor a later selection")
	v.Await(`$("#objects li:last-child").dataset.name === "parcel"`)
	release = v.delay()
	v.with(func() { v.seeded++ })
	s.Click(100, 300)
	v.Press(browsertest.F2 + "bi")
	release()
	v.gets(`{"op":"seed","points":[[100,300]],"frame":41}`)
	v.Await(`$("#objects li:last-child").dataset.name === "object-3"`)
	v.Press("ke" + browsertest.Enter)
	v.gets(`{"op":"rename","name":"object-3","to":"bike"}`)

	v.t.Log("what follows a rename is under the new name")
	s.Click(450, 350)
	release = v.delay()
	v.Press(browsertest.F2 + "lorry" + browsertest.Enter)
	v.Holding(browsertest.Shift, func() { s.Click(550, 350) })
	v.Press(browsertest.Delete)
	release()
	v.gets(`{"op":"rename","name":"van","to":"lorry"}`)
	v.gets(`{"op":"refine","name":"lorry","points":[[550,350]],"frame":41}`)
	v.gets(`{"op":"drop","name":"lorry"}`)

	v.t.Log("a double click starts one object, also if that has moved on by its second half")
	s.DoubleClick(300, 50, func() {
		v.gets(`{"op":"seed","points":[[300,50]],"frame":41}`)
		v.Await(`$("#objects li:last-child").dataset.name === "object-4"`)
		v.show(42, van, mask.Object{ID: 4, Name: "object-4", Mask: block(320, 20, 380, 80)})
	})

	v.t.Log("if the click is refused, what followed it is for no other object")
	release = v.delay()
	v.with(func() { v.refusal = errors.New("there is no room") })
	s.Click(600, 100)
	v.Press(browsertest.Delete)
	release()
	v.gets(`{"op":"seed","points":[[600,100]],"frame":42}`)
	v.Sees("#notices", "there is no room")
	s.Click(600, 450)
	v.gets(`{"op":"seed","points":[[600,450]],"frame":42}`)
}

func parts(v *visit) {
	s := v.tile
	v.show(41, van)
	v.Click("#tools label:has([value=add])")
	s.Drag(100, 100, 200, 200)
	v.Sees("#notices", "First select the object")
	v.Click("#tools label:has([value=cut])")
	s.Drag(390, 290, 450, 350)
	v.gets(`{"op":"refine","name":"van","box":[390,290,450,350],"part":"cut","frame":41}`)
	v.Click("#tools label:has([value=add])")
	s.Drag(500, 300, 600, 400)
	v.gets(`{"op":"refine","name":"van","box":[500,300,600,400],"part":"add","frame":41}`)
	v.Holding(browsertest.Shift, func() { s.Drag(380, 280, 600, 420) })
	v.gets(`{"op":"refine","name":"van","box":[380,280,600,420],"frame":41}`)
}

func fingers(v *visit) {
	s := v.tile
	v.Sees("#no-objects", "Tap something")
	v.Photograph("phone-wall")
	s.Tap(100, 100)
	v.gets(`{"op":"seed","points":[[100,100]],"frame":40}`)
	s.Swipe(time.Second, 400, 400, 200, 200)
	v.gets(`{"op":"seed","box":[200,200,400,400],"frame":40}`)
	v.Check(`$("#wall").scrollTop === 0`)

	v.t.Log("a swipe scrolls and a pinch zooms, also on the chosen camera, and neither starts anything")
	s.Swipe(0, 100, 240, 500, 240)
	s.Swipe(0, 320, 400, 320, 200)
	v.Await(`$("#wall").scrollTop > 0`)
	second := v.Tile("north gate 2", 640, 480)
	second.Swipe(0, 320, 100, 320, 400)
	v.Await(`$("#wall").scrollTop === 0`)
	v.Sees("#camera-name", "north gate 1")
	s.Pinch()
	v.Await(`visualViewport.scale > 1.5`)
	v.Press(browsertest.Enter)
	v.gets(`{"op":"seed","points":[[320,240]],"frame":40}`)
}
