// Package restream is the RTSP side of masktrack serve, on gst-rtsp-server. A stream is encoded once for all its
// viewers, and only while it has one.
package restream

/*
#cgo pkg-config: gstreamer-rtsp-server-1.0 gstreamer-rtsp-1.0 gio-2.0
#cgo CFLAGS: -Wall
#include "server.h"
*/
import "C"

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"runtime/cgo"
	"strconv"
	"sync"
	"time"
	"unsafe"

	"masktrack/cmd/masktrack/internal/media"
)

const sweepInterval = time.Second

// A Server has a port, and serves on it once it is given Cameras.
type Server struct {
	options Options
	address net.TCPAddr
	native  *C.Restream
	cameras Cameras

	mu     sync.Mutex
	mounts map[string]mount // by path
	ended  bool

	pumping context.Context
	pumps   sync.WaitGroup
}

// A mount is a stream that has been asked for. A camera that is made private gets new ones, so that no later viewer is
// given a frame that was waiting in an encoder.
type mount struct {
	Stream
	private bool
}

// Listen checks the options and takes the port.
func Listen(o Options) (*Server, error) {
	if err := cmp.Or(o.Check(), media.CheckFeed()); err != nil {
		return nil, fmt.Errorf("rtsp: %w", err)
	}
	address, err := net.ResolveTCPAddr("tcp", o.Address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", o.Address, err)
	} else if err := o.mayListenOn(address.IP); err != nil {
		return nil, err
	} else if address.IP == nil {
		address.IP = net.IPv4zero
	}
	o.Log = cmp.Or(o.Log, slog.Default())
	s := &Server{options: o, address: *address, mounts: map[string]mount{}}

	var texts cTexts
	defer texts.free()
	var failure *C.GError
	s.native = C.restream_new(C.guintptr(cgo.NewHandle(s)), texts.of(address.IP.String()), texts.of(strconv.Itoa(address.Port)),
		texts.of(o.CertFile), texts.of(o.KeyFile), maxViewers, maxConnections, &failure)
	if s.native == nil {
		defer C.g_error_free(failure)
		return nil, fmt.Errorf("cannot serve RTSP on %s: %s", o.Address, C.GoString(failure.message))
	}
	s.address.Port = int(C.gst_rtsp_server_get_bound_port(s.native.server))
	if o.CertFile == "" && !address.IP.IsLoopback() {
		o.Log.Warn("without TLS, the token and the streams cross the network unencrypted")
	}
	return s, nil
}

// URL is where viewers and other workers reach the Server. If it listens on all addresses, it goes by the host in the URL
// of the worker's HTTP side.
func (s *Server) URL(web string) string {
	own := url.URL{Scheme: "rtsp"}
	if s.options.CertFile != "" {
		own.Scheme = "rtsps"
	}
	host, _, _ := net.SplitHostPort(s.options.Address)
	if u, err := url.Parse(web); err == nil && s.address.IP.IsUnspecified() {
		host = u.Hostname()
	}
	own.Host = net.JoinHostPort(host, strconv.Itoa(s.address.Port))
	return own.String()
}

// Serve answers viewers until ctx ends, and then cuts them off. Call it once.
func (s *Server) Serve(ctx context.Context, cameras Cameras) {
	s.cameras, s.pumping = cameras, ctx
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for ctx.Err() == nil {
			C.g_main_context_iteration(s.native.context, C.TRUE)
		}
	})
	for sweeps := time.Tick(sweepInterval); ctx.Err() == nil; {
		select {
		case <-sweeps:
			s.unmountRemoved()
			C.restream_sweep(s.native)
		case <-ctx.Done():
		}
	}
	C.g_main_context_wakeup(s.native.context)
	accepting.Wait()
	s.mu.Lock()
	s.ended = true
	s.mu.Unlock()
	C.restream_sweep(s.native)
	s.pumps.Wait()
}

// Close gives up the port. Let Serve return first.
func (s *Server) Close() { C.restream_free(s.native) }

func (s *Server) mount(path string, m mount) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mounts[path] == m || s.ended {
		return
	}
	s.mounts[path] = m
	var texts cTexts
	defer texts.free()
	var start starter = func(bin unsafe.Pointer) context.CancelFunc { return s.startPump(m.Stream, media.NewFeed(bin)) }
	C.restream_mount(s.native, texts.of(path), texts.of(media.FeedBin), C.guintptr(cgo.NewHandle(start)))
}

func (s *Server) unmountRemoved() {
	s.mu.Lock()
	defer s.mu.Unlock()
	var texts cTexts
	defer texts.free()
	for path, m := range s.mounts {
		if _, exists := s.cameras.Find(m.Camera); !exists {
			delete(s.mounts, path)
			C.restream_unmount(s.native, texts.of(path))
		}
	}
}

func (s *Server) startPump(stream Stream, feed *media.Feed) (stop context.CancelFunc) {
	ctx, stop := context.WithCancel(s.pumping)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		feed.Close()
		return stop
	}
	s.pumps.Go(func() {
		defer feed.Close()
		tap := s.cameras.Tap(stream)
		defer tap.Close()
		pump(ctx, tap, feed, s.options.Log.With("camera", stream.Camera))
	})
	return stop
}

// cTexts are C strings that are freed together.
type cTexts []*C.char

func (t *cTexts) of(text string) *C.char {
	*t = append(*t, C.CString(text))
	return (*t)[len(*t)-1]
}

func (t *cTexts) free() {
	for _, text := range *t {
		C.free(unsafe.Pointer(text))
	}
}
