package site

import (
	"fmt"

	"masktrack/internal/address"
)

// ParseAddress accepts only a stream on the network, so that nobody can have a worker open a file or a device. Its errors
// are ErrInvalid, and never quote text.
func ParseAddress(text string) (address.Address, error) {
	a, err := address.ParseCamera(text)
	if err != nil {
		return a, fmt.Errorf("%w address: %w", ErrInvalid, err)
	}
	return a, nil
}
