package browsertest

import "fmt"

// A Tile is a camera's picture on the wall of masktrack serve. Its methods take the frame's own pixels.
type Tile struct {
	b             *Browser
	camera        string
	width, height float64
}

// Tile returns that of a camera whose frames have the given size.
func (b *Browser) Tile(camera string, width, height float64) Tile {
	return Tile{b, camera, width, height}
}

// Element is an expression for the tile, which is undefined if there is none.
func (t Tile) Element() string {
	return fmt.Sprintf("[...$('#wall').children].find((tile) => tile.dataset.camera === %s)", Quote(t.camera))
}

// place is an expression for where a frame's pixel lies in an area that holds the frame in its middle.
func (t Tile) place(area string, x, y float64) string {
	return fmt.Sprintf("((r, k = Math.min(r.width / %[2]v, r.height / %[3]v)) => "+
		"[(r.x ?? 0) + r.width / 2 + k * (%[4]v), (r.y ?? 0) + r.height / 2 + k * (%[5]v)].map(Math.round))(%[1]s)",
		area, t.width, t.height, x-t.width/2, y-t.height/2)
}

// The mouse's buttons.
const (
	LeftButton  = 0
	RightButton = 2
)

// Hold moves the mouse to a pixel, and pushes a button down.
func (t Tile) Hold(button int, x, y float64) { t.b.tb.Helper(); t.mouse("pointerDown", button, x, y) }

// Release moves the mouse to a pixel, and lets a button go.
func (t Tile) Release(button int, x, y float64) { t.b.tb.Helper(); t.mouse("pointerUp", button, x, y) }

func (t Tile) mouse(action string, button int, x, y float64) {
	t.b.tb.Helper()
	at := t.onScreen(x, y)
	t.b.act("pointer", object{"type": "pointerMove", "x": at[0], "y": at[1]}, object{"type": action, "button": button})
}

func (t Tile) onScreen(x, y float64) [2]float64 {
	t.b.tb.Helper()
	at := t.b.Eval(t.place(t.Element()+".querySelector('canvas').getBoundingClientRect()", x, y)).([]any)
	return [2]float64{at[0].(float64), at[1].(float64)}
}

// DoubleClick clicks twice on a pixel. What comes between may take any time, and they still count as one double click.
func (t Tile) DoubleClick(x, y float64, between func()) {
	t.b.tb.Helper()
	at := t.onScreen(x, y)
	click := func(count int) {
		for _, action := range []string{"mousePressed", "mouseReleased"} {
			t.b.devTools("Input.dispatchMouseEvent", object{"type": action, "x": at[0], "y": at[1], "button": "left", "clickCount": count})
		}
	}
	click(1)
	between()
	click(2)
}

// Drag draws a box.
func (t Tile) Drag(x0, y0, x1, y1 float64) {
	t.b.tb.Helper()
	t.Hold(LeftButton, x0, y0)
	t.Release(LeftButton, x1, y1)
}

// Click clicks on a pixel.
func (t Tile) Click(x, y float64) { t.b.tb.Helper(); t.Drag(x, y, x, y) }

// Shows waits until the pixel that is drawn there meets a condition on r, g, b and a.
func (t Tile) Shows(x, y float64, condition string) {
	t.b.tb.Helper()
	t.b.Await(fmt.Sprintf("((c) => c?.width && (([r, g, b, a]) => %s)(c.getContext('2d').getImageData(...%s, 1, 1).data))(%s?.querySelector('canvas'))",
		condition, t.place("c", x, y), t.Element()))
}
