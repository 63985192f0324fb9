package engine

import "masktrack/engine/internal/raster"

// clean makes the masks that are reported from those that were found. The model never sees them.
func (c *Camera) clean(objects []*object) {
	for _, o := range objects {
		o.shown = raster.FillHoles(o.mask, c.options.FillHoles)
	}
	if !c.options.NoOverlap {
		return
	}
	claims := make([]raster.Claim, len(objects))
	for i, o := range objects {
		if claims[i].Mask = o.shown; o.mask != o.origin.Mask { // what the user drew is certain
			claims[i] = o.found.Claim(o.shown)
		}
	}
	for i, m := range raster.Separate(claims) {
		objects[i].shown = m
	}
}
