package cuda

import (
	"unsafe"

	"masktrack/engine/internal/device"
)

// Load compiles PTX, and gives the kernels of those names. They serve every GPU with this one's Index, until its Free.
func (g *GPU) Load(ptx string, names ...string) ([]device.Kernel, error) {
	var module uintptr
	text := []byte(ptx + "\x00")
	err := g.driver.call("cuModuleLoadData", uintptr(unsafe.Pointer(&module)), uintptr(unsafe.Pointer(&text[0])))
	err = g.own(module, "cuModuleUnload", err)
	kernels := make([]device.Kernel, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		name := []byte(names[i] + "\x00")
		err = g.driver.call("cuModuleGetFunction", uintptr(unsafe.Pointer(&kernels[i])), module, uintptr(unsafe.Pointer(&name[0])))
	}
	return kernels, err
}

// Run queues a kernel.
func (g *GPU) Run(k device.Kernel, threads, jobs int, table uintptr) error {
	const blockThreads = 256
	return g.driver.launch(uintptr(k), (threads+blockThreads-1)/blockThreads, jobs, blockThreads, g.Streams[device.Compute], table)
}
