package lane

import (
	"context"
	"sync"
)

// A Mark is an item's meaning in an Outbox.
type Mark int

// The marks of an Outbox's stream.
const (
	Line  Mark = iota // a line of text
	Begin             // the stream starts, or starts again after its End
	Gap               // there is nothing to say for now
	End               // the stream is over
)

// A Post is one item in an Outbox.
type Post struct {
	Mark Mark
	Text []byte // of a Line
}

// An Outbox carries lines from many producers to one consumer. Producers never wait: a line that does not fit is
// dropped.
type Outbox struct {
	limit int
	wake  chan struct{}

	mu       sync.Mutex
	posts    []Post
	bytes    int
	open     bool
	dropping bool
}

// NewOutbox returns an Outbox that holds up to limit bytes of text. It takes no lines until Begin.
func NewOutbox(limit int) *Outbox {
	return &Outbox{limit: limit, wake: make(chan struct{}, 1)}
}

// Begin starts the stream with its first lines, or with a Gap if there are none, unless it is under way.
func (o *Outbox) Begin(first ...[]byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.open || o.bytes >= o.limit {
		return
	}
	o.open = true
	o.add(Post{Mark: Begin})
	for _, text := range first {
		o.add(Post{Text: text})
	}
	if len(first) == 0 {
		o.add(Post{Mark: Gap})
	}
}

// Add queues a line while the stream is under way. It returns true for the first line that it drops since the
// consumer last caught up.
func (o *Outbox) Add(text []byte) (overflowed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case !o.open:
	case o.bytes+len(text) <= o.limit:
		o.add(Post{Text: text})
	default:
		overflowed, o.dropping = !o.dropping, true
	}
	return overflowed
}

// Nudge queues a Gap if the consumer would otherwise have nothing to pass on.
func (o *Outbox) Nudge() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.open && len(o.posts) == 0 {
		o.add(Post{Mark: Gap})
	}
}

// End ends the stream, if it is under way.
func (o *Outbox) End() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.open {
		o.open = false
		o.add(Post{Mark: End})
	}
}

func (o *Outbox) add(posts ...Post) {
	for _, p := range posts {
		o.posts = append(o.posts, p)
		o.bytes += len(p.Text)
	}
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// Consume calls handle for each post until ctx is done.
func (o *Outbox) Consume(ctx context.Context, handle func(Post)) {
	for ctx.Err() == nil {
		if p, ok := o.next(); ok {
			handle(p)
			continue
		}
		select {
		case <-o.wake:
		case <-ctx.Done():
		}
	}
}

func (o *Outbox) next() (p Post, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.posts) == 0 {
		o.posts, o.dropping = nil, false
		return Post{}, false
	}
	p, o.posts = o.posts[0], o.posts[1:]
	o.bytes -= len(p.Text)
	return p, true
}
