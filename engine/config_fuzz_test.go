package engine

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// checkDevice returns whether a device's name is accepted. If so it means one kind of device, and if not the error
// quotes it.
func checkDevice(t *testing.T, name string) bool {
	c, err := Config{Device: name}.complete()
	if err != nil {
		if !strings.Contains(err.Error(), fmt.Sprintf("%q", name)) {
			t.Fatalf("%q is refused with %q", name, err)
		}
		return false
	}
	index, isGPU := c.gpu()
	kinds := 0
	for _, is := range []bool{isGPU, c.Device == cpu, c.openVINODevice() != ""} {
		if is {
			kinds++
		}
	}
	if kinds != 1 || index < 0 || strings.ContainsAny(name, " \t\n\x00") {
		t.Fatalf("%q is accepted as %d kinds of device, with index %d", name, kinds, index)
	}
	return true
}

func TestAnyDeviceNameMeansWhatItSays(t *testing.T) {
	random := rand.New(rand.NewPCG(10, 1))
	for range 500 {
		n := random.IntN(1 << 16)
		gpu, intel := fmt.Sprint("cuda:", n), fmt.Sprint("GPU.", n)
		if index, _ := (Config{Device: gpu}).gpu(); !checkDevice(t, gpu) || index != n {
			t.Fatalf("%s is GPU %d", gpu, index)
		}
		if got := (Config{Device: "openvino:" + intel}).openVINODevice(); !checkDevice(t, "openvino:"+intel) || got != intel {
			t.Fatalf("openvino:%s is %q", intel, got)
		}
		good := []string{gpu, "openvino:" + intel, "cpu", "auto"}[random.IntN(4)]
		at := random.IntN(len(good) + 1)
		if bad := good[:at] + string(" -+_:\n"[random.IntN(6)]) + good[at:]; checkDevice(t, bad) {
			t.Fatalf("%q is accepted", bad)
		}
	}
}

func FuzzDevice(f *testing.F) {
	for _, name := range []string{"", "cpu", "cuda:1", "openvino", "openvino:AUTO:GPU.1,CPU"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) { checkDevice(t, name) })
}
