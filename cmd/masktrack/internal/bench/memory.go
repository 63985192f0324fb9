package bench

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
)

// PeakMemory is the most bytes that the process has had resident. A GPU's memory is not among them.
func PeakMemory() (int64, error) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, err
	}
	_, field, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes int64
	if _, err := fmt.Sscan(field, &kilobytes); err != nil {
		return 0, fmt.Errorf("the kernel reports no peak memory: %w", err)
	}
	return kilobytes << 10, nil
}

// ResetPeakMemory starts PeakMemory again from what is in use now. Where the kernel cannot, the old peak stands.
func ResetPeakMemory() {
	const resetPeak = "5" // see proc_pid_clear_refs(5)
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0)
}
