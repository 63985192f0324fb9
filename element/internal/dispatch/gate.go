package dispatch

import (
	"context"
	"sync"
)

// A Gate holds frames back while a file of commands is being read. The zero Gate is open.
type Gate struct {
	mu     sync.Mutex
	opened chan struct{} // nil while open
	doubt  *Doubt        // set while the gate is shut only because the control stream is not yet known
}

// A Doubt is a provisional shutting of a Gate.
type Doubt struct{ gate *Gate }

// Set shuts or opens the gate, and overrules any Doubt.
func (g *Gate) Set(shut bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.set(shut)
}

func (g *Gate) set(shut bool) {
	g.doubt = nil
	switch {
	case shut && g.opened == nil:
		g.opened = make(chan struct{})
	case !shut && g.opened != nil:
		close(g.opened)
		g.opened = nil
	}
}

// Doubt shuts the gate until the Doubt is resolved or Set is called.
func (g *Gate) Doubt() *Doubt {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.set(true)
	g.doubt = &Doubt{g}
	return g.doubt
}

// Resolve shuts or opens the gate, unless something has overruled the Doubt.
func (d *Doubt) Resolve(shut bool) {
	g := d.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.doubt == d {
		g.set(shut)
	}
}

// Wait waits for the gate to open, and returns false if ctx is done.
func (g *Gate) Wait(ctx context.Context) bool {
	g.mu.Lock()
	opened := g.opened
	g.mu.Unlock()
	if opened != nil {
		select {
		case <-opened:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
