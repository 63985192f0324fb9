package site

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/maruel/natural"

	"masktrack/engine/command"
	"masktrack/internal/address"
	"masktrack/zones"
)

// Limits on cameras.
const (
	MaxCameras   = 10_000 // in a site
	MaxNameBytes = 256
)

// A Camera is what the operator says of a camera. Its JSON leaves the password out.
type Camera struct {
	ID      string          `json:"id"` // outlasts a new name, and is never that of another camera
	Name    string          `json:"name"`
	Address address.Address `json:"address"`
	Private bool            `json:"private"` // its people are hidden in all that shows it
	Settings
	Layout zones.Layout   `json:"layout,omitzero"`
	Resets map[string]int `json:"-"` // the number of each zone's or line's latest; they count up through the camera
	Listed Listing        `json:"-"`
}

// A Listing is how the command line or the config file last gave a camera, if either has. It finds the camera again once
// that has been edited.
type Listing struct {
	Name    string `json:"name,omitzero"`
	Address string `json:"address"`         // with its password
	Layout  string `json:"layout,omitzero"` // in JSON
}

// Settings are the pad properties of those names. They may change while a camera runs.
type Settings struct {
	Follow   string  `json:"follow"`
	MaxRate  float64 `json:"max_rate"` // 0 for no limit
	Priority int     `json:"priority"` // 0 is stored as 1
}

// Validate returns an ErrInvalid if the camera cannot be stored.
func (c Camera) Validate() error {
	_, err := command.Phrases("follow", c.Follow)
	switch {
	case strings.TrimSpace(c.Name) == "":
		err = errors.New("it has no name")
	case len(c.Name) > MaxNameBytes:
		err = fmt.Errorf("its name is longer than the limit of %d bytes", MaxNameBytes)
	case !utf8.ValidString(c.Name), strings.ContainsFunc(c.Name, unicode.IsControl):
		err = errors.New("its name must be UTF-8 text with no control characters")
	case c.Name == "." || c.Name == ".." || c.Name == "/":
		err = fmt.Errorf("its name cannot be %q, which no URL could reach", c.Name)
	case strings.Contains(c.Name, "://"):
		err = errors.New("its name cannot be an address, whose password would show")
	case c.Address.IsZero():
		err = errors.New("it has no address")
	case !(c.MaxRate >= 0 && c.MaxRate <= 1000):
		err = fmt.Errorf("max_rate is %v, but must be from 0 to 1000", c.MaxRate)
	case c.Priority < 0 || c.Priority > 100:
		err = fmt.Errorf("priority is %d, but must be from 1 to 100", c.Priority)
	case err == nil:
		err = CheckLayout(c.Layout)
	}
	if err != nil {
		return fmt.Errorf("%w camera: %w", ErrInvalid, err)
	}
	return nil
}

// A CameraInfo is a camera, and how it is doing.
type CameraInfo struct {
	Camera
	Worker *Worker `json:"worker"` // that has its video; nil when it is Unassigned
	Epoch  uint64  `json:"epoch"`  // grows each time that a worker takes it
	Status
}

// Cameras lists the site's cameras in the natural order of their names. It answers from memory, at once, and so also
// while NATS is away. Another process's changes show within half a second.
func (s *Site) Cameras() []CameraInfo {
	now := s.view.now()
	list := make([]CameraInfo, 0, len(now.cameras))
	for key := range now.cameras {
		list = append(list, s.info(now, key))
	}
	slices.SortFunc(list, func(a, b CameraInfo) int { return natural.Compare(a.Name, b.Name) })
	return list
}

// Camera returns one of Cameras, or an ErrNoCamera.
func (s *Site) Camera(name string) (CameraInfo, error) {
	now := s.view.now()
	key, err := now.find(name)
	if err != nil {
		return CameraInfo{}, err
	}
	return s.info(now, key), nil
}

func (s *Site) info(now *snapshot, key string) CameraInfo {
	claim := now.claims[key].value
	info := CameraInfo{Camera: now.cameras[key].value.camera(), Epoch: claim.Epoch, Status: Status{State: Unassigned}}
	if worker, ok := now.workers[claim.Lease]; ok {
		info.Worker, info.Status = &worker.Worker, s.status(info.Camera, claim.Epoch)
	}
	return info
}
