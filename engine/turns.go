package engine

import "context"

// TakeTurns calls turn each time that the model is about to be free for this camera, until it returns false. A live
// camera chooses its newest frame in turn and calls Track there, so that the frame does not age behind other cameras'
// work. Others may be waiting meanwhile, so turn must not wait for a frame.
func (c *Camera) TakeTurns(ctx context.Context, turn func() (again bool)) error {
	e, admitted := c.engine, make(chan struct{}, 1)
	defer func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.inLine, &c.account)
		e.jobs.Leave(&c.account)
		e.admit()
	}()
	for {
		e.mu.Lock()
		e.inLine[&c.account] = admitted
		e.jobs.Join(&c.account)
		e.admit()
		e.mu.Unlock()
		select {
		case <-admitted:
		case <-ctx.Done():
			return ctx.Err()
		}
		if !turn() {
			return nil
		}
	}
}

// admit wakes the cameras whose turn has come. The lock must be held.
func (e *Engine) admit() {
	for _, account := range e.jobs.Admit() {
		e.inLine[account] <- struct{}{}
	}
	e.wake.Signal() // the worker may have been waiting for a camera whose turn has now ended
}
