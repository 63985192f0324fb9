// Package natstest gives tests a nats-server with JetStream, in a process of its own on the loopback address.
package natstest

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"masktrack/internal/proctest"
)

// A Server is a NATS server that a test can kill and bring back.
type Server struct {
	tb        testing.TB
	dir, port string
	cmd       *exec.Cmd
	process   *proctest.Process
}

// Start builds the version that go.mod names, and starts it on a free port. It ends with the test.
func Start(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{tb: tb, dir: tb.TempDir(), port: "-1"}
	build := exec.Command("go", "build", "-ldflags=-s", "-o", filepath.Join(s.dir, "nats-server"), "github.com/nats-io/nats-server/v2")
	if out, err := build.CombinedOutput(); err != nil {
		tb.Fatalf("building nats-server: %v\n%s", err, out)
	}
	s.Restart()
	return s
}

var listening = regexp.MustCompile(`client connections on 127\.0\.0\.1:(\d+)`)

// Restart kills the server if it is running, and starts it on the same port and store.
func (s *Server) Restart() {
	s.tb.Helper()
	if s.process != nil {
		s.Kill()
	}
	s.cmd = exec.Command(filepath.Join(s.dir, "nats-server"), "-js", "-sd", s.dir, "-a", "127.0.0.1", "-p", s.port)
	s.process = proctest.Start(s.tb, s.cmd)
	s.process.Await("nats-server to listen", func() bool { return strings.Contains(s.process.Output(), "Server is ready") })
	s.port = listening.FindStringSubmatch(s.process.Output())[1]
}

// Kill ends the server with no goodbye.
func (s *Server) Kill() { s.process.Kill() }

// URL returns its address.
func (s *Server) URL() string { return "nats://127.0.0.1:" + s.port }

// PID returns the id of its process.
func (s *Server) PID() int { return s.cmd.Process.Pid }
