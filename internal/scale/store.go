package scale

import (
	"image"
	"sync"
)

// scalers lets any goroutine scale, while cameras that are idle keep no working memory.
var scalers = sync.Pool{New: func() any { return new(Scaler) }}

// Scale implements engine.Picture. It is safe for concurrent use.
func (s Source) Scale(dst []byte, width, height int, region image.Rectangle) error {
	scaler := scalers.Get().(*Scaler)
	defer scalers.Put(scaler)
	return scaler.Scale(dst, image.Pt(width, height), s, region)
}

// maxSpare is one block for the frame that leaves a history as the next comes, and one for that which the model had.
const maxSpare = 2

// A Store copies one camera's frames in host memory, and uses the memory of those that are released again. The zero
// Store is ready to use, and safe for concurrent use.
type Store struct {
	mu    sync.Mutex
	spare [][]byte
}

// A Stored is a Store's copy of a Source. It is a driver.Picture.
type Stored struct {
	Source
	store  *Store
	memory []byte
}

// Keep copies a Source.
func (s *Store) Keep(source Source) *Stored {
	p := &Stored{store: s}
	p.Source, p.memory = source.Copy(s.take())
	return p
}

func (s *Store) take() (memory []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.spare) - 1; last >= 0 {
		memory, s.spare[last], s.spare = s.spare[last], nil, s.spare[:last]
	}
	return memory
}

// Size is the picture's width and height.
func (p *Stored) Size() image.Point { return image.Pt(p.Width, p.Height) }

// Bytes is how much memory it takes.
func (p *Stored) Bytes() int { return cap(p.memory) }

// Release gives the memory back. The picture is then empty.
func (p *Stored) Release() {
	s := p.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.spare) < maxSpare {
		s.spare = append(s.spare, p.memory)
	}
	p.Source, p.memory = Source{}, nil
}
