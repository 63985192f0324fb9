package export

import (
	"bytes"
	"encoding/json"
	"image"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// A Candidate is a mask that the model offered for a prompt, or found by itself.
type Candidate struct {
	Name               string // of the object that it was offered for; empty if there is none
	Chosen             bool   // it is that object's mask in the other outputs
	Quality, Stability float32
	Box                image.Rectangle // empty if the mask is
	Area               int
	Mask               mask.RLE
}

// Found returns the masks in the replies to everything.
func Found(events []command.Event) (found []Candidate) {
	for _, e := range events {
		if e.Findings == nil {
			continue
		}
		for _, f := range e.Findings.Masks {
			box := image.Rect(f.Box[0], f.Box[1], f.Box[2], f.Box[3])
			found = append(found, Candidate{f.Name, f.Name != "", f.Quality, f.Stability, box, f.Area, f.Mask})
		}
	}
	return found
}

// appendCandidates adds a line for each.
func appendCandidates(dst []byte, r Result) []byte {
	out := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false) // RLE is full of < and >
	for _, c := range r.Candidates {
		line := struct {
			Type      string    `json:"type"`
			Camera    string    `json:"camera"`
			Frame     int64     `json:"frame"`
			Name      *string   `json:"name"`
			Chosen    bool      `json:"chosen"`
			Quality   float32   `json:"quality"`
			Stability float32   `json:"stability"`
			Box       *[4]int   `json:"box"`
			Area      int       `json:"area"`
			Mask      *mask.RLE `json:"mask"`
		}{Type: "candidate", Camera: r.Camera, Frame: r.Number, Chosen: c.Chosen, Quality: c.Quality, Stability: c.Stability}
		if c.Name != "" {
			line.Name = &c.Name
		}
		if c.Area > 0 {
			line.Box, line.Area, line.Mask = &[4]int{c.Box.Min.X, c.Box.Min.Y, c.Box.Max.X, c.Box.Max.Y}, c.Area, &c.Mask
		}
		_ = encoder.Encode(line) // only a score that is not finite could fail
	}
	return out.Bytes()
}
