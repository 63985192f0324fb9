package engine

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/internal/associate"
	"masktrack/engine/internal/motion"
	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/search"
	"masktrack/engine/mask"
)

// An object is one thing that a camera tracks.
type object struct {
	id             int
	name, class    string
	seed           *seed // until the model has run it
	origin, latest *seed // those that it has run: the one that started the object, and the last of any kind
	trail          search.Trail
	path           search.Path
	wariness       search.Wariness
	watch          motion.Watch // of the picture that its mask was made on, while that is steady
	tie            associate.Record
	attempt        search.Attempt // the next
	found          runner.Object
	mask           *mask.Mask // on the latest frame
	before         *mask.Mask // on the one before that the model saw, unless it has been prompted since
	shown          *mask.Mask // as last reported
	visible        bool       // likewise

	lesson lesson
	away   *absence // if it is restored, and has nothing to be tracked by

	rivalry
	decoy *decoy // if it is one

	frame       int64         // the number of the latest
	hiddenSince time.Duration // the first report with no mask
	missing     bool          // there has been such a report since it was last seen or seeded
}

// goneFor reports whether the object has been hidden for as long as a limit, if there is one.
func (o *object) goneFor(now, limit time.Duration) bool {
	return limit > 0 && o.missing && o.seed == nil && now-o.hiddenSince >= limit
}

func (o *object) event(t command.EventType) command.Event {
	return command.Event{Type: t, ID: o.id, Name: o.name}
}

// carryOut applies a command and answers it. The Engine's lock must be held.
func (c *Camera) carryOut(o order, f Frame, r *Result) {
	var seeded *object
	var dropped []*object
	err := o.refusal
	switch {
	case err != nil:
	case o.Op == command.Everything:
		c.emit(r, c.answer(o, image.Pt(r.Frame.Width, r.Frame.Height)))
		return
	case o.Op == command.Seed:
		if seeded, err = c.seed(identity{o.ID, o.Name, o.Class}, o.seed, f.size()); err == nil {
			if seeded.tie = associate.Start(o.Followed, f.Elapsed); o.Restored {
				c.restore(seeded, o.Likeness, f)
			}
		}
	case o.Op == command.Reserve:
		c.lastID = max(c.lastID, o.ID)
	case o.Op == command.Rename:
		seeded, err = c.rename(o.Name, o.To)
	case o.Op == command.Find:
		err = errors.New("find needs a Finder: ask one, and give its answer as a Look")
	case o.Op == command.Refine:
		if seeded, err = c.refine(o.Name, o.seed.Prompt, f); err == nil {
			seeded.tie = associate.Start(seeded.tie.Followed, f.Elapsed)
		}
	default:
		dropped, err = c.drop(o.Name)
	}
	reply := o.Reply(err)
	if seeded != nil {
		reply.ID, reply.Name = seeded.id, seeded.name
	}
	c.emit(r, reply)
	for _, o := range dropped {
		c.emit(r, o.event(command.Dropped))
	}
}

// An identity says who a seed is. Any part may be missing.
type identity struct {
	id          int
	name, class string
}

// seed starts an object, or starts a known one afresh.
func (c *Camera) seed(who identity, s *seed, frame image.Point) (*object, error) {
	o := c.find(who.name)
	i, taken := slices.BinarySearchFunc(c.objects, cmp.Or(who.id, c.lastID+1), func(o *object, id int) int { return o.id - id })
	switch {
	case o != nil && who.id != 0 && o.id != who.id:
		return nil, fmt.Errorf("%q has id %d, not %d", o.name, o.id, who.id)
	case o != nil:
	case taken && who.name != "":
		return nil, fmt.Errorf("id %d belongs to %q", who.id, c.objects[i].name)
	case taken:
		o = c.objects[i]
	default:
		slot, ok := c.engine.slots.Take()
		if !ok {
			return nil, c.engine.full()
		}
		o = &object{id: cmp.Or(who.id, c.lastID+1), name: who.name, found: runner.Object{Slot: slot}}
		for n := o.id; o.name == "" || c.find(o.name) != nil; n++ {
			o.name = fmt.Sprintf("%.200s-%d", cmp.Or(who.class, "object"), n)
		}
		c.objects, c.lastID = slices.Insert(c.objects, i, o), max(c.lastID, o.id)
	}
	o.class, o.away = cmp.Or(who.class, o.class), nil
	o.seed, o.trail, o.missing = s, search.Start(s.bounds(), frame, s.onlyClicks()), false
	return o, nil
}

func (c *Camera) rename(name, to string) (*object, error) {
	o, other := c.find(name), c.find(to)
	switch {
	case o == nil:
		return nil, c.noSuchObject(name)
	case other != nil && other != o:
		return nil, fmt.Errorf("camera %q already has an object named %q", c.name, to)
	}
	o.name, o.tie.Followed = to, false // whoever names it wants it kept
	return o, nil
}

// drop removes the object of that name, or all with no name.
func (c *Camera) drop(name string) (dropped []*object, err error) {
	if name != "" && c.find(name) == nil {
		return nil, c.noSuchObject(name)
	}
	return c.remove(func(o *object) bool { return name == "" || o.name == name }), nil
}

// remove frees the objects that match, and returns them.
func (c *Camera) remove(match func(*object) bool) (removed []*object) {
	c.objects = slices.DeleteFunc(c.objects, func(o *object) bool {
		if !match(o) {
			return false
		}
		c.engine.slots.Return(o.found.Slot)
		for _, d := range o.decoys {
			c.engine.freeDecoy(d)
		}
		removed = append(removed, o)
		return true
	})
	return removed
}

func (c *Camera) find(name string) *object {
	if i := slices.IndexFunc(c.objects, func(o *object) bool { return o.name == name }); i >= 0 {
		return c.objects[i]
	}
	return nil
}

func (c *Camera) noSuchObject(name string) error {
	return fmt.Errorf("camera %q has no object named %q", c.name, name)
}

// report adds an object to the result.
func (c *Camera) report(r *Result, o *object, now time.Duration) {
	r.Frame.Objects = append(r.Frame.Objects, mask.Object{
		ID: o.id, Name: o.name, Class: o.class, Score: o.found.Score(), Quality: o.found.Quality, Mask: o.shown,
	})
	switch visible := o.shown != nil; {
	case visible && !o.visible:
		c.emit(r, o.event(command.Appeared))
	case !visible && o.visible:
		c.emit(r, o.event(command.Hidden))
	}
	if !o.missing {
		o.hiddenSince = now
	}
	o.visible, o.missing = o.shown != nil, o.mask == nil
}
