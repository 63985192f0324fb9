// Package proctest runs programs beside a test, and sees that none outlives it.
package proctest

import (
	"bytes"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience is how long a test waits for anything. It is long, so that only a fault reaches it on a loaded machine.
const patience = 2 * time.Minute

// A Process is a running program.
type Process struct {
	tb     testing.TB
	cmd    *exec.Cmd
	output transcript
	done   chan struct{}
	err    error // set before done is closed
}

// Start starts a command, which is killed when the test ends or its process dies. What the command prints is kept,
// unless it has somewhere else to go, and is logged if the test fails.
func Start(tb testing.TB, cmd *exec.Cmd) *Process {
	tb.Helper()
	p := &Process{tb: tb, cmd: cmd, done: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.output
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.output
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // Pdeathsig fires when the starting thread ends
		defer runtime.UnlockOSThread()
		defer close(p.done)
		started <- cmd.Start()
		p.err = cmd.Wait()
	}()
	if err := <-started; err != nil {
		tb.Fatalf("%v; scripts/test installs what the tests need", err)
	}
	tb.Cleanup(func() {
		p.Kill()
		if output := p.Output(); tb.Failed() && output != "" {
			tb.Logf("%s printed:\n%s", cmd.Args[0], output)
		}
	})
	return p
}

// Output returns what the process has printed so far.
func (p *Process) Output() string { return p.output.String() }

// PID returns the id of the process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal to the process, which must be running.
func (p *Process) Signal(signal os.Signal) {
	p.tb.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.tb.Fatalf("%s: %v", p.cmd.Args[0], err)
	}
}

// Kill ends the process, if it is running, and waits until it has gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails only when it has ended already
	<-p.done
}

// Wait waits for the process to end by itself, and returns how it did.
func (p *Process) Wait() error {
	p.tb.Helper()
	select {
	case <-p.done:
	case <-time.After(patience):
		p.tb.Fatalf("%s is still running after %v", p.cmd.Args[0], patience)
	}
	return p.err
}

// Await waits until a condition holds. The test fails if the process ends first.
func (p *Process) Await(what string, holds func() bool) {
	p.tb.Helper()
	timeout := time.After(patience)
	for !holds() {
		select {
		case <-p.done:
			if !holds() {
				p.tb.Fatalf("waiting for %s: %s ended with %v", what, p.cmd.Args[0], p.cmd.ProcessState)
			}
			return
		case <-timeout:
			p.tb.Fatalf("waited %v for %s", patience, what)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// A transcript is a buffer that may be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
