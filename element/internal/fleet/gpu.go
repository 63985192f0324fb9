package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"masktrack/engine"
	"masktrack/internal/gstcuda"
)

// AutoFrameMemory leaves it to the engine how much of a GPU is reserved for frames, as does any negative size.
const AutoFrameMemory = -1

// A gpu is where a member is expected to run. It is the zero gpu if that is none that GStreamer can use.
type gpu struct {
	found bool
	index int
	pool  *engine.FramePool // nil if frames are to come in system memory
}

func findGPU(device string) gpu {
	index, err := engine.FindGPU(device)
	return gpu{found: err == nil && gstcuda.Available(), index: index}
}

// FirstGPU is the first on which the engines of a list of devices are expected to run. It loads none of them.
func FirstGPU(list string) (index int, ok bool) {
	for device := range strings.SplitSeq(list, ",") {
		if g := findGPU(strings.TrimSpace(device)); g.found {
			return g.index, true
		}
	}
	return 0, false
}

func (l *Lease) addGPU(c engine.Config) error {
	g, frameMemory := findGPU(c.Device), *cmp.Or(c.FrameMemory, new(AutoFrameMemory))
	if g.found && frameMemory != 0 {
		var err error
		if g.pool, err = engine.OpenFramePool(c.Device, max(frameMemory, 0)<<20); errors.Is(err, engine.ErrGPUMemory) && frameMemory > 0 {
			return err
		} else if err != nil {
			l.notes = append(l.notes, fmt.Sprintf("frames cannot stay on GPU %d, so they go through system memory: %v", g.index, err))
		}
	}
	l.gpus = append(l.gpus, g)
	return nil
}

func (l *Lease) closePools() {
	for _, g := range l.gpus {
		if g.pool != nil {
			g.pool.Close()
		}
	}
}

// ExpectedGPU reports whether any of the engines was to run on a GPU, whatever has come of that.
func (l *Lease) ExpectedGPU() bool {
	return slices.ContainsFunc(l.gpus, func(g gpu) bool { return g.found })
}

// GPU is the one that the engine runs on, or while it loads is expected to.
func (s *Seat) GPU() (index int, ok bool) {
	g, m := s.lease.gpus[s.Member], s.lease.Members[s.Member]
	select {
	case <-m.loaded:
		return g.index, g.found && m.err == nil && strings.HasPrefix(m.Engine.Ready().Device, "cuda")
	default:
		return g.index, g.found
	}
}

// Pool is where the camera's frames can be kept on that GPU, or nil.
func (s *Seat) Pool() *engine.FramePool {
	if _, ok := s.GPU(); !ok {
		return nil
	}
	return s.lease.gpus[s.Member].pool
}
