package tracker

import (
	"time"

	"masktrack/element/internal/base"
	"masktrack/element/internal/chooser"
	"masktrack/element/internal/gstc"
	"masktrack/internal/driver"
)

const privacyAuto, privacyOn, privacyOff = "auto", "on", "off"

var privacyLevels = &gstc.Enum{Type: "GstMaskTrackPrivacy", Choices: []gstc.Choice{
	{Nick: privacyAuto, Blurb: "List the unsure places; and as on, if a maskoverlay downstream hides objects"},
	{Nick: privacyOn, Blurb: "In every-frame mode, also look back, and look again whenever much has changed"},
	{Nick: privacyOff, Blurb: "List no unsure places, but the whole picture until follow has looked"},
}}

// privacy is that of the frame now arriving. A style can change at any time, so downstream is asked for each.
func (c *camera) privacy() driver.Privacy {
	s := c.tracker.fixedSettings()
	follows := s.finder == upstream || c.properties.Settings().follow != ""
	switch {
	case s.privacy == privacyOff:
		return driver.Off
	case follows && (s.privacy == privacyOn || c.src.AskPeer(chooser.HidingQuery)):
		return driver.Hiding
	}
	return driver.Watching
}

func (s *findSettings) lookBackFor(p driver.Privacy) time.Duration {
	if s.lookBack < 0 && p == driver.Hiding {
		return driver.HidingLookBack
	}
	return base.Millis(max(s.lookBack, 0))
}
