package media

// #include "sound.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"masktrack/internal/container"
)

const dubbing = "filesrc name=source ! decodebin name=decode  filesrc name=silent ! qtdemux ! queue name=app" +
	" ! mux.video_0  mp4mux name=mux movie-timescale=90000 ! filesink name=io async=false"

// ErrNoSound is Dub's error for a source that has none.
var ErrNoSound = errors.New("it has no sound")

// Dub writes an MP4 with the video of an Encoder's file, whose first frame belongs at start, and with all the sound tracks of
// source and nothing else of it. They are copied where an MP4 can hold them, and otherwise encoded as AAC.
func Dub(ctx context.Context, path, silent string, start time.Duration, source string) error {
	facts, err := container.Inspect(source)
	if err != nil {
		return err
	}
	p, err := build(dubbing)
	if err != nil {
		return err
	}
	p.locate("source", source)
	p.locate("silent", silent)
	blank := facts.DurationAt // as masksrc does, since qtdemux would end a trimmed clip early
	C.sound_attend(p.bin, p.child("source"), p.child("decode"), p.app, p.child("mux"), C.gint64(max(start, 0)), C.guint64(blank[0]), C.guint64(blank[1]))
	if _, err := p.play(property{"location", path}); err != nil {
		return err
	}
	defer p.close()

	const patience = time.Minute
	var written int64
	for idle := time.Duration(0); idle < patience; idle += pollInterval {
		message, err := p.await(C.GST_MESSAGE_EOS|C.GST_MESSAGE_APPLICATION, pollInterval)
		switch {
		case err != nil:
			return err
		case message != nil:
			defer C.gst_message_unref(message)
			if message._type == C.GST_MESSAGE_APPLICATION {
				return ErrNoSound
			}
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		}
		if info, err := os.Stat(path); err == nil && info.Size() > written {
			written, idle = info.Size(), 0
		}
	}
	return fmt.Errorf("GStreamer has written nothing for %v", patience)
}

// locate gives an element its file.
func (p *pipeline) locate(element, path string) {
	name, text := C.CString("location"), C.CString(path)
	defer free(name)
	defer free(text)
	C.media_set_text(p.child(element), name, text)
}
