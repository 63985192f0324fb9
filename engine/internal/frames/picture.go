package frames

import (
	"container/list"
	"image"
	"sync"

	"masktrack/internal/scale"
)

// keptShare bounds the pictures that are kept for long, to one part in so many of a Pool.
const keptShare = 8

// A Picture is a frame in a Pool. It is safe for concurrent use.
type Picture struct {
	pool    *Pool
	layout  scale.Layout
	address uintptr
	part    *list.Element
	since   int64 // how far the ring had travelled
	users   int   // guarded by the Pool's lock
}

// On gives any picture back as a Picture if it is one on that GPU, and else nil.
func On(picture any, gpu int) *Picture {
	if p, ok := picture.(*Picture); ok && p.pool.GPU() == gpu {
		return p
	}
	return nil
}

// Size is the frame's width and height.
func (p *Picture) Size() image.Point { return image.Pt(p.layout.Width, p.layout.Height) }

// Bytes is how much of the Pool it takes.
func (p *Picture) Bytes() int { return (p.layout.Bytes() + alignment - 1) / alignment * alignment }

func (p *Picture) plane(i int) uintptr { return p.address + uintptr(p.layout.Offsets[i]) }

// Overdue reports whether the Pool will soon want its place. If histories let such frames go, every camera keeps the same
// time of video, and the Pool does not fill.
func (p *Picture) Overdue() bool { return p.pool.ring.nearsAgain(p.since) }

// Release ends the use of it by whoever stored it. It does not wait.
func (p *Picture) Release() {
	p.pool.mu.Lock()
	p.users--
	last := p.users == 0
	if last {
		p.pool.ring.give(p.part)
	}
	p.pool.mu.Unlock()
	if last {
		p.pool.leave()
	}
}

// hold calls for one more Release, unless the Picture is gone.
func (p *Picture) hold() bool {
	p.pool.mu.Lock()
	defer p.pool.mu.Unlock()
	if p.users > 0 {
		p.users++
	}
	return p.users > 0
}

// Keep holds a Picture for however long it takes until release is first called. It returns nil if the Pool cannot spare it.
func Keep(p *Picture) (release func()) {
	pool := p.pool
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if p.users == 0 || pool.kept+p.Bytes() > pool.Size()/keptShare {
		return nil
	}
	p.users++
	pool.kept += p.Bytes()
	return sync.OnceFunc(func() {
		pool.mu.Lock()
		pool.kept -= p.Bytes()
		pool.mu.Unlock()
		p.Release()
	})
}
