package redact

import (
	"bytes"
	"cmp"
	_ "embed" // for the page
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"image"
	"image/jpeg"
	"os"
	"slices"
	"time"

	"masktrack/cmd/masktrack/internal/media"
)

//go:embed review.html
var pageText string

var page = template.Must(template.New("review").Funcs(template.FuncMap{"edges": edges, "clock": clock, "quote": quote}).Parse(pageText))

// A review is the page on which a copy is checked. Its pictures are the copy's, and so show no more than that does.
type review struct {
	Input, Copy string
	Masks       string // the checksum of the lines that its ids are from
	Frames      int64
	Notes       []string
	People      []*person
	Moments     []*moment
	survey      *survey
}

// A moment is a frame that is worth checking.
type moment struct {
	Frame   int64
	Reasons []string

	Time    time.Duration
	Size    image.Point // the frame's
	Picture template.URL
	Marks   []mark
}

// A mark is a person's box on a moment's picture, in percent.
type mark struct {
	*person
	Left, Top, Width, Height float64
}

// illustrate is shown each frame once it is hidden, and keeps those of the moments.
func (r *review) illustrate(c cue, hidden *media.Frame) error {
	i := slices.IndexFunc(r.Moments, func(m *moment) bool { return m.Frame == c.Number })
	if i < 0 {
		return nil
	}
	const longestSide = 960
	width, height := float64(c.Width)*hidden.PixelAspect(), float64(c.Height)
	scale := min(1, longestSide/max(width, height))
	img, err := hidden.Image(image.Pt(max(1, int(width*scale)), max(1, int(height*scale))))
	if err != nil {
		return err
	}
	var data bytes.Buffer
	if err := jpeg.Encode(&data, img, &jpeg.Options{Quality: 80}); err != nil {
		return err
	}
	m := r.Moments[i]
	m.Time, m.Size = r.survey.timeOf(c), c.size()
	m.Picture = template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(data.Bytes()))
	percent := func(part, whole int) float64 { return float64(1000*part/whole) / 10 }
	for i, o := range slices.Concat(c.Objects, c.added) {
		if o.Mask != nil {
			b := o.Mask.Box
			m.Marks = append(m.Marks, mark{
				r.survey.byKey[key{o.ID, i >= len(c.Objects)}],
				percent(b.Min.X, c.Width), percent(b.Min.Y, c.Height), percent(b.Dx(), c.Width), percent(b.Dy(), c.Height),
			})
		}
	}
	return nil
}

func (r *review) write(path, masks string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	r.Masks = masks
	return cmp.Or(page.Execute(file, r), file.Close())
}

// outdated reports whether ids that a user gives may be from other masks than those with this checksum, as no page shows them.
func outdated(page, masks string) bool {
	text, err := os.ReadFile(page)
	return err != nil || !bytes.Contains(text, []byte(masks))
}

// quote writes text as it goes into a command.
func quote(text string) (string, error) {
	data, err := json.Marshal(text)
	return string(data), err
}

// clock writes a time as a player does.
func clock(t time.Duration) string {
	return fmt.Sprintf("%d:%05.2f", int(t.Minutes()), (t % time.Minute).Truncate(10*time.Millisecond).Seconds())
}
