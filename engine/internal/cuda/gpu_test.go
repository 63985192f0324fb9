package cuda_test

import (
	"errors"
	"strings"
	"testing"

	"masktrack/engine/internal/cuda"
	"masktrack/engine/internal/cuda/cudatest"
	"masktrack/engine/internal/device"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// A bench is a GPU with a word on the host, two blocks for it on the device, room for it to come back, and events.
type bench struct {
	*cudatest.GPU
	from, to      []byte
	first, second uintptr
	events        [3]device.Event
}

func newBench(t *testing.T, driver string) (b bench) {
	var errs [8]error
	b.GPU, errs[0] = cudatest.Open(t, driver)
	must(t, errs[0])
	b.from, errs[1] = b.AllocHost(5)
	b.to, errs[2] = b.AllocHost(5)
	b.first, errs[3] = b.Alloc(5)
	b.second, errs[4] = b.Alloc(5)
	for i := range b.events {
		b.events[i], errs[5+i] = b.NewEvent()
	}
	must(t, errs[:]...)
	copy(b.from, "hello")
	return b
}

func TestEventsOrderTheQueues(t *testing.T) {
	for missing, want := range []string{"\xff\xff\xff\xff\x00", "\xff\xff\xff\xff\x00", "hell\x00"} { // the last misses none
		b := newBench(t, cudatest.Driver(t))
		handOver := func(i int, from, to device.Queue) error {
			if i == missing {
				return nil
			}
			return errors.Join(b.events[i].Record(from), b.events[i].Hold(to))
		}
		must(t, b.Upload(device.Up, b.first, b.from), handOver(0, device.Up, device.Compute),
			b.Copy(b.second, b.first, 5), handOver(1, device.Compute, device.Down),
			b.Download(device.Down, b.to[:4], b.second), b.events[2].Record(device.Down))
		waited := make(chan error)
		go func() { waited <- b.events[2].Wait() }()
		if must(t, <-waited); string(b.to) != want {
			t.Errorf("without hand-over %d, %q came back", missing, b.to)
		}
		b.Close()
	}
}

func TestCloseReleasesEverything(t *testing.T) {
	driver := cudatest.Driver(t)
	b := newBench(t, driver)
	if free, err := b.Available(); err != nil || free != 8<<30 || b.Major != 8 || b.Minor != 6 {
		t.Errorf("got %+v with %d bytes free, %v", b.GPU, free, err)
	}
	if _, err := b.Alloc(1 << 40); err == nil || !strings.Contains(err.Error(), "out of memory") {
		t.Errorf("too large a block gave %v", err)
	}
	_, err := b.Capture(func() error { return b.Copy(b.second, b.first, 5) })
	must(t, err, b.Upload(device.Up, b.first, b.from))
	b.Close()

	gpu, err := cuda.Open(driver, 0)
	if err != nil || gpu.Name != "Fake, 0 live" {
		t.Fatalf("after Close: %+v, %v", gpu, err)
	}
	gpu.Close()
}

func TestCapturedWorkIsDoneOnlyByReplays(t *testing.T) {
	b, runs := newBench(t, cudatest.Driver(t)), 0
	defer b.Close()
	kernel := func() error { runs++; return nil }
	replay, err := b.Capture(func() error { return errors.Join(b.Launch(kernel), b.Copy(b.second, b.first, 5)) })
	must(t, err)

	for want, work := range map[string]func() error{
		"nothing was captured":    func() error { return nil },
		"arguments from the host": func() error { return b.Upload(device.Compute, b.first, b.from) },
		"cannot be replayed":      func() error { return b.Callback(kernel) },
		"its own failure":         func() error { return errors.Join(b.Launch(kernel), errors.New("its own failure")) },
	} {
		if replay, err := b.Capture(work); replay != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	must(t, replay(), replay(), b.events[0].Record(device.Compute), b.events[0].Wait())
	if runs != 2 {
		t.Errorf("the kernel ran %d times in two replays", runs)
	}
}

func TestACaptureThatADecoderSpoilsIsTriedAgain(t *testing.T) {
	m := cudatest.NewMachine(t)
	b := newBench(t, m.Library)
	defer b.Close()
	for spoilt, succeeds := range map[int]bool{2: true, 1000: false} {
		m.SpoilCaptures(spoilt)
		if replay, err := b.Capture(func() error { return b.Copy(b.second, b.first, 5) }); (err == nil) != succeeds || (replay != nil) != succeeds {
			t.Errorf("with %d spoilt, it gave %v", spoilt, err)
		}
	}
}

func TestOpenNamesWhatIsMissing(t *testing.T) {
	driver := cudatest.Driver(t)
	expect := func(library string, index int, want string) {
		t.Helper()
		if _, err := cuda.Open(library, index); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	expect(driver+".absent", 0, "there is no NVIDIA driver")
	expect("libm.so.6", 0, "too old: it lacks cuInit")
	expect(driver, 2, "there is no GPU 2: the driver sees 2")
	t.Setenv("FAKE_NO_GPU", "1")
	expect(driver, 0, "no CUDA-capable device is detected")
}

func TestThePageCacheIsFreeOnUnifiedMemory(t *testing.T) {
	t.Setenv("FAKE_INTEGRATED", "1") // whose driver finds one byte free
	b := newBench(t, cudatest.Driver(t))
	defer b.Close()
	if free, err := b.Available(); err != nil || free < 1<<20 {
		t.Errorf("%d bytes are free, %v", free, err)
	}
}
