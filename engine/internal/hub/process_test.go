package hub

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"testing"
)

// childVariable makes the test binary run child in place of the tests.
const childVariable = "HUB_TEST_CHILD"

// child resolves the toy model. It prints "started", and then the name of each file as its bytes arrive.
func child() int {
	fmt.Println("started")
	_, err := Resolve(context.Background(), toy, Options{Progress: func(file string, _, _ int64) { fmt.Println(file) }})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// startChild starts child in another process, and waits for it to print line.
func startChild(t *testing.T, line string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Env = append(os.Environ(), childVariable+"=1")
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if lines.Text() == line {
			return cmd
		}
	}
	t.Fatalf("the child never printed %q: %v", line, cmd.Wait())
	return nil
}

func TestProcessesShareOneDownload(t *testing.T) {
	finish := make(chan struct{})
	m := newMirror(t, func(w http.ResponseWriter, r *http.Request, _ int64) {
		rest := sendHalf(w)
		select {
		case <-finish:
			_, _ = w.Write(rest)
		case <-r.Context().Done():
		}
	})
	first := startChild(t, weightsFile)
	second := startChild(t, "started")

	// A third caller has to wait too, and can give up.
	ctx, cancel := context.WithTimeout(t.Context(), 2*lockPoll)
	defer cancel()
	_, err := Resolve(ctx, toy, Options{})
	wantError(t, err, "waiting for another download")
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want %v", err, context.DeadlineExceeded)
	}

	close(finish)
	must(t, first.Wait())
	must(t, second.Wait())
	m.wantRequests(t, 1)
	wantCached(t, configFile, weightsFile)
}

func TestKilledDownloadIsTakenOver(t *testing.T) {
	newMirror(t, func(w http.ResponseWriter, r *http.Request, n int64) {
		if n > 1 {
			sendRange(w, r)
			return
		}
		sendHalf(w)
		<-r.Context().Done()
	})
	victim := startChild(t, weightsFile)
	must(t, victim.Process.Kill())
	wantError(t, victim.Wait(), "killed")

	_, err := Resolve(t.Context(), toy, Options{NoDownload: true})
	wantError(t, err, weightsFile+" is missing")
	mustResolve(t, Options{})
	wantCached(t, configFile, weightsFile)
}
