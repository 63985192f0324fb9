package site

import (
	"image"
	"maps"
	"slices"
	"sync"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

const (
	goodQuality = 0.5             // a mask below it is probably of an object half hidden
	goodFor     = 5 * time.Second // how long a good mask is preferred to poor ones that came later
	lateness    = time.Minute     // more than frames and events can be out of step
)

// A memory follows a camera's results and events, to know what would restore it.
type memory struct {
	mu      sync.Mutex
	lastID  int
	objects map[int]*remembered
	notes   map[int]note // by id
	cleared bool

	// These count changes: to who is there, which is stored before it is published, and to anything.
	roster, version uint64
}

type remembered struct {
	Object
	latest *mask.Mask // encoded only when it is needed; nil if Object has it
	size   image.Point
	good   time.Time // when latest was seen, if it is good
}

// A note is what an event said of an object, for frames that arrive on either side of it.
type note struct {
	dropped bool // or else a command started it
	at      time.Time
}

func (m *memory) restore(s Saved) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lastID, m.objects, m.notes = s.LastID, map[int]*remembered{}, map[int]note{}
	for _, o := range s.Objects {
		if !m.cleared {
			m.objects[o.ID] = &remembered{Object: o}
		}
	}
}

// clear forgets a removed camera's objects, but not its ids.
func (m *memory) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cleared = true
	m.forget(func(*remembered) bool { return true })
}

func (m *memory) see(f mask.Frame, following bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	for _, o := range f.Objects {
		m.use(o.ID)
		n, noted := m.notes[o.ID]
		r := m.objects[o.ID]
		if o.Mask == nil && r == nil || n.dropped || m.cleared {
			continue
		}
		if r == nil {
			m.forget(func(r *remembered) bool { return r.Name == o.Name }) // one that could not be restored
			r = &remembered{Object: Object{ID: o.ID, Followed: following && o.Class != "" && !noted}}
			m.objects[o.ID] = r
		}
		if r.Name != o.Name || r.Class != o.Class {
			r.Name, r.Class = o.Name, o.Class
			m.changeRoster()
		}
		if o.Mask == nil {
			continue
		}
		if o.Quality >= goodQuality {
			r.good = now
		} else if now.Sub(r.good) < goodFor {
			continue
		}
		r.latest, r.size, r.Mask, r.Box = o.Mask, image.Pt(f.Width, f.Height), nil, nil
		m.version++
	}
}

func (m *memory) hear(e command.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e.Type != command.Reply || e.OK {
		m.use(e.ID)
	}
	for _, id := range started(e.Findings) {
		m.use(id)
	}
	if e.Type == command.Dropped {
		m.note(e.ID, true)
		m.forget(func(r *remembered) bool { return r.ID == e.ID })
	}
}

// obeyed takes in what only a command and its reply together tell.
func (m *memory) obeyed(c command.Command, reply command.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	ids := started(reply.Findings)
	switch {
	case c.Op == command.Drop: // the element knows nothing of those that could not be restored
		m.forget(func(r *remembered) bool { return r.latest == nil && (c.Name == "" || c.Name == r.Name) })
	case !reply.OK:
	case c.Op == command.Reserve:
		m.use(c.ID)
	case c.Op == command.Seed && c.Followed:
		delete(m.notes, reply.ID)
	case c.Op == command.Seed:
		ids = append(ids, reply.ID)
	}
	for _, id := range ids {
		m.note(id, false)
		if r := m.objects[id]; r != nil {
			r.Followed, r.good = false, time.Time{}
			m.changeRoster()
		}
	}
}

// started lists the objects that a find or an everything has started.
func started(f *command.Findings) (ids []int) {
	if f == nil {
		return nil
	}
	for _, found := range f.Masks {
		ids = append(ids, found.ID)
	}
	for _, match := range f.Objects {
		if match.New {
			ids = append(ids, match.ID)
		}
	}
	return ids
}

func (m *memory) note(id int, dropped bool) {
	maps.DeleteFunc(m.notes, func(_ int, n note) bool { return time.Since(n.at) > lateness })
	m.notes[id] = note{dropped, time.Now()}
}

func (m *memory) use(id int) {
	if id > m.lastID {
		m.lastID = id
		m.changeRoster()
	}
}

func (m *memory) forget(which func(*remembered) bool) {
	for id, r := range m.objects {
		if which(r) {
			delete(m.objects, id)
			m.changeRoster()
		}
	}
}

func (m *memory) changeRoster() { m.roster, m.version = m.roster+1, m.version+1 }

func (m *memory) changes() (roster, version uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.roster, m.version
}

func (m *memory) count() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.objects)
}

func (m *memory) saved() Saved {
	m.mu.Lock()
	s, all := Saved{LastID: m.lastID, Objects: []Object{}}, []remembered{}
	for _, r := range m.objects {
		all = append(all, *r)
	}
	m.mu.Unlock()
	slices.SortFunc(all, func(a, b remembered) int { return a.ID - b.ID })
	for _, r := range all {
		if r.latest != nil {
			r.Mask = new(r.latest.RLE(r.size.X, r.size.Y))
		}
		s.Objects = append(s.Objects, r.Object)
	}
	return s
}
