//go:build !nogstreamer

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"masktrack/cmd/masktrack/internal/web"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/proctest"
)

// A served is masktrack serve in a process of its own, and a client of its API.
type served struct {
	*proctest.Process
	t      *testing.T
	url    string
	token  string
	client *http.Client

	mu      sync.Mutex
	replies strings.Builder
}

var servedAt = regexp.MustCompile(`Open (\S+)/\n`)

// startServed starts it on a free loopback port, and waits until it listens.
func startServed(t *testing.T, model string, args ...string) *served {
	t.Helper()
	cmd := exec.Command(os.Args[0], append([]string{"serve", "--listen=127.0.0.1:0", "--device=cpu", "--model", model}, args...)...)
	cmd.Env = append(os.Environ(), asToolKey+"=1")
	s := &served{Process: proctest.Start(t, cmd), t: t, client: http.DefaultClient}
	s.Await("its address", func() bool { return servedAt.MatchString(s.Output()) })
	s.url = servedAt.FindStringSubmatch(s.Output())[1]
	return s
}

// stop ends it as systemd does.
func (s *served) stop() {
	s.t.Helper()
	s.Signal(syscall.SIGTERM)
	must(s.t, s.Wait())
}

func (s *served) open(method, path, contentType string, body io.Reader) *http.Response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, body)
	must(s.t, err)
	request.Header.Set("Content-Type", contentType)
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := s.client.Do(request)
	must(s.t, err)
	return response
}

func (s *served) call(method, path, body string) (status int, reply string) {
	s.t.Helper()
	response := s.open(method, path, "application/json", strings.NewReader(body))
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(s.t, err)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies.Write(data)
	return response.StatusCode, string(data)
}

// said is all that it has sent over HTTP.
func (s *served) said() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.replies.String()
}

// expect is call for a request whose status is known.
func (s *served) expect(want int, method, path, body string) string {
	s.t.Helper()
	status, reply := s.call(method, path, body)
	if status != want {
		s.t.Fatalf("%s %s %s: status %d, want %d: %s", method, path, body, status, want, reply)
	}
	return reply
}

// command returns the reply to one that must be carried out.
func (s *served) command(line string) (reply command.Event) {
	s.t.Helper()
	must(s.t, json.Unmarshal([]byte(s.expect(http.StatusOK, "POST", "/api/commands", line)), &reply))
	return reply
}

func (s *served) cameras() []web.Camera {
	s.t.Helper()
	var list struct{ Cameras []web.Camera }
	must(s.t, json.Unmarshal([]byte(s.expect(http.StatusOK, "GET", "/api/cameras", "")), &list))
	return list.Cameras
}

// awaitCamera waits until a camera is in a state, with an error that has some text in it.
func (s *served) awaitCamera(name string, state web.State, why string) {
	s.t.Helper()
	s.Await(name+" to be "+string(state)+" "+why, func() bool {
		for _, c := range s.cameras() {
			if c.Name == name && c.State == state && strings.Contains(c.Error, why) {
				return true
			}
		}
		return false
	})
}

// A resultFeed is a camera's results, as they have come from /api/stream.
type resultFeed struct {
	*served
	frames []mask.Frame // guarded by mu
}

func (s *served) feed(camera string) *resultFeed {
	s.t.Helper()
	response := s.open("GET", "/api/stream?camera="+camera, "", nil)
	s.t.Cleanup(func() { response.Body.Close() })
	f := &resultFeed{served: s}
	go func() {
		for lines := bufio.NewReader(response.Body); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				return
			}
			var frame mask.Frame
			s.mu.Lock()
			s.replies.WriteString(line)
			if strings.HasPrefix(line, `{"type":"frame"`) && json.Unmarshal([]byte(line), &frame) == nil {
				f.frames = append(f.frames, frame)
			}
			s.mu.Unlock()
		}
	}()
	return f
}

func (f *resultFeed) all() []mask.Frame {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.frames
}

// next waits for a frame from now on that is not stale, and has these objects, as in "1:dog 2:cat".
func (f *resultFeed) next(objects string) (frame mask.Frame) {
	f.t.Helper()
	seen := len(f.all())
	f.Await("a frame with "+objects, func() bool {
		for _, frame = range f.all()[seen:] {
			if frame.State != mask.Stale && rosterOf(frame) == objects {
				return true
			}
		}
		return false
	})
	return frame
}

func rosterOf(f mask.Frame) string {
	var objects []string
	for _, o := range f.Objects {
		objects = append(objects, strconv.Itoa(o.ID)+":"+o.Name)
	}
	return strings.Join(objects, " ")
}
