package export

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
)

// coco is a data set of COCO's kind, with masks in RLE. Its ids count from 1, since 0 means none to its evaluation.
type coco struct {
	path                string
	clip                *Clip
	classes             Classes
	images, annotations *heap
	count               int64 // of annotations
}

type cocoImage struct {
	ID       int64  `json:"id"`
	FileName string `json:"file_name"`
	Width    int    `json:"width"`
	Height   int    `json:"height"`
}

type cocoAnnotation struct {
	ID           int64          `json:"id"`
	Image        int64          `json:"image_id"`
	Category     int            `json:"category_id"`
	Box          [4]int         `json:"bbox"`
	Area         int            `json:"area"`
	Crowd        int            `json:"iscrowd"`
	Score        float32        `json:"score"`
	Track        int            `json:"track_id"`
	Attributes   cocoAttributes `json:"attributes"`
	Segmentation any            `json:"segmentation"`
}

// cocoAttributes are where CVAT and Datumaro look for a track.
type cocoAttributes struct {
	Track int    `json:"track_id"`
	Name  string `json:"name"`
}

type cocoCategory struct {
	ID     int    `json:"id"`
	Name   string `json:"name"`
	Parent string `json:"supercategory"`
}

func createCOCO(path string, clip *Clip) (_ Writer, err error) {
	c := &coco{path: path, clip: clip, classes: classesOf(clip)}
	if c.images, err = newHeap(clip); err != nil {
		return nil, err
	}
	if c.annotations, err = newHeap(clip); err != nil {
		c.images.close()
		return nil, err
	}
	return c, nil
}

func (c *coco) Write(r Result) error {
	image := cocoImage{r.Number + 1, c.clip.Name + suffixes[Frames] + "/" + c.clip.jpegStem(r.Number) + ".jpg", r.Width, r.Height}
	for _, o := range r.Objects {
		category, m := c.classes.Number(ClassOf(o))+1, o.Mask
		if m == nil {
			continue
		}
		c.count++
		a := cocoAnnotation{
			ID: c.count, Image: image.ID, Category: category, Box: [4]int{m.Box.Min.X, m.Box.Min.Y, m.Box.Dx(), m.Box.Dy()},
			Area: m.Area, Score: o.Score, Track: o.ID, Attributes: cocoAttributes{o.ID, o.Name}, Segmentation: []int{},
		}
		if !o.BoxOnly {
			a.Segmentation = m.RLE(r.Width, r.Height)
		}
		if err := addItem(c.annotations, a); err != nil {
			return err
		}
	}
	return addItem(c.images, image)
}

// addItem adds a line to the inside of a JSON list.
func addItem(list *heap, item any) error {
	if list.size > 0 {
		if _, err := io.WriteString(list, ","); err != nil {
			return err
		}
	}
	encoder := json.NewEncoder(list)
	encoder.SetEscapeHTML(false) // RLE is full of < and >
	return encoder.Encode(item)
}

func (c *coco) Finish() error {
	categories := make([]cocoCategory, len(c.classes.Names))
	for i, name := range c.classes.Names {
		categories[i] = cocoCategory{ID: i + 1, Name: name}
	}
	return c.clip.put(c.path, func(out *bufio.Writer) error {
		text := func(s string) error { _, err := out.WriteString(s); return err }
		return cmp.Or(
			text(`{"info":{"description":"model-labelled by masktrack"},"licenses":[],"categories":`), json.NewEncoder(out).Encode(categories),
			text(",\"images\":[\n"), c.images.copyTo(out, span{0, c.images.size}),
			text("],\"annotations\":[\n"), c.annotations.copyTo(out, span{0, c.annotations.size}), text("]}\n"))
	})
}

func (c *coco) Close() {
	c.images.close()
	c.annotations.close()
}
