package fleet

import (
	"slices"
	"sync"

	"masktrack/engine"
)

// A Seat is a camera's place on an engine, which may still be loading. It counts towards that engine's load.
type Seat struct {
	Member int    // an index into its Lease's
	Leave  func() // may be called again
	lease  *Lease
}

// Seat takes one on the engine that has the fewest cameras, from all elements.
func (l *Lease) Seat() *Seat {
	mu.Lock()
	defer mu.Unlock()
	m := slices.MinFunc(l.Members, func(a, b *Member) int { return a.cameras - b.cameras })
	m.cameras++
	return &Seat{lease: l, Member: slices.Index(l.Members, m), Leave: sync.OnceFunc(func() {
		mu.Lock()
		defer mu.Unlock()
		m.cameras--
	})}
}

// NewCamera is the engine's. The Lease's Await must have succeeded.
func (s *Seat) NewCamera(name string) *engine.Camera {
	return s.lease.Members[s.Member].Engine.NewCamera(name)
}

// Cameras counts the cameras on the engine.
func (m *Member) Cameras() int {
	mu.Lock()
	defer mu.Unlock()
	return m.cameras
}
