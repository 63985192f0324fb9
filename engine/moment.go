package engine

import (
	"fmt"
	"image"
	"slices"

	"masktrack/engine/internal/frames"
	"masktrack/engine/mask"
)

const (
	momentSpan = 8    // frames, of which an object in view keeps the first
	momentSide = 1280 // pixels; a larger frame is shrunk to this
)

// A moment is a recent frame on which an object was in view. Whatever else it shows is not that object.
type moment struct {
	frame int64
	size  image.Point
	masks map[int]*mask.Mask // by id

	// It has a picture only if an object may need one. A frame on a GPU stays there until one does, which is seldom.
	pooled  *DevicePicture
	release func() // of that
	pixels  []byte // RGB
	shrunk  image.Point
	image   *image.RGBA // the same, once they are needed
}

// keepMoment gives a newer moment to those of the objects that are in view and due for one.
func (c *Camera) keepMoment(f Frame, objects []*object) error {
	var now *moment
	for _, o := range objects {
		if o.mask == nil || o.decoy != nil || o.seen.holds(f.size()) && o.seen.frame/momentSpan == f.Number/momentSpan {
			continue
		}
		if now == nil {
			now = &moment{frame: f.Number, size: f.size(), masks: map[int]*mask.Mask{}}
			for _, other := range c.inView(f) {
				now.masks[other.id] = other.mask
			}
		}
		if !now.hasPicture() && !o.tie.Followed {
			if err := c.givePicture(now, f.Picture); err != nil {
				return fmt.Errorf("scaling the picture: %w", err)
			}
		}
		if o.extent = o.mask.Box.Size(); o.seen != nil {
			before := o.seen.masks[o.id].Box.Size()
			o.extent = image.Pt(max(o.extent.X, before.X), max(o.extent.Y, before.Y))
		}
		o.seen = now
		for _, d := range o.decoys {
			d.decoy.then = d.mask
		}
	}
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	c.engine.releaseMoments(c)
	return nil
}

func (c *Camera) givePicture(m *moment, p Picture) error {
	if pooled, ok := p.(*DevicePicture); ok {
		if m.release = frames.Keep(pooled); m.release != nil {
			c.engine.mu.Lock()
			defer c.engine.mu.Unlock()
			m.pooled, c.engine.moments[c] = pooled, append(c.engine.moments[c], m)
			return nil
		}
	}
	return m.take(p)
}

// releaseMoments lets go of the pooled frames of a camera's moments that no object has any more. The lock must be held.
func (e *Engine) releaseMoments(c *Camera) {
	e.moments[c] = slices.DeleteFunc(e.moments[c], func(m *moment) bool {
		if !e.closed && slices.ContainsFunc(c.objects, func(o *object) bool { return o.seen == m }) {
			return false
		}
		m.release()
		return true
	})
	if len(e.moments[c]) == 0 {
		delete(e.moments, c)
	}
}

// inView lists the camera's objects that have been found on a frame.
func (c *Camera) inView(f Frame) (objects []*object) {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	for _, o := range c.objects {
		if o.frame == f.Number && o.place() != nil {
			objects = append(objects, o)
		}
	}
	return objects
}

// holds reports whether there is a moment, and of a frame of that size.
func (m *moment) holds(size image.Point) bool { return m != nil && m.size == size }

func (m *moment) hasPicture() bool { return m.pixels != nil || m.pooled != nil }

func (m *moment) take(p Picture) error {
	longer := max(m.size.X, m.size.Y, momentSide)
	m.shrunk = image.Pt(max(m.size.X*momentSide/longer, 1), max(m.size.Y*momentSide/longer, 1))
	m.pixels = make([]byte, 3*m.shrunk.X*m.shrunk.Y)
	return p.Scale(m.pixels, m.shrunk.X, m.shrunk.Y, image.Rectangle{Max: m.size})
}

// Scale makes a moment the Picture of its frame.
func (m *moment) Scale(dst []byte, width, height int, region image.Rectangle) error {
	if m.image == nil {
		if m.pooled != nil {
			if err := m.take(m.pooled); err != nil {
				return err
			}
		}
		m.image = image.NewRGBA(image.Rectangle{Max: m.shrunk})
		for i := range m.shrunk.X * m.shrunk.Y {
			copy(m.image.Pix[4*i:], m.pixels[3*i:][:3])
			m.image.Pix[4*i+3] = 255
		}
	}
	from := image.Rect(
		region.Min.X*m.shrunk.X/m.size.X, region.Min.Y*m.shrunk.Y/m.size.Y,
		(region.Max.X*m.shrunk.X+m.size.X-1)/m.size.X, (region.Max.Y*m.shrunk.Y+m.size.Y-1)/m.size.Y)
	return imagePicture{m.image}.Scale(dst, width, height, from)
}
