//go:build cgo

package scale

import (
	"image"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"

	"masktrack/overlay"
)

// fenced is memory that ends where a page that cannot be touched begins.
func fenced(t *testing.T, size int) []byte {
	page := os.Getpagesize()
	room := (size + page - 1) / page * page
	block, err := unix.Mmap(-1, 0, room+page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		err = unix.Mprotect(block[room:], unix.PROT_NONE)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(block) })
	return block[room-size : room]
}

func TestTheVectorPathGivesThePlainPathsBytesAndKeepsToItsMemory(t *testing.T) {
	if !cpu.X86.HasAVX2 {
		t.Skip("SKIPPED: this processor has no AVX2, so only the plain path is used")
	}
	random := rand.New(rand.NewPCG(3, 4))
	side := func() int { return 1 + random.IntN(1<<(1+random.IntN(7))) }
	var plain, vector Scaler
	for n := range 1500 {
		pic := overlay.Picture{Width: side(), Height: side(), Depth: 8 + 2*(n%5/4), YUV: n%3 > 0, FullRange: n%2 == 0, LowBits: n%11 < 5}
		count, sample := 3, (pic.Depth+7)/8
		if pic.YUV && n%7 == 0 {
			count = 1
		}
		for range count {
			c := overlay.Component{Step: sample * (1 + random.IntN(4)), ShiftX: random.UintN(3), ShiftY: random.UintN(2)}
			row := (pic.Width-1)>>c.ShiftX*c.Step + sample
			c.Stride = row + random.IntN(3)
			c.Pix = fenced(t, (pic.Height-1)>>c.ShiftY*c.Stride+row)
			for i := range c.Pix {
				c.Pix[i] = byte(random.Uint32())
			}
			pic.Components = append(pic.Components, c)
		}
		src, size, region := Source{pic, n%4 == 0, n%8 == 1}, image.Pt(side(), side()), image.Rect(0, 0, pic.Width, pic.Height)
		if n%2 == 1 {
			region.Min = image.Pt(random.IntN(pic.Width), random.IntN(pic.Height))
		}
		want, got := make([]byte, size.X*size.Y*3), fenced(t, size.X*size.Y*3)
		if plain.scaleWith(scalePlain, want, size, src, region) != nil || vector.scaleWith(scaleVector, got, size, src, region) != nil || !slices.Equal(got, want) {
			t.Fatalf("case %d, %v of %dx%d to %v: the paths differ or have failed", n, region, pic.Width, pic.Height, size)
		}
	}
}
