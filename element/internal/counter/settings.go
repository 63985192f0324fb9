package counter

import (
	"masktrack/element/internal/base"
	"masktrack/element/internal/chooser"
	"masktrack/element/internal/gstc"
	"masktrack/engine/mask"
	"masktrack/zones"
)

var anchors = &gstc.Enum{Type: "GstMaskZonesAnchor", Choices: []gstc.Choice{
	{Nick: string(zones.Ground), Blurb: "Where its mask meets the ground"},
	{Nick: string(zones.Mask), Blurb: "Wherever its mask overlaps a zone; for a line, the mask's centre"},
}}

// settings are the properties of the maskzones element.
type settings struct {
	zones, lines, config string
	choice               chooser.Settings
	anchor               string
	loiter, hold         int
	statsInterval        int
	stats                mask.Counts
}

var defaultSettings = settings{anchor: string(zones.Ground), loiter: zones.DefaultLoiter, hold: zones.DefaultHold}

func (s *settings) Properties() []gstc.Property {
	return append([]gstc.Property{
		{Name: "zones", Value: &s.zones, Live: true,
			Blurb: "Polygons, as in \"gate:x,y,x,y,x,y yard:x,y,x,y,x,y\", in pixels or from 0 to 1"},
		{Name: "lines", Value: &s.lines, Live: true, Blurb: "Lines, as in \"door:x0,y0,x1,y1\", in pixels or from 0 to 1"},
		{Name: "config", Value: &s.config, Live: true, Blurb: "A JSON file of more zones and lines, which may have rules of their own"},
		{Name: "anchor", Value: &s.anchor, Enum: anchors, Live: true, Blurb: "What says where an object is"},
		{Name: "loiter", Value: &s.loiter, Max: base.Day, Live: true,
			Blurb: "After how long in a zone an object is loitering, in ms (0 = never)"},
		{Name: "hold", Value: &s.hold, Max: base.Day, Live: true,
			Blurb: "How long an object may be hidden, or only just over an edge, before that counts, in ms"},
		{Name: "stats-interval", Value: &s.statsInterval, Max: base.Day, Live: true,
			Blurb: "The time between counts events, in ms (0 = only at the end)"},
		{Name: "stats", Value: gstc.Record{Name: "stats", Value: s.stats}, Blurb: "The counts of each zone and line"},
	}, s.choice.Properties()...)
}

func (s *settings) source() zones.Source {
	rules := zones.Shape{Anchor: zones.Anchor(s.anchor), Loiter: &s.loiter, Hold: &s.hold}
	rules.Objects, rules.Except = s.choice.Lists()
	return zones.Source{Zones: s.zones, Lines: s.lines, File: s.config, Defaults: rules}
}
