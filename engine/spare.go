package engine

import (
	"fmt"

	"masktrack/engine/mask"
)

// With Options.Lasting, the model is spared the objects that are parked, and more and more often those that are hidden.

// steady is the IoU of two masks in a row from which the model has made up its mind, and the object may be at rest.
const steady = 0.9

// unspared moves the objects on to a frame, and returns those that the model has to look for on it.
func (c *Camera) unspared(f Frame, objects []*object) (sought []*object, err error) {
	for _, o := range objects {
		o.moveOn(f.Number, c.options.Lasting)
		spare := c.options.Lasting && o.seed == nil
		if spare && o.trail.Rest() {
			continue
		}
		if o.before = nil; spare {
			if spare, err = o.watch.Unchanged(f.Picture, f.size()); err != nil {
				return nil, fmt.Errorf("scaling the picture: %w", err)
			}
			o.before = o.mask
		}
		if spare {
			o.path.Add(o.frame, o.mask, &o.trail)
		} else {
			o.watch.Stop()
			sought = append(sought, o)
		}
	}
	return sought, nil
}

func (o *object) moveOn(frame int64, lasting bool) {
	o.frame, o.found.Frame, o.found.Lasting, o.found.Adrift = frame, frame, lasting, o.wariness.Adrift()
}

// watchSteady notes how the objects look whose masks have hardly changed.
func (c *Camera) watchSteady(f Frame, found []*object) error {
	for _, o := range found {
		if o.before != nil && o.mask != nil && mask.IoU(o.before, o.mask) >= steady {
			if err := o.watch.Start(f.Picture, f.size(), o.mask); err != nil {
				return fmt.Errorf("scaling the picture: %w", err)
			}
		}
	}
	return nil
}
