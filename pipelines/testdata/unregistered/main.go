// Command unregistered is a Go host that forgets element.Register. It fails unless it is refused, and unharmed.
package main

// #cgo pkg-config: gstreamer-1.0
// #include <gst/gst.h>
import "C"

import (
	"fmt"
	"log"
	"runtime"
)

func main() {
	C.gst_init(nil, nil)
	for range 2 {
		if C.gst_element_factory_make(C.CString("masktrack"), nil) != nil {
			log.Fatal("the library was loaded")
		}
	}

	// Only a signal can stop this loop for the collector.
	spinning := make(chan struct{})
	go func() {
		close(spinning)
		for {
		}
	}()
	<-spinning
	for range 3 {
		runtime.GC()
	}

	defer func() { fmt.Println("recovered from:", recover()) }()
	var nowhere *int
	*nowhere = 1
}
