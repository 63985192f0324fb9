package site

import (
	"cmp"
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
	size    image.Point  // of the latest frame
	cleared bool

	likenesses map[int][]byte // by id, since one may come before its object's first frame
	unstored   map[int]bool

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
	dropped bool
	started bool   // or named by a command, and so not for follow to let go
	name    string // that it was renamed to
	at      time.Time
}

func (m *memory) restore(s Saved) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lastID, m.objects, m.notes = s.LastID, map[int]*remembered{}, map[int]note{}
	m.likenesses, m.unstored = map[int][]byte{}, map[int]bool{}
	for _, o := range s.Objects {
		if !m.cleared {
			m.objects[o.ID], m.likenesses[o.ID] = &remembered{Object: o}, o.Likeness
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
	m.size = image.Pt(f.Width, f.Height)
	for _, o := range f.Objects {
		m.use(o.ID)
		n, r := m.notes[o.ID], m.objects[o.ID]
		o.Name = cmp.Or(n.name, o.Name)
		if o.Mask == nil && r == nil || n.dropped || m.cleared {
			continue
		}
		if r == nil {
			r = m.add(Object{ID: o.ID, Name: o.Name, Followed: following && o.Class != "" && !n.started})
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
		r.latest, r.size, r.Mask, r.Box, r.Points = o.Mask, m.size, nil, nil, nil
		m.version++
	}
}

func (m *memory) hear(e command.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e.Type != command.Reply || e.OK {
		m.use(e.ID)
	}
	for _, seed := range started(e.Findings) {
		m.use(seed.ID)
	}
	if e.Type == command.Dropped {
		m.note(e.ID, note{dropped: true})
		m.forget(func(r *remembered) bool { return r.ID == e.ID })
		m.learn(e.ID, nil)
	}
	if e.Type == command.Learned && !m.cleared {
		m.learn(e.ID, e.Likeness)
	}
}

// obeyed takes in what only a command and its reply together tell. So what a reply confirms is stored before it is
// sent, however long the next result takes. It reports whether a drop has found an object that the element lacks.
func (m *memory) obeyed(c command.Command, reply command.Event) (dropped bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	seeds, before := started(reply.Findings), len(m.objects)
	switch {
	case c.Op == command.Drop && (reply.OK || c.Frame == nil && c.PTS == nil): // for those that could not be restored
		m.forget(func(r *remembered) bool { return r.latest == nil && (c.Name == "" || c.Name == r.Name) })
		return len(m.objects) < before
	case !reply.OK:
	case c.Op == command.Reserve:
		m.use(c.ID)
	case c.Op == command.Rename:
		m.note(reply.ID, note{started: true, name: c.To})
		m.forget(func(r *remembered) bool { return r.Name == c.To && r.ID != reply.ID })
		if r := m.objects[reply.ID]; r != nil {
			r.Name, r.Followed = c.To, false
			m.changeRoster()
		}
	case c.Op == command.Seed:
		c.ID, c.Name = reply.ID, reply.Name
		seeds = append(seeds, c)
	}
	for _, seed := range seeds {
		m.note(seed.ID, note{started: !seed.Followed})
		if r := m.objects[seed.ID]; r != nil {
			r.Followed, r.good = seed.Followed, time.Time{}
			m.learn(seed.ID, nil) // it may be another thing now
			m.changeRoster()
		} else if !m.cleared {
			m.add(objectOf(seed, m.size))
		}
	}
	return false
}

// started returns a seed for each object that a find or an everything has started.
func started(f *command.Findings) (seeds []command.Command) {
	if f == nil {
		return nil
	}
	for _, found := range f.Masks {
		if found.ID != 0 {
			seeds = append(seeds, command.Command{ID: found.ID, Name: found.Name, Mask: &found.Mask})
		}
	}
	for _, match := range f.Objects {
		if b := match.Box; match.New && match.ID != 0 {
			box := [4]float64{float64(b[0]), float64(b[1]), float64(b[2]), float64(b[3])}
			seeds = append(seeds, command.Command{ID: match.ID, Name: match.Name, Class: match.Class, Box: &box})
		}
	}
	return seeds
}

// add takes the place of an object of the same name, which can only be one that could not be restored.
func (m *memory) add(o Object) *remembered {
	m.forget(func(r *remembered) bool { return r.Name == o.Name })
	m.objects[o.ID] = &remembered{Object: o}
	m.changeRoster()
	return m.objects[o.ID]
}

func (m *memory) note(id int, n note) {
	maps.DeleteFunc(m.notes, func(_ int, n note) bool { return time.Since(n.at) > lateness })
	n.at = time.Now()
	m.notes[id] = n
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
			m.learn(id, nil)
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
		r.Likeness = m.likenesses[r.ID]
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
