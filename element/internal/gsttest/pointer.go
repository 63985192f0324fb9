package gsttest

import "unsafe"

// Pointer returns the GstBuffer, as a host would hold it.
func (b Buffer) Pointer() unsafe.Pointer { return unsafe.Pointer(b.p) }
