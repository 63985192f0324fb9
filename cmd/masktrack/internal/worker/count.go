package worker

import (
	"slices"

	"masktrack/cmd/masktrack/internal/site"
	"masktrack/engine/mask"
)

// follows returns the camera's follow, with people if they are to be hidden.
func (c *camera) follows(own string, hides bool) string {
	with, left := withPeople(own)
	if c.bystanders = with != own && !c.private && (hides || c.bystanders); !hides {
		return own
	} else if len(left) > 0 {
		c.log.Warn("follow has no room for people beside all its phrases", "left-out", left)
	}
	return with
}

// count gives a frame its counts. Those must not depend on who is watching, so bystanders are left out.
func (c *camera) count(shown *trackedFrame) {
	counted := shown.result
	if c.bystanders {
		counted.Objects = slices.DeleteFunc(slices.Clone(counted.Objects), func(o mask.Object) bool {
			return o.Class == people && !c.handle.Chosen(o.ID)
		})
	}
	c.handle.Count(&counted, func() site.Snapshot {
		shown.result.Counts = counted.Counts
		return c.photographer.shoot(c.untracked.subject(*shown), c.log)
	})
	shown.result.Counts = counted.Counts
	c.untracked.add(*shown)
}
