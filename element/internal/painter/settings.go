package painter

import (
	"masktrack/element/internal/chooser"
	"masktrack/element/internal/gstc"
	"masktrack/overlay"
)

var styles = &gstc.Enum{Type: "GstMaskOverlayStyle", Choices: []gstc.Choice{
	{Nick: string(overlay.Tint), Blurb: "Fill and outline each object"},
	{Nick: string(overlay.Boxes), Blurb: "Draw each object's box"},
	{Nick: string(overlay.Spotlight), Blurb: "Darken all but the objects"},
	{Nick: string(overlay.Blur), Blurb: "Hide each object under a blur"},
	{Nick: string(overlay.Pixelate), Blurb: "Hide each object under large squares"},
	{Nick: string(overlay.Blackout), Blurb: "Hide each object under black"},
}}

// settings are the properties of the maskoverlay element.
type settings struct {
	style      string // an overlay.Look or an overlay.Cover
	failClosed bool
	zones      bool
	choice     chooser.Settings
	drawing    overlay.Style
	hiding     overlay.Privacy
}

var defaultSettings = settings{
	style: string(overlay.Tint), failClosed: true, zones: true, drawing: overlay.DefaultStyle(), hiding: overlay.DefaultPrivacy(),
}

func (s *settings) Properties() []gstc.Property {
	return append([]gstc.Property{
		{Name: "style", Value: &s.style, Enum: styles, Live: true, Blurb: "How objects are shown or hidden"},
		{Name: "opacity", Value: &s.drawing.Opacity, Max: 1, Live: true, Blurb: "How strongly each object is tinted"},
		{Name: "dim", Value: &s.drawing.Dim, Max: 1, Live: true, Blurb: "How far the spotlight darkens the rest"},
		{Name: "outline", Value: &s.drawing.Outline, Max: 64, Live: true, Blurb: "The outline's width in pixels (0 = none)"},
		{Name: "names", Value: &s.drawing.Names, Live: true, Blurb: "Write each object's name beside it, unless hiding it"},
		{Name: "zones", Value: &s.zones, Live: true, Blurb: "Draw the zones and lines of maskzones, with their counts"},
		{Name: "detail", Value: &s.hiding.Detail, Min: 1, Max: 64, Live: true,
			Blurb: "The most cells that blur and pixelate leave along an object"},
		{Name: "margin", Value: &s.hiding.Margin, Max: 100, Live: true,
			Blurb: "How far round each mask is hidden too, in percent of the picture's longer side"},
		{Name: "growth", Value: &s.hiding.Growth, Max: 1000, Live: true,
			Blurb: "What the margin of a held mask gains for each second of its age, in the same percent"},
		{Name: "fail-closed", Value: &s.failClosed, Live: true,
			Blurb: "When hiding objects, hide the whole of a frame whose masks are missing"},
	}, s.choice.Properties()...)
}

func (s *settings) look() overlay.Style {
	style := s.drawing
	style.Look = overlay.Look(s.style)
	return style
}

// privacy returns the settings of a style that hides objects, if it is one.
func (s *settings) privacy() (p overlay.Privacy, hides bool) {
	p = s.hiding
	p.Cover, p.FailOpen = overlay.Cover(s.style), !s.failClosed
	return p, p.Cover == overlay.Blur || p.Cover == overlay.Pixelate || p.Cover == overlay.Blackout
}
