package command

// A Report says how an element's cameras and engines are doing. Counts run from the start; rates and means cover the
// last few seconds.
type Report struct {
	Cameras []CameraReport `json:"cameras"`
	Engines []EngineReport `json:"engines"`
}

// A CameraState says whether video is passing through a camera's pads.
type CameraState string

// The states of a camera.
const (
	Waiting CameraState = "waiting" // for its first frame
	Running CameraState = "running"
	Silent  CameraState = "silent"  // its source has stopped sending
	Blocked CameraState = "blocked" // downstream has stopped taking frames
	Ended   CameraState = "ended"
)

// A CameraReport is one camera's part of a Report.
type CameraReport struct {
	Camera   string         `json:"camera"`
	State    CameraState    `json:"state"`
	Realtime bool           `json:"realtime"`
	Engine   int            `json:"engine"` // an index into the Report's, or -1 before it has one
	Objects  []ObjectReport `json:"objects"`

	Frames  int64 `json:"frames"`  // that came in
	Tracked int64 `json:"tracked"` // whose masks were found, in time or not
	Skipped int64 `json:"skipped"` // that the model passed over

	InputRate   float64 `json:"input_rate"` // frames a second
	TrackedRate float64 `json:"tracked_rate"`
	SkippedRate float64 `json:"skipped_rate"`
	Delay       float64 `json:"delay_ms"`    // from a frame's arrival to its leaving
	MaskAge     float64 `json:"mask_age_ms"` // how much older than a frame its masks are

	FinderError string `json:"finder_error,omitempty"` // why follow's latest look has failed, if it has
}

// An ObjectReport is an object in a CameraReport.
type ObjectReport struct {
	ID      int    `json:"id"`
	Name    string `json:"name"`
	Visible bool   `json:"visible"`
}

// An EngineReport is one loaded model's part of a Report. It covers all the elements that share the engine.
type EngineReport struct {
	Model   string `json:"model"`
	Device  string `json:"device"`
	Cameras int    `json:"cameras"`

	Frame    StageReport `json:"frame"`
	Prompt   StageReport `json:"prompt"`
	Track    StageReport `json:"track"`
	Memorize StageReport `json:"memorize"`
}

// A StageReport is one stage of the model in an EngineReport.
type StageReport struct {
	Steps    int64   `json:"steps"` // batches run
	Items    int64   `json:"items"` // pictures or objects in them
	Batch    float64 `json:"batch"` // items in a step
	StepTime float64 `json:"step_ms"`
}
