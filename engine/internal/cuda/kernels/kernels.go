// Package kernels has the only code of our own that runs on a GPU. The runtime's operators would take several launches
// and a copy in floats for each picture, and a new shape for each size of window.
package kernels

import _ "embed" // for the two below

// Source is what the stand-in driver runs on the CPU.
//
//go:embed scale.cu
var Source string

// PTX is the Source compiled. NVIDIA's driver finishes it for whatever GPU it has, so nothing of CUDA is needed to build.
//
//go:embed scale.ptx
var PTX string
