package cuda

import (
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func fakeDriver(t *testing.T) string {
	path := filepath.Join(t.TempDir(), DriverLibrary)
	if out, err := exec.Command("cc", "-shared", "-fPIC", "-o", path, "testdata/driver.c").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	runtime.LockOSThread()
	t.Cleanup(runtime.UnlockOSThread)
	return path
}

func TestCopiesGoThroughTheStream(t *testing.T) {
	driver := fakeDriver(t)
	gpu, err := Open(driver, 0)
	if err != nil {
		t.Fatal(err)
	}
	if free, err := gpu.Available(); err != nil || free != 1<<19 || gpu.Major != 8 || gpu.Minor != 6 {
		t.Errorf("got %+v with %d bytes free, %v", gpu, free, err)
	}
	device, err1 := gpu.Alloc(5)
	from, err2 := gpu.AllocHost(5)
	to, err3 := gpu.AllocHost(5)
	copy(from, "hello")
	if err := errors.Join(err1, err2, err3, gpu.Upload(device, from), gpu.Download(to[:4], device), gpu.Wait()); err != nil {
		t.Fatal(err)
	}
	if string(to) != "hell\x00" {
		t.Errorf("%q came back", to)
	}
	if _, err := gpu.Alloc(1 << 30); err == nil || !strings.Contains(err.Error(), "out of memory") {
		t.Errorf("too large a block gave %v", err)
	}
	gpu.Close()

	if gpu, err = Open(driver, 0); err != nil || gpu.Name != "Fake, 0 live" {
		t.Fatalf("after Close: %+v, %v", gpu, err)
	}
	gpu.Close()
}

func TestOpenNamesWhatIsMissing(t *testing.T) {
	driver := fakeDriver(t)
	expect := func(library string, index int, want string) {
		t.Helper()
		if _, err := Open(library, index); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	expect(driver+".absent", 0, "there is no NVIDIA driver")
	expect("libm.so.6", 0, "too old: it lacks cuInit")
	expect(driver, 1, "there is no GPU 1: the driver sees 1")
	t.Setenv("FAKE_NO_GPU", "1")
	expect(driver, 0, "no CUDA-capable device is detected")
}
