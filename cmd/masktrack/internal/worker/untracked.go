package worker

import (
	"slices"

	"masktrack/engine/mask"
)

// untrackedBytes is as much as the tracker's own history holds by default.
const untrackedBytes = 128 << 20

// untracked has copies of the frames that have left a slow model before their own masks. An event comes with those masks,
// on a later frame, by when its object has moved on. So its snapshot is made from here.
type untracked struct {
	frames []trackedFrame // oldest first
	bytes  int
}

// add only borrows the frame. It keeps none for a camera with no zones, or that would have to come down from a GPU.
func (u *untracked) add(s trackedFrame) {
	if s.result.State == mask.Tracked || len(s.result.Zones)+len(s.result.Lines) == 0 || s.frame.OnGPU() {
		u.clear()
		return
	}
	var err error
	if s.frame, err = s.frame.Copy(); err == nil {
		u.frames, u.bytes = append(u.frames, s), u.bytes+s.frame.Bytes()
	}
	for len(u.frames) > 0 && (u.bytes > untrackedBytes || u.frames[0].result.Number < s.result.TrackedFrame) {
		u.dropOldest()
	}
}

// subject lends the frame that a result's masks were found on, with those to be drawn, or else returns the later one. It is
// hidden by its own result, as it was when it came.
func (u *untracked) subject(later trackedFrame) trackedFrame {
	i := slices.IndexFunc(u.frames, func(s trackedFrame) bool { return s.result.Number == later.result.TrackedFrame })
	if i < 0 || u.frames[i].size() != later.size() {
		return later
	}
	s := u.frames[i]
	s.drawn, s.private = &later.result, s.private || later.private
	return s
}

func (u *untracked) dropOldest() {
	u.bytes -= u.frames[0].frame.Bytes()
	u.frames[0].close()
	u.frames = slices.Delete(u.frames, 0, 1)
}

func (u *untracked) clear() {
	for len(u.frames) > 0 {
		u.dropOldest()
	}
}
