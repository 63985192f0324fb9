// Package web is the HTTP side of masktrack serve: the camera wall, the API, and the guards in front of both.
package web

import (
	"context"
	"errors"
	"image"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// An error from a Site or a Worker that wraps one of these has that status. Any other means "try again later".
// Errors are shown to users, so they must hold no secret.
var (
	ErrInvalid  = errors.New("invalid")                                                                                             // 400
	ErrNotFound = errors.New("not found")                                                                                           // 404
	ErrExists   = errors.New("already exists")                                                                                      // 409
	ErrPrivate  = errors.New("a private camera stays so: remove it and add it again, or give it private: false in the config file") // 409
	ErrFull     = errors.New("no room")                                                                                             // 507
)

// A Site is all the cameras, whichever worker has them. Its methods are called concurrently.
type Site interface {
	Zones
	Archive

	// Cameras is called every second by each page, so it should answer from memory.
	Cameras(ctx context.Context) ([]Camera, error)
	// Camera returns one of them, or ErrNotFound. It is called for each picture, so its cost must not grow with the site.
	Camera(name string) (Camera, error)
	// AddCamera checks that the address is a camera stream and that a URL can hold the name, or chooses one if there is none.
	// An address that the site has already needs a name.
	AddCamera(ctx context.Context, c NewCamera) (Camera, error)
	RemoveCamera(ctx context.Context, name string) error
	// ChangeCamera makes all of a change or none. If that makes the camera private, it returns once no worker can show its
	// people. So does AddCamera for a private one.
	ChangeCamera(ctx context.Context, name string, c Change) error
	// Command waits for the reply to a valid command that names its camera. A refusal is a reply, and no error.
	Command(ctx context.Context, c command.Command) (command.Event, error)
	// Subscribe passes on the event lines, and if asked the result lines, of one camera, or of all if it is empty.
	// The function never blocks, and may keep the line, which it does not change.
	Subscribe(camera string, results bool, line func([]byte)) (stop func(), err error)
}

// A Worker is this process. Its methods are called concurrently.
type Worker interface {
	// Picture returns a camera's newest frame without waiting for one, about as wide as asked and never enlarged. Its
	// JPEG is nil if there is no frame yet, or if the newest is number have. It returns ErrNotFound if this worker does
	// not have the camera, and why if the camera has no video.
	Picture(ctx context.Context, camera string, width int, have int64) (Picture, error)
	// Everything waits for the model to load, and returns the masks of Still.Everything with its defaults, at the
	// published input size unless the user chose another.
	Everything(ctx context.Context, picture *image.RGBA) ([]*mask.Mask, error)
	// Health answers at once.
	Health() Health
}

// A NewCamera is a request to add one.
type NewCamera struct {
	Name     string  `json:"name"`
	Address  string  `json:"address"` // may hold a password
	Follow   string  `json:"follow"`
	Private  bool    `json:"private"`
	Priority int     `json:"priority"`
	MaxRate  float64 `json:"max_rate"`

	// These are for an address that holds no password. A user in the address comes first.
	User     string `json:"user"`
	Password string `json:"password"`
}

// A Change is a request to edit a camera. What it leaves out stays as it is.
type Change struct {
	Name     *string  `json:"name"`
	Address  *string  `json:"address"`
	User     *string  `json:"user"`
	Password *string  `json:"password"` // empty for a camera that needs no login
	Follow   *string  `json:"follow"`
	Private  *bool    `json:"private"` // never back to false, so that the token alone never leads to clear video
	Priority *int     `json:"priority"`
	MaxRate  *float64 `json:"max_rate"`
}

// A Camera is what anyone who may use the API may know of one.
type Camera struct {
	ID          string  `json:"id"` // outlasts a new name
	Name        string  `json:"name"`
	Address     string  `json:"address"` // without secrets
	HasPassword bool    `json:"has_password"`
	Follow      string  `json:"follow"`
	Private     bool    `json:"private"`
	Priority    int     `json:"priority"`
	MaxRate     float64 `json:"max_rate"`
	State       State   `json:"state"`
	Error       string  `json:"error"`  // why it is not running, if that is known
	Cause       string  `json:"-"`      // a word for that, if it is Overloaded or Failing
	Worker      string  `json:"worker"` // empty while it has none
	WorkerURL   string  `json:"-"`      // that worker's Server.URL
	HasVideo    bool    `json:"-"`
	Hiding      bool    `json:"-"` // that worker has said that it runs the camera as a private one

	Layout
	Counts alert.Totals `json:"counts"` // as its worker last said

	Objects     []command.ObjectReport `json:"objects"`
	InputRate   float64                `json:"input_rate"`
	TrackedRate float64                `json:"tracked_rate"`
	MaskAge     float64                `json:"mask_age_ms"`
}

// on reports whether a worker has the camera. Workers on one host may share a name, and those on loopback a URL.
func (c Camera) on(worker, url string) bool { return c.Worker == worker && c.WorkerURL == url }

// A State says how a Camera is doing.
type State string

// The states of a Camera.
const (
	Unassigned   State = "unassigned" // no worker has it
	Connecting   State = "connecting"
	Running      State = "running"
	Reconnecting State = "reconnecting"
	Overloaded   State = "overloaded" // most of its frames have no masks
	Failing      State = "failing"    // the tracker or its finder gives errors
)

// A Picture is one frame, with nothing drawn on it but what hides a private camera's people, and its result.
type Picture struct {
	JPEG   []byte
	Result []byte // the frame's result line, which has its number and its own size
}

// Health is how a Worker is doing.
type Health struct {
	Worker string // its name, as in Camera.Worker
	Ready  bool   // its model is loaded
	Fault  error  // why it cannot work, such as a model that does not load, or a lost NATS; nil if it can

	// For /metrics.
	Capacity int              // in cameras
	Report   command.Report   // of its own cameras, and each engine once
	Drops    map[string]int64 // how often each of its cameras has lost its stream
	Stale    map[string]int64 // how many of each one's frames have had no masks
	Streams  int64            // that are being encoded for RTSP viewers
	Streamed int64            // the cameras' frames that have gone into them
}
