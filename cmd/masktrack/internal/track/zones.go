package track

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/engine/mask"
	"masktrack/zones"
)

// zonesMark parts the fingerprint of an output's masks from that of its zones, so that other zones need no new tracking.
const zonesMark = "+"

// withCounts adds the formats that come with zones and lines, if there are any.
func (o Options) withCounts(formats []export.Format) []export.Format {
	if o.Zones.Empty() {
		return formats
	}
	return append(slices.Clone(formats), export.Events, export.Counts)
}

// zonesSum is what follows the fingerprint of an output in that format.
func (o Options) zonesSum(format export.Format) string {
	if o.Zones.Empty() || !format.ShowsCounts() {
		return ""
	}
	text, _ := json.Marshal(o.Zones) // it is valid
	return fmt.Sprintf("%s%x", zonesMark, sha256.Sum256(text))
}

// zonesOf is the zonesSum that an output was made with.
func (s *store) zonesOf(j *job, format export.Format) string {
	sum := s.records[j.name].Files[j.file(format)]
	masks, _, _ := strings.Cut(sum, zonesMark)
	return sum[len(masks):]
}

// startCounting is for each pass through a job's frames.
func (j *job) startCounting() error {
	j.counter = &zones.Counter{Period: j.Interval}
	return j.counter.SetLayout(j.Zones)
}

// count gives a result its events and counts. Lines from elsewhere keep their own counts, unless there are zones.
func (j *job) count(r *export.Result) error {
	if j.Zones.Empty() {
		if j.from == nil || !j.from.foreign {
			r.Counts = mask.Counts{}
		}
		return nil
	}
	r.Events = j.counter.Step(r.Frame)
	r.Counts = j.counter.Counts()
	j.clip.Ending.Frame = mask.Frame{Camera: r.Camera, Number: r.Number, PTS: r.PTS, UTC: r.UTC}
	return j.counter.Misfit()
}

// endCounting has all leave, and tells the writers.
func (j *job) endCounting() {
	if j.counter == nil { // there was no frame
		return
	}
	if err := j.counter.Unmatched(); err != nil && slices.Contains(j.writing, export.Counts) {
		j.notes = append(j.notes, err.Error())
	}
	end := &j.clip.Ending
	end.Ended, end.Events = true, j.counter.End()
	end.Counts = j.counter.Counts()
}
