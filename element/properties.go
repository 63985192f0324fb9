package element

import (
	"sync"

	"github.com/go-gst/go-glib/glib"

	"masktrack/element/internal/gstc"
)

// A propertySet is a pointer to a struct of settings that lists the GObject properties of its fields.
type propertySet[S any] interface {
	*S
	properties() []gstc.Property
}

// A store holds an object's settings, and gives the type that embeds it its GObject property methods.
type store[S any, P propertySet[S]] struct {
	mu    sync.Mutex
	value S
}

// SetProperty implements glib.GoObject.
func (s *store[S, P]) SetProperty(_ *glib.Object, id uint, value *glib.Value) {
	defer gstc.Element{}.Recover()
	s.mu.Lock()
	defer s.mu.Unlock()
	P(&s.value).properties()[id].Set(value)
}

// GetProperty implements glib.GoObject.
func (s *store[S, P]) GetProperty(_ *glib.Object, id uint) *glib.Value {
	defer gstc.Element{}.Recover()
	current := s.settings()
	return P(&current).properties()[id].Get()
}

func (s *store[S, P]) settings() S {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.value
}
