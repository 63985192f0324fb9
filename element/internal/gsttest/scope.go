package gsttest

import (
	"slices"
	"testing"
)

// A scope keeps the clean-ups that would otherwise wait for the end of its test.
type scope struct {
	testing.TB
	cleanups []func()
}

func (s *scope) Cleanup(f func()) { s.cleanups = append(s.cleanups, f) }

// Briefly calls use, and then lets go of the elements and pads that it got from the pipeline.
func (p *Pipeline) Briefly(use func()) {
	s := &scope{TB: p.tb}
	p.tb = s
	defer func() {
		p.tb = s.TB
		for _, f := range slices.Backward(s.cleanups) {
			f()
		}
	}()
	use()
}
