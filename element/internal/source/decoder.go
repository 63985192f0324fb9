package source

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"masktrack/element/internal/gstc"
)

// upright follows the decodebin, and is linked to it by hand. Its elements pass ordinary video untouched.
const upright = " ! decodebin name=decode  videoconvert name=first ! videoflip name=turn video-direction=auto" +
	" ! videoconvert name=second ! capsfilter name=last"

var (
	errNoVideo = errors.New("there is no video stream")
	errSilent  = errors.New("no frame has come")
)

// A consumer is what a decoder works for. It takes over the frames and events.
type consumer interface {
	frame(gstc.Buffer) gstc.Flow
	pass(gstc.Event) bool
	fail(gstc.Failure)
}

// A decoder is the pipeline for a file, or for one connection to a camera.
type decoder struct {
	gstc.Pipeline
	inlet     gstc.Pad // where its frames come out
	out       *outlet
	consumer  consumer
	developer developer
	memory    memory
	over      chan error  // the first reason to give it up
	givenUp   atomic.Bool // there has been one

	linked  atomic.Pointer[string] // the id of the stream that is taken
	signs   atomic.Int64           // of life
	waiting atomic.Int32           // how many calls are with the consumer, which may take its time
}

// newDecoder takes the start of a pipeline's description, up to the encoded stream.
func newDecoder(origin string, out *outlet, c consumer, live bool) (*decoder, error) {
	d := &decoder{out: out, consumer: c, over: make(chan error, 1)}
	d.developer.stretch.Forgetful = live
	var err error
	if d.Pipeline, err = gstc.NewPipeline(origin+upright, c.fail, nil); err != nil {
		return nil, err
	}
	d.inlet = gstc.NewLoosePad(true, gstc.Handlers{Chain: d.chain, Event: d.event, Query: d.query})
	last := d.Child("last")
	last.Set("caps", gstc.VideoCaps)
	last.Pad("src").Link(d.inlet)
	d.Child("first").Pad("sink").WatchEvents(func(e gstc.Event) gstc.Event {
		if e.Type() == gstc.EventCaps {
			e = d.enter(e).Sane()
			if wanted, changed := d.developer.choose(e); changed {
				last.Set("caps", wanted)
			}
		} else if e.Type() == gstc.EventTag && e.Turns() {
			d.needTurning()
		}
		return e
	})
	d.Child("first").Pad("sink").OfferCUDAOf(out.src)
	d.Child("decode").DecodeOnGPUOf(out.src)
	d.attend(d.Child("decode"))
	return d, nil
}

// attend takes the first video that a decodebin finds. Sound is not decoded.
func (d *decoder) attend(decodebin gstc.Element) {
	decodebin.Decide("autoplug-continue", func(a gstc.Arguments) bool {
		kind, _, _ := strings.Cut(a.Caps(1).MediaType(), "/")
		return kind != "audio" && kind != "subtitle" && kind != "subpicture" && kind != "closedcaption"
	})
	decodebin.On("pad-added", func(a gstc.Arguments) {
		if pad := a.Pad(0); pad.MediaType() == "video/x-raw" && pad.Link(d.Child("first").Pad("sink")) {
			d.linked.Store(new(pad.StreamID()))
		}
	})
	decodebin.On("no-more-pads", func(gstc.Arguments) {
		if d.linked.Load() == nil {
			d.giveUp(errNoVideo)
		}
	})
}

func (d *decoder) giveUp(why error) {
	if !d.givenUp.Swap(true) {
		d.over <- why
	}
}

// await waits until there is a reason to give up. It counts ticks, since the clock would also count the time for which
// the process was suspended.
func (d *decoder) await(ctx context.Context, timeout time.Duration) error {
	const ticks = 10
	ticker := time.NewTicker(max(timeout/ticks, time.Millisecond))
	defer ticker.Stop()
	for seen, silent := int64(0), 0; silent < ticks; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case why := <-d.over:
			return why
		case <-ticker.C:
		}
		if silent++; d.signs.Load() != seen || d.waiting.Load() > 0 || d.out.ending.Load() {
			seen, silent = d.signs.Load(), 0
		}
	}
	return errSilent
}

func (d *decoder) play() {
	if !d.Play() {
		d.giveUp(errors.New("GStreamer could not start")) // unless it has said why
	}
}

func (d *decoder) close() {
	d.Close()
	d.inlet.Discard()
}

func (d *decoder) chain(frame gstc.Buffer) gstc.Flow {
	d.signs.Add(1)
	d.waiting.Add(1)
	defer d.waiting.Add(-1)
	frame, err := d.developer.develop(frame)
	if err != nil {
		d.giveUp(err)
		return gstc.FlowError
	}
	d.correctMemory(frame)
	switch flow := d.consumer.frame(frame); flow {
	case gstc.FlowOK, gstc.FlowFlushing:
		return flow
	case gstc.FlowEOS: // which decoders do not stop for
		return gstc.FlowFlushing
	default:
		d.giveUp(fmt.Errorf("the elements after masksrc do not take its video: %v", flow))
		return flow
	}
}

func (d *decoder) event(event gstc.Event) bool {
	d.waiting.Add(1)
	defer d.waiting.Add(-1)
	switch event.Type() {
	case gstc.EventCaps:
		event = d.label(d.developer.announce(event), d.memory.entering.Load() && !d.developer.active.Load())
	case gstc.EventTag:
		event = event.WithoutOrientation()
	}
	return d.consumer.pass(event)
}

func (d *decoder) query(query gstc.Query) bool {
	d.waiting.Add(1)
	defer d.waiting.Add(-1)
	switch kind := query.Type(); {
	case kind == gstc.QueryAcceptCaps: // the last filter has seen to that
		query.AcceptCaps()
	case kind == gstc.QueryAllocation && d.developer.active.Load():
		query.AllowVideoMeta()
	case kind == gstc.QueryCaps:
		if d.developer.active.Load() || !d.out.src.PeerQuery(query) || d.memory.entering.Load() && query.OffersNothing() {
			query.OfferAnyCaps()
		}
	default:
		return d.out.src.PeerQuery(query)
	}
	return true
}

var missingDecoder = regexp.MustCompile(`Missing decoder: [^(\n]+`)

// explain puts a failure into words. Its detail is never shown whole, since that may quote an address.
func explain(f gstc.Failure) error {
	switch missing := missingDecoder.FindString(f.Detail); {
	case missing != "":
		return fmt.Errorf("%s. %s", f.Text, strings.TrimSpace(missing))
	case strings.Contains(f.Detail, "reason not-linked"):
		return errNoVideo
	case strings.Contains(f.Detail, "reason not-negotiated"):
		return errors.New("its format is not one that the decoder, or the elements after masksrc, can take")
	}
	return errors.New(f.Text)
}

// An upstream is the way into whichever decoder is running, for other threads.
type upstream struct {
	mu    sync.Mutex
	inlet gstc.Pad
}

func (u *upstream) set(inlet gstc.Pad) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.inlet = inlet
}

// hold returns a new reference, if there is a decoder.
func (u *upstream) hold() (inlet gstc.Pad, ok bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if ok = u.inlet != (gstc.Pad{}); ok {
		u.inlet.Ref()
	}
	return u.inlet, ok
}

func (u *upstream) ask(query gstc.Query) bool {
	inlet, ok := u.hold()
	if !ok {
		return false
	}
	defer inlet.Unref()
	return inlet.PeerQuery(query)
}

func (u *upstream) tell(event gstc.Event) bool {
	inlet, ok := u.hold()
	if !ok {
		event.Unref()
		return false
	}
	defer inlet.Unref()
	return inlet.PushEvent(event)
}
