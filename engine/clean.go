package engine

import (
	"masktrack/engine/internal/raster"
	"masktrack/engine/mask"
)

// Clean applies FillHoles and NoOverlap to masks that come from elsewhere than one Camera, such as a Still's. A pixel
// that several cover goes to the first. Any may be nil, as is one that loses all its pixels. Those given are not changed.
func (o Options) Clean(masks []*mask.Mask) []*mask.Mask {
	cleaned, claims := make([]*mask.Mask, len(masks)), make([]raster.Claim, len(masks))
	for i, m := range masks {
		cleaned[i] = raster.FillHoles(m, o.FillHoles)
		claims[i].Mask = cleaned[i]
	}
	if o.NoOverlap {
		return raster.Separate(claims)
	}
	return cleaned
}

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
