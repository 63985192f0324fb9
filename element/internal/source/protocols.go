package source

import (
	"context"
	"errors"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/hls"
	"masktrack/internal/address"
)

// Other payloads could hold anything, such as a playlist.
var encodings = []string{"H264", "H265", "JPEG", "MP4V-ES", "VP8", "VP9", "AV1"}

// MJPEG's payload has a number of its own, and may come with no name. The decoder is decodebin, since in decodebin3 an
// H.264 key frame with parameter sets between its slices comes apart, and leaves most of the picture green.
var rtspOrigin = `rtspsrc name=origin ! capsfilter caps="application/x-rtp,media=video,payload=26,encoding-name=JPEG;` +
	`application/x-rtp,media=video,encoding-name={` + strings.Join(encodings, ",") + `}"`

const (
	httpOrigin     = "souphttpsrc name=origin retries=0 timeout=0 iradio-mode=false"
	playlistOrigin = "identity name=origin"
	deviceOrigin   = "v4l2src name=origin"
)

func (c *connection) prepareRTSP(rtspsrc gstc.Element) {
	a, s := c.camera.address, c.camera.settings
	rtspsrc.Set("location", a.Location())
	rtspsrc.Set("latency", strconv.Itoa(s.latency))
	if login := a.Logins()[c.camera.login]; login != (address.Login{}) {
		rtspsrc.Set("user-id", login.User)
		rtspsrc.Set("user-pw", login.Password)
	}
	if s.transport != "auto" {
		rtspsrc.Set("protocols", s.transport)
	} else if !c.camera.fallback && !strings.HasPrefix(a.Location(), "rtspu:") {
		rtspsrc.Set("protocols", "tcp")
	}

	// Only one track is set up: some cameras answer the SETUP of a second with an error.
	rtspsrc.Decide("select-stream", func(args gstc.Arguments) bool {
		track, caps := int32(args.Uint(0)+1), args.Caps(1)
		encoding := caps.Text("encoding-name")
		if c.track.CompareAndSwap(0, -1); caps.Text("media") == "video" && (encoding == "" || slices.Contains(encodings, encoding)) {
			c.track.CompareAndSwap(-1, track)
		}
		return c.track.Load() == track
	})

	// rtspsrc follows redirects for ever, and one that it cannot follow by asking again at once. It may miss a change of
	// state meanwhile, which then never returns. So after so many rounds it may send nothing more.
	const maxDescribes = 10
	var describes atomic.Int32
	rtspsrc.Decide("before-send", func(args gstc.Arguments) bool {
		if args.IsDescribe(0) && describes.Add(1) > maxDescribes {
			c.giveUp(errors.New("the camera redirects in a circle, or to something that is not an RTSP stream"))
		}
		return describes.Load() <= maxDescribes
	})
}

// webAddress has the login in it.
func (c *camera) webAddress() string {
	if login := c.address.Logins()[c.login]; login != (address.Login{}) {
		return strings.Replace(c.address.Location(), "://", "://"+url.UserPassword(login.User, login.Password).String()+"@", 1)
	}
	return c.address.Location()
}

// errPlaylist ends a connection that has found an HLS playlist at an HTTP address.
var errPlaylist = errors.New("the camera sends a playlist in place of video")

func (c *connection) prepareHTTP(souphttpsrc gstc.Element) {
	souphttpsrc.Set("location", c.camera.webAddress())
	c.Child("decode").On("pad-added", func(a gstc.Arguments) {
		if a.Pad(0).MediaType() == "application/x-hls" {
			c.giveUp(errPlaylist)
		}
	})
}

// followPlaylist feeds the decoder until ctx is done.
func (c *connection) followPlaylist(ctx context.Context, origin gstc.Pad) {
	origin.PushEvent(gstc.NewVideoStart())
	origin.PushEvent(gstc.NewByteSegment())
	err := hls.Copy(ctx, padWriter{origin}, c.camera.webAddress())
	if status, ok := errors.AsType[hls.Status](err); ok {
		c.fail(gstc.Failure{Status: int(status)})
	} else if _, ok := errors.AsType[*net.OpError](err); ok {
		c.giveUp(errUnreachable)
	} else if err != nil {
		c.giveUp(err)
	} else {
		c.complete.Store(true)
		origin.PushEvent(gstc.NewEOS())
	}
}

type padWriter struct{ gstc.Pad }

func (p padWriter) Write(data []byte) (int, error) {
	if p.Push(gstc.NewBuffer(data)) != gstc.FlowOK {
		return 0, errors.New("the stream cannot be decoded")
	}
	return len(data), nil
}
