package media

import (
	"sync"

	"masktrack/engine/command"
)

// An inbox keeps events from any thread until they are taken.
type inbox struct {
	mu     sync.Mutex
	events []command.Event
}

func (b *inbox) add(e command.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.events = append(b.events, e)
}

func (b *inbox) take() (events []command.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	events, b.events = b.events, nil
	return events
}
