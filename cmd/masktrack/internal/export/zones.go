package export

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// The formats that come with zones and lines.
const (
	Events Format = "events"
	Counts Format = "counts"
)

const (
	eventsHeader = "camera,frame,pts,utc,event,zone,id,name,class,left,top,right,bottom,direction,duration,cause\n"
	countsHeader = "camera,frame,pts,utc,zone,occupancy,entered,left,in,out\n"
)

// ShowsCounts reports whether a format's output depends on the zones and lines.
func (f Format) ShowsCounts() bool { return f == Lines || f == Overlay || f == Events || f == Counts }

// A closing is a text that also has lines for the end of its clip.
type closing struct {
	Writer
	clip *Clip
}

func (c closing) Finish() error {
	if err := c.Write(c.clip.Ending); err != nil {
		return err
	}
	return c.Writer.Finish()
}

func createEvents(path string, clip *Clip) (Writer, error) {
	w, err := createText(path, eventsHeader, func(dst []byte, r Result) []byte {
		var rows [][]string
		for _, e := range r.Events {
			p, duration := e.Passage, ""
			if p.Duration != nil {
				duration = fmt.Sprint(p.Duration.Nanoseconds())
			}
			rows = append(rows, cells(r.Frame, e.Type, asText(p.Zone), e.ID, asText(e.Name), asText(p.Class),
				p.Box[0], p.Box[1], p.Box[2], p.Box[3], p.Direction, duration, p.Cause))
		}
		return appendCSV(dst, rows)
	})
	return closing{w, clip}, err
}

// createCounts has rows for every shape on the first frame and at the end, and in between for those with events.
func createCounts(path string, clip *Clip) (Writer, error) {
	begun := false
	w, err := createText(path, countsHeader, func(dst []byte, r Result) []byte {
		isDue := func(name string) bool {
			return !begun || r.Ended || slices.ContainsFunc(r.Events, func(e command.Event) bool {
				return e.Passage.Zone == name && e.Type != command.Loitering
			})
		}
		var rows [][]string
		for _, z := range r.Zones {
			if isDue(z.Name) {
				rows = append(rows, cells(r.Frame, asText(z.Name), z.Occupancy, z.Entered, z.Left, "", ""))
			}
		}
		for _, l := range r.Lines {
			if isDue(l.Name) {
				rows = append(rows, cells(r.Frame, asText(l.Name), "", "", "", l.In, l.Out))
			}
		}
		begun = true
		return appendCSV(dst, rows)
	})
	return closing{w, clip}, err
}

// cells is a row that begins with a frame's camera, number and times.
func cells(f mask.Frame, values ...any) []string {
	row := []string{asText(f.Camera), fmt.Sprint(f.Number), "", ""}
	if f.PTS != mask.NoPTS {
		row[2] = fmt.Sprint(f.PTS.Nanoseconds())
	}
	if !f.UTC.IsZero() {
		row[3] = f.UTC.UTC().Format(time.RFC3339Nano)
	}
	for _, v := range values {
		row = append(row, fmt.Sprint(v))
	}
	return row
}

func appendCSV(dst []byte, rows [][]string) []byte {
	out := bytes.NewBuffer(dst)
	_ = csv.NewWriter(out).WriteAll(rows) // a Buffer cannot fail
	return out.Bytes()
}
