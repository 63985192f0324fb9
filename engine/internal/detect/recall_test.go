package detect

import (
	"errors"
	"image"
	"image/draw"
	"math/rand/v2"
	"slices"
	"testing"

	"masktrack/engine/internal/find"
)

func TestOnlyViewsThatHaveChangedAreSeenAgain(t *testing.T) {
	random, size := rand.New(rand.NewPCG(1, 2)), image.Pt(640, 360)
	all, q := views(size, 2), find.Query{Size: size, Phrases: []string{"person"}, Memory: new(find.Memory)}
	var failure error
	// seen lists the views that a noisy frame with some small, dark figures makes the model see.
	seen := func(figures ...image.Point) (asked []int) {
		frame := image.NewGray(image.Rectangle{Max: size})
		for i := range frame.Pix {
			frame.Pix[i] = byte(100 + i%size.X/40%2*50 + random.IntN(9))
		}
		for _, at := range figures {
			draw.Draw(frame, image.Rect(0, 0, 3, 8).Add(at), image.Black, image.Point{}, draw.Src)
		}
		q.Picture = picture{frame}
		glimpses, err := recall(q, all, func(changed []image.Rectangle) ([][]glimpse, error) {
			for _, view := range changed {
				asked = append(asked, slices.Index(all, view))
			}
			return slices.Repeat([][]glimpse{{{}}}, len(changed)), failure
		})
		if !errors.Is(err, failure) || err == nil && len(glimpses) != len(all) {
			t.Fatalf("got %d glimpses, %v", len(glimpses), err)
		}
		return asked
	}
	every, left, right := []int{0, 1, 2, 3, 4}, image.Pt(20, 20), image.Pt(610, 330)
	expect := func(when string, got, want []int) {
		if !slices.Equal(got, want) {
			t.Errorf("%s: views %v are seen, want %v", when, got, want)
		}
	}
	expect("at first", seen(left), every)
	expect("with only noise", seen(left), nil)
	expect("when someone comes", seen(left, right), []int{0, 4})
	expect("when someone goes", seen(right), []int{0, 1})
	q.Phrases = []string{"dog"}
	expect("for another phrase", seen(right), every)
	for range mostRecalls {
		expect("for a while", seen(right), nil)
	}
	expect("after a while", seen(right), every)
	failure = errors.New("no")
	seen()
	failure = nil
	expect("after a failure", seen(), every)
	q.Memory = nil
	expect("with no memory", slices.Concat(seen(), seen()), slices.Concat(every, every))
}
