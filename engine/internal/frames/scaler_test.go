package frames

import (
	"bytes"
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"masktrack/engine/internal/cuda/cudatest"
	"masktrack/engine/internal/device"
	"masktrack/engine/mask"
)

func someRegion(random *rand.Rand, size image.Point) image.Rectangle {
	corner := image.Pt(random.IntN(size.X), random.IntN(size.Y))
	return image.Rectangle{corner, corner.Add(image.Pt(1+random.IntN(size.X-corner.X), 1+random.IntN(size.Y-corner.Y)))}
}

// Noise shows up any tap that is out of place.
func TestEveryPictureIsTheHostsToTheByte(t *testing.T) {
	p, m := opened(t, 1<<20)
	random := rand.New(rand.NewPCG(1, 2))
	matrices := [][2]float64{{0, 0}, {0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}}
	for _, size := range []image.Point{{1, 1}, {2, 2}, {3, 5}, {64, 48}, {213, 121}} {
		for kind := range 4 * len(matrices) {
			l := padded(size, kind&1 != 0, []int{0, 2, 64}[random.IntN(3)])
			l.FullRange, l.Kr, l.Kb = kind&2 != 0, matrices[kind/4][0], matrices[kind/4][1]
			l.CositedX, l.CositedY = random.IntN(2) == 0, random.IntN(2) == 0
			picture, source := stored(t, p, m, l)
			all, part := image.Rectangle{Max: size}, someRegion(random, size)
			thing, other := someRegion(random, size), someRegion(random, size)
			for _, c := range []Cut{
				{Region: all, Size: image.Pt(1, 1)},
				{Region: all, Size: image.Pt(37, 23)},
				{Region: part, Size: part.Size()},
				{Region: part, Size: image.Pt(64, 32), Erased: []*mask.Mask{filled(thing), filled(other)}},
				{Region: all, Size: image.Pt(32, 64), Erased: []*mask.Mask{filled(thing), filled(other)}},
				{Region: all, Size: image.Pt(8, 8), Erased: []*mask.Mask{filled(all)}},
				{Region: someRegion(random, size), Size: image.Pt(19, 7), Canvas: image.Pt(20, 20), Grey: 128},
				{Region: someRegion(random, size), Size: image.Pt(9, 20), Canvas: image.Pt(20, 20), Grey: 114, Planar: true},
			} {
				if err := compare(picture, source, c, 0); err != nil {
					t.Errorf("%+v: %v", l, err)
				}
			}
			picture.Release()
		}
	}
}

func filled(box image.Rectangle) *mask.Mask {
	return mask.New(box, bytes.Repeat([]byte{1}, box.Dx()*box.Dy()))
}

func TestUnlikeFramesShareOneLaunchAndNoPixelCrosses(t *testing.T) {
	p, m := opened(t, 4<<20)
	var orders []*Order
	var want []byte
	for camera := range 64 {
		size := image.Pt(40+3*camera, 90-camera)
		picture, source := stored(t, p, m, padded(size, camera%3 == 0, camera%2*8))
		c := Cut{Region: image.Rectangle{image.Pt(camera/4, 1), size}, Size: image.Pt(64+camera%5, 96)}
		o, err := NewOrder(picture, c)
		picture.Release() // the order holds it
		scaled := make([]byte, c.bytes())
		must(t, err, source.Scale(scaled, c.Size.X, c.Size.Y, c.Region))
		defer o.Release()
		orders, want = append(orders, o), append(want, scaled...)
	}
	gpu, err := cudatest.Open(t, m.Library)
	must(t, err)
	defer gpu.Close()

	launches := m.Launches()
	up, down := m.Traffic()
	address, err := (&Scaler{Device: gpu}).Make(orders)
	if must(t, err); !bytes.Equal(device.Bytes(address, len(want)), want) {
		t.Error("the pictures are not the host's")
	}
	if nowUp, nowDown := m.Traffic(); m.Launches() != launches+1 || nowUp-up > len(want)/3 || nowDown != down {
		t.Errorf("%d bytes of pictures took %d launches, %d bytes up and %d down", len(want), m.Launches()-launches, nowUp-up, nowDown-down)
	}
}

func TestWaitingRequestsShareOneLaunch(t *testing.T) {
	p, m := opened(t, 1<<20)
	picture, source := stored(t, p, m, padded(image.Pt(64, 48), false, 0))
	defer picture.Release()
	other := &Pool{requests: make(chan *request, 10)} // so that all are waiting before it serves
	var requests []*request
	for i := range cap(other.requests) {
		o, err := NewOrder(picture, Cut{Region: image.Rect(i, 0, 64, 48), Size: image.Pt(5+i, 9)})
		must(t, err)
		defer o.Release()
		requests = append(requests, &request{o, make([]byte, o.bytes()), make(chan error, 1)})
		other.requests <- requests[i]
	}
	gpu, err := cudatest.Open(t, m.Library)
	must(t, err)
	defer gpu.Close()

	launches := m.Launches()
	other.answer(&Scaler{Device: gpu}, <-other.requests)
	for _, r := range requests {
		want := make([]byte, len(r.dst))
		if must(t, <-r.done, source.Scale(want, r.Size.X, r.Size.Y, r.Region)); !bytes.Equal(r.dst, want) {
			t.Errorf("%v is not the host's", r.Region)
		}
	}
	if m.Launches() != launches+1 {
		t.Errorf("they took %d launches", m.Launches()-launches)
	}
}

func TestImpossiblePicturesAreRefused(t *testing.T) {
	p, m := opened(t, 1<<20)
	picture, _ := stored(t, p, m, padded(image.Pt(8, 8), false, 0))
	all, dst := image.Rect(0, 0, 8, 8), make([]byte, 12)
	errs := map[string]error{
		"not inside":  picture.Scale(dst, 2, 2, all.Add(image.Pt(1, 0))),
		"cannot hold": picture.Scale(dst, 2, 3, all),
		"is empty":    picture.Scale(dst, -2, -2, all),
	}
	picture.Release()
	errs["released"] = picture.Scale(dst, 2, 2, all)
	for want, err := range errs {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
