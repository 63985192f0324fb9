// Package device is what the runner needs of the hardware: memory, and queues that work on it in order.
package device

import "time"

// A Queue does its work in order, and at the same time as the others do theirs.
type Queue int

// The queues. Graphs run on Compute.
const (
	Compute Queue = iota
	Up            // to the device
	Down          // to the host
	Queues
)

// A Device belongs to the OS thread that opened it. Work that is queued is known to be done only once an Event says so.
type Device interface {
	Available() (bytes int, err error)
	Alloc(size int) (address uintptr, err error)
	AllocHost(size int) ([]byte, error) // for Upload and Download
	NewEvent() (Event, error)
	Free() // all that the device has given, once its queues are empty

	Upload(q Queue, to uintptr, from []byte) error
	Download(q Queue, to []byte, from uintptr) error
	Copy(to, from uintptr, size int) error // on Compute
	// Run puts a kernel of our own on Compute, with at least so many threads for each job of a table on the device.
	Run(k Kernel, threads, jobs int, table uintptr) error
	// Launch puts a graph's run on Compute. The runtime finds the queue by itself, so a real device just calls run.
	Launch(run func() error) error
	// Capture does not do what work puts on Compute, but records it. Each replay queues it all at the cost of one launch.
	Capture(work func() error) (replay func() error, err error)
}

// A Kernel is a function that a device has loaded.
type Kernel uintptr

// An Event marks a point in a queue.
type Event interface {
	Record(Queue) error // moves it to the queue's present end
	Hold(Queue) error   // makes what is queued there from now on wait for it

	// These two may be called from any goroutine.
	Wait() error
	Since(earlier Event) (time.Duration, error) // both must have been reached
}
