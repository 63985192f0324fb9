package meta

import (
	"slices"
	"sync"

	"masktrack/element/internal/gstc"
	"masktrack/engine/mask"
)

// A Standard says which of GStreamer's own metas go beside ours.
type Standard string

// The choices of standard metas.
const (
	All       Standard = "all"
	Regions   Standard = "roi"
	Analytics Standard = "analytics"
	None      Standard = "none"
)

var standardEnum = &gstc.Enum{Type: "GstMaskTrackStandardMeta", Choices: []gstc.Choice{
	{Nick: string(All), Blurb: "Regions of interest, and GstAnalytics where GStreamer has it"},
	{Nick: string(Regions), Blurb: "Regions of interest only"},
	{Nick: string(Analytics), Blurb: "GstAnalytics only"},
	{Nick: string(None), Blurb: "Neither"},
}}

// Property is the property by which an element offers the choice.
func (s *Standard) Property() gstc.Property {
	return gstc.Property{
		Name: "standard-meta", Value: (*string)(s), Enum: standardEnum, Live: true,
		Blurb: "Which of GStreamer's own metas are attached beside " + Name,
	}
}

// ownParent is the parent_id that marks a region as ours. Unlike a parameter, it outlasts every element that keeps
// the region. It spells "mask", and is negative so as to name no real parent.
const ownParent = -0x6d61736b

// owner is the class that marks GstAnalytics entries as ours.
var owner = sync.OnceValue(func() gstc.Quark { return gstc.NewQuark("masktrack") })

func isOwn(r gstc.Region) bool { return r.Parent() == ownParent }

// standardOf returns the standard metas of ours that a buffer has.
func standardOf(b gstc.Buffer) Standard {
	switch regions, analytics := slices.ContainsFunc(b.Regions(), isOwn), b.HasAnalyticsOf(owner()); {
	case regions && analytics:
		return All
	case regions:
		return Regions
	case analytics:
		return Analytics
	}
	return None
}

// removeStandard removes our standard metas, and leaves those of other elements.
func removeStandard(b gstc.Buffer) {
	for _, r := range b.Regions() {
		if isOwn(r) {
			b.RemoveRegion(r)
		}
	}
	b.RemoveAnalytics(owner())
}

func (s Standard) write(b gstc.Buffer, f mask.Frame) {
	removeStandard(b)
	if s == All || s == Regions {
		for _, o := range f.Objects {
			if o.Mask != nil {
				addRegion(b, o)
			}
		}
	}
	if (s == All || s == Analytics) && gstc.HasAnalytics() {
		objects := make([]gstc.Analysis, len(f.Objects))
		for i, o := range f.Objects {
			objects[i] = analysisOf(o)
		}
		b.AddAnalytics(owner(), objects)
	}
}

func addRegion(b gstc.Buffer, o mask.Object) {
	own := gstc.NewStructure("masktrack")
	own.SetText("name", o.Name)
	own.SetFloat("score", float64(o.Score))
	// VA-API encoders otherwise spend more bits on every region.
	neutral := gstc.NewStructure("roi/vaapi")
	neutral.SetInt("delta-qp", 0)
	b.AddRegion(labels.of(o), o.Mask.Box, o.ID, ownParent, own, neutral)
}

func analysisOf(o mask.Object) gstc.Analysis {
	a := gstc.Analysis{ID: o.ID}
	if o.Mask == nil {
		return a
	}
	a.Label, a.Confidence, a.Box = labels.of(o), o.Score, o.Mask.Box
	if !o.BoxOnly {
		// segmentationoverlay has ten colours, and draws nothing for a multiple of 11.
		a.Mask, a.Region = o.Mask.Pix, byte(uint(o.ID-1)%10+1)
	}
	return a
}
