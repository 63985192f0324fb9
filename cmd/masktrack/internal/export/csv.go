package export

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"

	"masktrack/engine/mask"
)

const csvHeader = "camera,frame,pts,id,name,visible,score,quality,left,top,right,bottom,centroid_x,centroid_y,area,class\n"

// appendRows adds a row for each object.
func appendRows(dst []byte, r Result) []byte {
	out := bytes.NewBuffer(dst)
	rows := csv.NewWriter(out)
	pts := ""
	if r.PTS != mask.NoPTS {
		pts = fmt.Sprint(r.PTS.Nanoseconds())
	}
	for _, o := range r.Objects {
		shape := ",,,,,,0"
		if m := o.Mask; m != nil {
			shape = fmt.Sprintf("%d,%d,%d,%d,%.2f,%.2f,%d", m.Box.Min.X, m.Box.Min.Y, m.Box.Max.X, m.Box.Max.Y, m.Centroid[0], m.Centroid[1], m.Area)
		}
		row := []string{
			asText(r.Camera), fmt.Sprint(r.Number), pts, fmt.Sprint(o.ID), asText(o.Name),
			fmt.Sprint(o.Mask != nil), fmt.Sprintf("%.4f", o.Score), fmt.Sprintf("%.4f", o.Quality),
		}
		_ = rows.Write(append(append(row, strings.Split(shape, ",")...), asText(o.Class))) // a Buffer cannot fail
	}
	rows.Flush()
	return out.Bytes()
}

// asText puts an apostrophe before what a spreadsheet would take for a formula. It does so before an apostrophe too, so
// that taking one off always gives back the name.
func asText(name string) string {
	if strings.IndexAny(strings.TrimLeft(name, " \t\r\n"), "=+-@") == 0 || strings.HasPrefix(name, "'") {
		return "'" + name
	}
	return name
}
