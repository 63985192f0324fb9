// Package natstest gives tests a nats-server with JetStream, in a process of its own on the loopback address.
package natstest

import (
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"masktrack/internal/proctest"
)

// A Server is a NATS server that a test can kill and bring back.
type Server struct {
	tb      testing.TB
	args    []string
	port    string
	cmd     *exec.Cmd
	process *proctest.Process
}

// Start builds the version that go.mod names, and starts it on a free port. It ends with the test.
func Start(tb testing.TB) *Server {
	tb.Helper()
	return StartCluster(tb, 1)[0]
}

// StartCluster is Start for n servers, which form a cluster if there are several. Each is named by its index.
func StartCluster(tb testing.TB, n int) (servers []*Server) {
	tb.Helper()
	program := filepath.Join(tb.TempDir(), "nats-server")
	if out, err := exec.Command("go", "build", "-ldflags=-s", "-o", program, "github.com/nats-io/nats-server/v2").CombinedOutput(); err != nil {
		tb.Fatalf("building nats-server: %v\n%s", err, out)
	}
	routes := Routes(tb, n)
	for i, route := range routes {
		s := &Server{tb: tb, port: "-1", args: []string{program, "-js", "-sd", tb.TempDir(), "-a", "127.0.0.1", "-n", strconv.Itoa(i)}}
		if n > 1 {
			s.args = append(s.args, "--cluster_name", "test", "--cluster", route, "--routes", strings.Join(routes, ","))
		}
		s.Restart()
		servers = append(servers, s)
	}
	return servers
}

// Routes returns the URLs of n free ports, since the servers of a cluster must know each other's beforehand.
func Routes(tb testing.TB, n int) (urls []string) {
	tb.Helper()
	for range n {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			tb.Fatal(err)
		}
		defer l.Close()
		urls = append(urls, "nats://"+l.Addr().String())
	}
	return urls
}

var listening = regexp.MustCompile(`client connections on 127\.0\.0\.1:(\d+)`)

// Restart kills the server if it is running, and starts it on the same port and store.
func (s *Server) Restart() {
	s.tb.Helper()
	if s.process != nil {
		s.Kill()
	}
	s.cmd = exec.Command(s.args[0], append([]string{"-p", s.port}, s.args[1:]...)...)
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
