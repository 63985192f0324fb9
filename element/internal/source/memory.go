package source

import (
	"sync/atomic"

	"masktrack/element/internal/gstc"
)

// A memory lets frames on a GPU through the elements that follow the decoder, which know only system memory. Those do not
// touch a frame that needs nothing done, and GStreamer downloads any that they do touch. So the caps lose their CUDA
// feature on the way in, and get it back on the way out if the frames still are in that memory.
type memory struct {
	entering atomic.Bool // the decoder gives CUDA memory
	leaving  bool        // and that was taken to come out, when the caps were last sent
	turned   bool        // the video is not upright
	skipping bool        // videoflip is out of the way
}

// enter trades the decoder's caps for those of system memory.
func (d *decoder) enter(caps gstc.Event) gstc.Event {
	cuda := caps.Caps().IsCUDA()
	if d.memory.entering.Store(cuda); cuda && !d.memory.turned {
		d.skipTurning(true)
	}
	return caps.InSystemMemory()
}

func (d *decoder) needTurning() {
	d.memory.turned = true
	d.skipTurning(false)
}

// skipTurning takes videoflip out of the way, or puts it back. It copies even a frame that it does not turn, and has P010
// converted for that.
func (d *decoder) skipTurning(skip bool) {
	if skip == d.memory.skipping {
		return
	}
	from, turn, to := d.Child("first").Pad("src"), d.Child("turn"), d.Child("second").Pad("sink")
	if d.memory.skipping = skip; skip {
		from.Unlink(turn.Pad("sink"))
		turn.Pad("src").Unlink(to)
		from.Link(to)
	} else {
		from.Unlink(to)
		turn.Pad("src").Link(to)
		from.Link(turn.Pad("sink"))
	}
}

// label trades the caps that come out for those to send on.
func (d *decoder) label(caps gstc.Event, cuda bool) gstc.Event {
	if d.memory.leaving = cuda; cuda {
		return caps.InCUDAMemoryFor(d.out.src)
	}
	return caps
}

// correctMemory sends the caps again if a frame is not where they say: it has been turned, or the decoder has changed its
// memory and nothing else.
func (d *decoder) correctMemory(frame gstc.Buffer) {
	if cuda := frame.InCUDAMemory(); cuda != d.memory.leaving {
		d.consumer.pass(d.label(d.inlet.CapsEvent(), cuda))
	}
}
