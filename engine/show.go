package engine

import (
	"fmt"

	"masktrack/engine/internal/frames"
	"masktrack/engine/internal/raster"
)

// show gives a job its view of a picture. A frame on the Engine's GPU is only ordered, and scaled there with the rest of
// its batch. Any other is scaled now, into what memory gives.
func (e *Engine) show(j *job, picture Picture, memory func(size int) []byte) (err error) {
	size := j.view.Size()
	if frame := frames.On(picture, e.gpu); frame != nil {
		j.order, err = frames.NewOrder(frame, frames.Cut{Region: j.view.Region, Size: size, Erased: j.erased})
	} else {
		j.pixels = memory(size.X * size.Y * 3)
		err = picture.Scale(j.pixels, size.X, size.Y, j.view.Region)
		for _, m := range j.erased {
			raster.Erase(j.pixels, size, j.view.Region, m)
		}
	}
	if err != nil {
		return fmt.Errorf("scaling the picture: %w", err)
	}
	return nil
}

// releaseFrame is for a job that has been encoded, or never will be. The Engine's lock must be held.
func (j *job) releaseFrame() {
	if j.order != nil {
		j.order.Release()
		j.order = nil
	}
}
