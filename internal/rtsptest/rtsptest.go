// Package rtsptest gives tests a camera: gst-rtsp-server, in a process of its own on the loopback address.
package rtsptest

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/url"
	"os/exec"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"masktrack/internal/proctest"
)

//go:embed server.py
var script string

// A Codec is one of the streams that every Server offers, over both TCP and UDP.
type Codec string

// The codecs.
const (
	H264   Codec = "h264"
	Sliced Codec = "sliced" // H.264 in two slices a frame, with the parameter sets before each, as GStreamer often sends it
	H265   Codec = "h265"
	MJPEG  Codec = "mjpeg"
	GST    Codec = "gst"    // GStreamer's own payload, which no camera sends
	Touchy Codec = "touchy" // H.264 and a track of sound, whose SETUP is answered with status 500
	UDP    Codec = "udp"    // H.264, and not over TCP
)

// Side is the width and height of the test pattern's object, an orange square on grey checks. It sways by a quarter
// of its width each way, and so always covers the middle of the picture.
const Side = 40

// Options say what a Server sends. The zero value is the endless test pattern, open to all.
type Options struct {
	Clip           string // a video file to send in place of the pattern; the stream ends when it does
	Width, Height  int    // 320 and 240 when 0; MJPEG needs multiples of 8
	Rate           int    // frames a second; 10 when 0
	User, Password string // demanded when Password is set
	Shared         bool   // clients join one running stream, which is encoded once; otherwise each has its own start
}

// settings are what server.py reads.
type settings struct {
	Options
	Side, Port int
}

// A Server is a camera that a test can cut off and bring back.
type Server struct {
	tb       testing.TB
	settings settings
	process  *proctest.Process
}

// Start starts a server on a free port. It ends with the test.
func Start(tb testing.TB, options Options) *Server {
	tb.Helper()
	options.Width, options.Height = cmp.Or(options.Width, 320), cmp.Or(options.Height, 240)
	options.Rate = cmp.Or(options.Rate, 10)
	s := &Server{tb: tb, settings: settings{Options: options, Side: Side}}
	s.start()
	return s
}

var listening = regexp.MustCompile(`listening on port (\d+)\n`)

func (s *Server) start() {
	s.tb.Helper()
	text, err := json.Marshal(s.settings)
	if err != nil {
		s.tb.Fatal(err)
	}
	s.process = proctest.Start(s.tb, exec.Command("/usr/bin/python3", "-c", script, string(text)))
	s.process.Await("the RTSP server to listen", func() bool { return listening.MatchString(s.process.Output()) })
	s.settings.Port, _ = strconv.Atoi(listening.FindStringSubmatch(s.process.Output())[1])
}

// URL returns the address of a stream, with the user and password if there are any.
func (s *Server) URL(codec Codec) string {
	address := url.URL{Scheme: "rtsp", Host: fmt.Sprint("127.0.0.1:", s.settings.Port), Path: string(codec)}
	if s.settings.Password != "" {
		address.User = url.UserPassword(s.settings.User, s.settings.Password)
	}
	return address.String()
}

// Kill ends the server with no goodbye. Its connections are closed, and new ones refused.
func (s *Server) Kill() { s.process.Kill() }

// Freeze silences the server and leaves its connections open, as a pulled cable does, until Restart.
func (s *Server) Freeze() {
	s.tb.Helper()
	s.process.Signal(syscall.SIGSTOP)
}

// Restart kills the server if it is running, and starts it again on the same port.
func (s *Server) Restart() {
	s.tb.Helper()
	s.Kill()
	s.start()
}
