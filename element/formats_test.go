package element

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"testing"

	"masktrack/element/internal/gstc"
	"masktrack/element/internal/gsttest"
	"masktrack/internal/scale"
	"masktrack/overlay"
)

// modelsView returns the RGB that the engine would get from a frame.
func modelsView(t *testing.T, format *gstc.Format, buffer gsttest.Buffer, size image.Point) []byte {
	rgb := make([]byte, size.X*size.Y*3)
	err := format.Read(buffer.Buffer, func(pic overlay.Picture) error {
		copied, _ := format.Source(pic).Copy(nil)
		return new(scale.Scaler).Scale(rgb, size, copied, image.Rectangle{Max: format.Size()})
	})
	if err != nil {
		t.Error(err)
	}
	return rgb
}

func distance(a, b []byte) (largest int) {
	for i := range a {
		largest = max(largest, int(a[i])-int(b[i]), int(b[i])-int(a[i]))
	}
	return largest
}

func TestAColourChartReachesTheModelTheSame(t *testing.T) {
	chart := [][3]float64{
		{0, 0, 0}, {255, 255, 255}, {128, 128, 128}, {255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {194, 150, 130}, {8, 133, 161},
	}
	ycbcr := func(kr, kb, black, lumaRange, chromaRange float64) func([3]float64) [3]float64 {
		return func(c [3]float64) [3]float64 {
			y := kr*c[0] + (1-kr-kb)*c[1] + kb*c[2]
			u, v := (c[2]-y)/(2-2*kb), (c[0]-y)/(2-2*kr)
			return [3]float64{black + y*lumaRange/255, 128 + u*chromaRange/255, 128 + v*chromaRange/255}
		}
	}
	for caps, encode := range map[string]func([3]float64) [3]float64{
		"format=RGB":                      func(c [3]float64) [3]float64 { return c },
		"format=Y444,colorimetry=1:4:0:0": ycbcr(0.299, 0.114, 0, 255, 255),
		"format=Y444,colorimetry=bt601":   ycbcr(0.299, 0.114, 16, 219, 224),
		"format=Y444,colorimetry=bt709":   ycbcr(0.2126, 0.0722, 16, 219, 224),
		"format=Y444,colorimetry=bt2020":  ycbcr(0.2627, 0.0593, 16, 219, 224),
	} {
		n := len(chart)
		want, data := make([]byte, 3*n), make([]byte, 3*n)
		for x, colour := range chart {
			for c, sample := range encode(colour) {
				at := c*n + x
				if caps == "format=RGB" {
					at = 3*x + c
				}
				want[3*x+c], data[at] = byte(colour[c]), byte(min(math.Round(sample), 255))
			}
		}
		format, err := gsttest.ParseFormat(fmt.Sprintf("video/x-raw,width=%d,height=1,%s", n, caps))
		if err != nil {
			t.Fatal(err)
		}
		if got := modelsView(t, format, gsttest.NewBuffer(t, data), image.Pt(n, 1)); distance(got, want) > 2 {
			t.Errorf("%s reaches the model as %v, want %v", caps, got, want)
		}
	}
}

func TestEveryFormatAtOddSizesAndStrides(t *testing.T) {
	for _, name := range gstc.Formats {
		t.Run(name, func(t *testing.T) {
			colour, want := 0xffc86432, []byte{0xc8, 0x64, 0x32}
			if name == "GRAY8" {
				colour, want = 0xffffffff, []byte{235, 235, 235} // videotestsrc draws studio white
			}
			drawAs := name
			if name == "YUY2" || name == "UYVY" { // at odd widths videotestsrc leaves out their last chroma sample
				drawAs = "Y444"
			}
			source := func(pattern string, w, h int) string {
				return fmt.Sprintf("videotestsrc num-buffers=1 pattern=%s foreground-color=%d ! "+
					"video/x-raw,format=%s,width=%d,height=%d ! videoconvert ! video/x-raw,format=%s",
					pattern, colour, drawAs, w, h, name)
			}
			for _, size := range []image.Point{{1, 1}, {3, 5}, {67, 41}} {
				flat := gsttest.Capture(t, source("solid-color", size.X, size.Y), 4)
				got := modelsView(t, flat.Format, flat.Buffer, image.Pt(8, 8))
				if distance(got, bytes.Repeat(want, 64)) > 3 {
					t.Errorf("at %v, the colour %v reaches the model as %v", size, want, got[:24])
				}
			}

			// Padding changes neither the masks nor what is drawn.
			var drawn [][]byte
			for _, padding := range []int{0, 6} {
				bars := gsttest.Capture(t, source("smpte75", 67, 41), padding)
				plain := modelsView(t, bars.Format, bars.Buffer, bars.Format.Size())
				p := launch(t, "appsrc name=in format=time caps=%q ! TRACK %s ! maskoverlay ! fakesink name=sink",
					bars.Caps, seedBox)
				seen := record(p.Element("sink").Pad("sink"), func(b gsttest.Buffer) []byte {
					return modelsView(t, bars.Format, b, bars.Format.Size())
				})
				p.Start(gsttest.Playing)
				p.Element("in").Push(bars.Buffer)
				p.Element("in").End()
				p.Finish()
				drawn = append(drawn, seen.all()[0])
				if bytes.Equal(seen.all()[0], plain) {
					t.Error("nothing was drawn")
				}
				if !bytes.Equal(modelsView(t, bars.Format, bars.Buffer, bars.Format.Size()), plain) {
					t.Error("the overlay drew on memory that another buffer shares")
				}
			}
			if !bytes.Equal(drawn[0], drawn[1]) {
				t.Error("a padded frame comes out different")
			}
		})
	}
}
