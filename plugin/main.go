// The plugin command is the entry point of libgstmasktrack.so. Build it with -buildmode=c-shared.
package main

// #cgo pkg-config: gstreamer-1.0
// #cgo CFLAGS: -Wall
// #cgo LDFLAGS: -ldl -Wl,--wrap=sigaction -Wl,--wrap=pthread_create
import "C"

import (
	"fmt"
	"os"
	"unsafe"

	"masktrack/element"
)

// entry.c calls these two, unless it refuses the host.

//export pluginDesc
func pluginDesc() unsafe.Pointer {
	return element.PluginDesc()
}

//export pluginRegister
func pluginRegister() {
	if err := element.Register(); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

func main() {}
