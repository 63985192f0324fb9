package engine

import (
	"fmt"
	"regexp"
	"strings"

	"masktrack/engine/internal/device"
	"masktrack/engine/internal/ort"
	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/sam2"
)

const openVINO = "openvino"

// openVINOName is a device, or a way to choose among several. The provider would accept any word, and then do nothing.
var openVINOName = regexp.MustCompile(`(?i)^(AUTO|((AUTO|HETERO|MULTI):([CGN]PU(\.\d+)?,)*)?[CGN]PU(\.\d+)?)$`)

// openVINODevice is OpenVINO's own name for the device that Device asks for, or "" if that is not one of OpenVINO's.
func (c Config) openVINODevice() string {
	if c.Device == openVINO {
		return "CPU"
	}
	if name, ok := strings.CutPrefix(c.Device, openVINO+":"); ok && openVINOName.MatchString(name) {
		return strings.ToUpper(name)
	}
	return ""
}

// findOpenVINO checks that the runtime has the provider, and the provider that device.
func findOpenVINO(name string) (ort.Provider, error) {
	if err := (ort.Provider{OpenVINO: "CPU"}).Check(); err != nil {
		return ort.Provider{}, fmt.Errorf("it needs Intel's build of ONNX Runtime: run `MASKTRACK_RUNTIME_BUILD=openvino scripts/setup`, "+
			"or set %s to the folder of such a build (%w)", ort.LibraryVariable, err)
	}
	p := ort.Provider{OpenVINO: name}
	if err := p.Check(); err != nil {
		return p, fmt.Errorf("OpenVINO has no device %s: check the name, and that its driver is installed (%w)", name, err)
	}
	return p, nil
}

// openOpenVINO runs the CPU's plan there, since the stores stay in the host's memory.
func openOpenVINO(model *sam2.Model, c Config) (d *backend, err error) {
	name, o := c.openVINODevice(), runnerOptions(model, c.withoutCUDA())
	if o.Provider, err = findOpenVINO(name); err != nil {
		return nil, unusable(c, err)
	}
	o.Device = &device.Host{}
	plan := runner.CPUPlan()
	plan.Rungs = 0 // it has its own working memory
	r, err := runner.OpenTested(model, o, []runner.Plan{plan}, func(string) {})
	if err != nil {
		return nil, unusable(c, err)
	}
	return &backend{Runner: r, name: openVINO + ":" + name, reason: "OpenVINO's " + name + " passed the self-test"}, nil
}
