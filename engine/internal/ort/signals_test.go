package ort_test

import (
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"masktrack/engine/enginetest"
	"masktrack/engine/internal/graph"
	"masktrack/engine/internal/ort"
)

// signalState is how the calling thread takes signals.
type signalState struct {
	stack struct {
		base  uintptr
		flags int32
		size  uintptr
	}
	blocked unix.Sigset_t
}

func readSignalState(t *testing.T) (s signalState) {
	if _, _, errno := unix.RawSyscall(unix.SYS_SIGALTSTACK, 0, uintptr(unsafe.Pointer(&s.stack)), 0); errno != 0 {
		t.Fatal(errno)
	}
	if err := unix.PthreadSigmask(unix.SIG_BLOCK, nil, &s.blocked); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestOpenVINOLeavesTheThreadAbleToTakeSignals(t *testing.T) {
	enginetest.OpenVINO(t)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	want := readSignalState(t)
	expectUnchanged := func(after string) {
		if got := readSignalState(t); got != want {
			t.Fatalf("after %s the thread has %+v, where it had %+v", after, got, want)
		}
	}

	provider := ort.Provider{OpenVINO: "CPU"}
	if err := provider.Check(); err != nil {
		t.Fatal(err)
	}
	expectUnchanged("a check")
	if (ort.Provider{OpenVINO: "GPU.99"}).Check() == nil {
		t.Fatal("there is a GPU.99")
	}
	expectUnchanged("a refusal")

	g := graph.New("layer", graph.Float32)
	g.Output("y", g.Input("x", graph.Float32, 1, 2).Linear(g.Floats([]float32{1, 2, 3, 4}, 2, 2), nil))
	session, err := ort.NewSession(g, ort.Options{Provider: provider})
	if err != nil {
		t.Fatal(err)
	}
	expectUnchanged("making a session")

	closed := make(chan struct{})
	go func() { // on another thread, since this one is taken
		session.Close()
		close(closed)
	}()
	<-closed
	if err := unix.Tgkill(unix.Getpid(), unix.Gettid(), unix.SIGURG); err != nil { // as Go does to preempt
		t.Fatal(err)
	}
	expectUnchanged("closing it elsewhere")
}
