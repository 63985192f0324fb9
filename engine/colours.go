package engine

import (
	"fmt"
	"image/color"
	"slices"

	"masktrack/engine/mask"
)

// The model follows a thing from frame to frame, and was never asked who it is: shown a dog where a swan was, it is nearly as
// sure as ever. So a restored object must also have its colours.

// colours are evenly spaced quantiles of Y, Cb and Cr under a mask. They say nothing of where each colour is.
type colours [3][8]uint8

// sameColours is the most that one thing's colours differ by. On DAVIS's labels an object's differ from its own a second later
// by about 20, and from another's mostly by 40 or more.
const sameColours = 33

// colourWeights count a change of brightness for less, since the light makes it too.
var colourWeights = [3]int{1, 3, 3}

func coloursOf(p Picture, m *mask.Mask) (c colours, err error) {
	const samples = 64 // along each side, at most
	w, h := min(m.Box.Dx(), samples), min(m.Box.Dy(), samples)
	rgb := make([]byte, 3*w*h)
	if err := p.Scale(rgb, w, h, m.Box); err != nil {
		return c, fmt.Errorf("scaling the picture: %w", err)
	}
	var channels [3][]uint8
	for i := range w * h {
		x, y := (2*(i%w)+1)*m.Box.Dx()/(2*w), (2*(i/w)+1)*m.Box.Dy()/(2*h)
		if m.Pix[y*m.Box.Dx()+x] != 0 {
			luma, cb, cr := color.RGBToYCbCr(rgb[3*i], rgb[3*i+1], rgb[3*i+2])
			channels = [3][]uint8{append(channels[0], luma), append(channels[1], cb), append(channels[2], cr)}
		}
	}
	for i, values := range channels {
		slices.Sort(values)
		for q := 0; q < len(c[i]) && len(values) > 0; q++ {
			c[i][q] = values[(2*q+1)*len(values)/(2*len(c[i]))]
		}
	}
	return c, nil
}

func (c colours) distance(other colours) (sum int) {
	for i, weight := range colourWeights {
		for q, value := range c[i] {
			sum += weight * int(max(value, other[i][q])-min(value, other[i][q]))
		}
	}
	return sum / len(c[0])
}
