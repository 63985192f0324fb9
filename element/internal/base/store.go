package base

import (
	"sync"

	"github.com/go-gst/go-glib/glib"

	"masktrack/element/internal/gstc"
)

// A propertySet is a pointer to a struct of settings that lists the GObject properties of its fields.
type propertySet[S any] interface {
	*S
	Properties() []gstc.Property
}

// A Store holds an object's settings, and gives the type that embeds it its GObject property methods.
type Store[S any, P propertySet[S]] struct {
	mu    sync.Mutex
	value S
}

// SetProperty implements glib.GoObject.
func (s *Store[S, P]) SetProperty(_ *glib.Object, id uint, value *glib.Value) {
	defer gstc.Element{}.Recover()
	s.mu.Lock()
	defer s.mu.Unlock()
	P(&s.value).Properties()[id].Set(value)
}

// GetProperty implements glib.GoObject.
func (s *Store[S, P]) GetProperty(_ *glib.Object, id uint) *glib.Value {
	defer gstc.Element{}.Recover()
	current := s.Settings()
	return P(&current).Properties()[id].Get()
}

// Set replaces the settings.
func (s *Store[S, P]) Set(value S) { s.Update(func(old *S) { *old = value }) }

// Update changes the settings in one step.
func (s *Store[S, P]) Update(change func(*S)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.value)
}

// Settings returns a copy of the settings.
func (s *Store[S, P]) Settings() S {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.value
}
