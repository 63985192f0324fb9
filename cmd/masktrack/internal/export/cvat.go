package export

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"masktrack/engine/mask"
	"masktrack/internal/outline"
)

const (
	mostCorners = 1024     // of each piece or hole
	mostWaiting = 64 << 10 // bytes of a track's shapes, before they go to disk
)

// cvat is "CVAT for video 1.1". Its shapes are polygons, since CVAT keeps only the first frame of a track of masks.
type cvat struct {
	path    string
	clip    *Clip
	size    image.Point // of the first frame
	last    int64       // the latest frame
	tracks  map[int]*cvatTrack
	current map[int]*cvatTrack // those that the latest frame lists
	shapes  *heap
}

// A cvatTrack is an object. CVAT carries a shape on, or blends it into the next, until one says that it is outside.
type cvatTrack struct {
	class   string // its latest
	element string // box or polygon: a track has only one kind
	frame   int64  // of its latest shape
	shape   string // the rest of that one's text, if it is in view
	waiting []byte
	spans   []span
}

func createCVAT(path string, clip *Clip) (Writer, error) {
	shapes, err := newHeap(clip)
	return &cvat{path: path, clip: clip, tracks: map[int]*cvatTrack{}, shapes: shapes}, err
}

func (c *cvat) Write(r Result) error {
	if c.current == nil {
		c.size = image.Pt(r.Width, r.Height)
	}
	listed := map[int]*cvatTrack{}
	for _, o := range r.Objects {
		t := c.tracks[o.ID]
		if t == nil && o.Mask == nil {
			continue
		} else if t == nil {
			t = &cvatTrack{element: map[bool]string{true: "box", false: "polygon"}[o.BoxOnly]}
			c.tracks[o.ID] = t
		}
		if o.Mask == nil || t.frame+1 < r.Number {
			t.leave()
		}
		if t.class, listed[o.ID] = ClassOf(o), t; o.Mask != nil {
			t.add(r.Number, o)
		}
	}
	for id, t := range c.current {
		if listed[id] == nil {
			t.leave()
		}
		if listed[id] == nil || len(t.waiting) > mostWaiting {
			if err := c.store(t); err != nil {
				return err
			}
		}
	}
	c.last, c.current = r.Number, listed
	return nil
}

func (t *cvatTrack) add(frame int64, o mask.Object) {
	box := o.Mask.Box
	place := fmt.Sprintf(`xtl="%d" ytl="%d" xbr="%d" ybr="%d"`, box.Min.X, box.Min.Y, box.Max.X, box.Max.Y)
	if t.element == "polygon" {
		place = `points="` + editablePolygon(o.Mask) + `"`
	}
	t.frame, t.shape = frame, fmt.Sprintf(`%s><attribute name="name">%s</attribute>`, place, escaped(o.Name))
	t.appendShape(frame, 0)
}

// leave ends a stretch of shapes.
func (t *cvatTrack) leave() {
	if t.shape != "" {
		t.appendShape(t.frame+1, 1)
		t.shape = ""
	}
}

// appendShape makes each a keyframe: CVAT reads no others.
func (t *cvatTrack) appendShape(frame int64, outside int) {
	t.waiting = fmt.Appendf(t.waiting, `    <%s frame="%d" keyframe="1" outside="%d" occluded="0" z_order="0" %s</%[1]s>`+"\n", t.element, frame, outside, t.shape)
}

// editablePolygon has few enough points to be corrected by hand.
func editablePolygon(m *mask.Mask) string {
	var rings [][]image.Point
	for _, c := range outline.Trace(m, outline.Options{Most: mostRings, Holes: true}) {
		s := c.Simplify(mostCorners)
		for s.Len() < 3 && s.Refine(0) {
		}
		rings = append(rings, s.Corners(s.Len()))
	}
	var points []string
	for _, p := range outline.Join(rings) {
		points = append(points, fmt.Sprintf("%g,%g", float64(p.X)/outline.Quarters, float64(p.Y)/outline.Quarters))
	}
	return strings.Join(points, ";")
}

func (c *cvat) store(t *cvatTrack) error {
	t.spans = append(t.spans, span{c.shapes.size, int64(len(t.waiting))})
	_, err := c.shapes.Write(t.waiting)
	t.waiting = nil
	return err
}

const (
	cvatHead = `<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <task>
      <name>%s</name>
      <size>%d</size>
      <mode>interpolation</mode>
      <start_frame>0</start_frame>
      <stop_frame>%d</stop_frame>
      <original_size><width>%d</width><height>%d</height></original_size>
      <labels>
`
	cvatLabel = `        <label><name>%s</name><type>any</type><attributes><attribute><name>name</name><mutable>True</mutable>` +
		"<input_type>text</input_type><default_value/><values/></attribute></attributes></label>\n"
)

func (c *cvat) Finish() error {
	if c.clip.Longer { // and otherwise not, since CVAT refuses a frame past the end
		if err := c.Write(Result{Frame: mask.Frame{Number: c.last + 1}}); err != nil {
			return err
		}
	}
	ids, classes := slices.Sorted(maps.Keys(c.tracks)), Classes{}
	for _, id := range ids {
		classes.Number(c.tracks[id].class)
	}
	return c.clip.put(c.path, func(out *bufio.Writer) error {
		printf := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) } // put has the error
		printf(cvatHead, escaped(c.clip.Name), c.last+1, c.last, c.size.X, c.size.Y)
		for _, class := range classes.Names {
			printf(cvatLabel, escaped(class))
		}
		printf("      </labels>\n    </task>\n  </meta>\n")
		for _, id := range ids {
			t := c.tracks[id]
			printf("  <track id=\"%d\" label=\"%s\" source=\"auto\">\n", id, escaped(t.class))
			for _, s := range t.spans {
				if err := c.shapes.copyTo(out, s); err != nil {
					return err
				}
			}
			printf("%s  </track>\n", t.waiting)
		}
		printf("</annotations>\n")
		return nil
	})
}

func (c *cvat) Close() { c.shapes.close() }

// escaped is text for an attribute or an element. What XML cannot hold becomes U+FFFD.
func escaped(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder cannot fail
	return out.String()
}
