package export

import "fmt"

// appendBoxes adds a row of MOTChallenge's for each visible object. Its frames and pixels count from 1, and its last three
// columns are for places in the world.
func appendBoxes(dst []byte, r Result) []byte {
	for _, o := range r.Objects {
		if o.Mask != nil {
			box := o.Mask.Box
			dst = fmt.Appendf(dst, "%d,%d,%d,%d,%d,%d,%.4f,-1,-1,-1\n", r.Number+1, o.ID, box.Min.X+1, box.Min.Y+1, box.Dx(), box.Dy(), o.Score)
		}
	}
	return dst
}
