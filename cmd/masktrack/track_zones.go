//go:build !nogstreamer

package main

import (
	"errors"
	"flag"

	"masktrack/cmd/masktrack/internal/track"
	"masktrack/zones"
)

// zonesFlags adds the options that are maskzones' properties. Call finish once they are parsed.
func zonesFlags(flags *flag.FlagSet, o *track.Options) (finish func() error) {
	var source zones.Source
	appendTo := func(text *string) func(string) error {
		return func(more string) error {
			*text += " " + more
			return nil
		}
	}
	flags.Func("zones", "count who is in these polygons, as `text` such as \"gate:x,y,x,y,x,y\", in pixels or from 0 to 1", appendTo(&source.Zones))
	flags.Func("lines", "count who crosses these lines, as `text` such as \"door:x0,y0,x1,y1\"", appendTo(&source.Lines))
	flags.StringVar(&source.File, "zones-config", "", "a JSON `file` of zones and lines, which may have rules of their own")
	rules := &source.Defaults
	flags.StringVar(&rules.Objects, "zones-objects", "", "count only this `list` of names, classes or id:N")
	flags.StringVar(&rules.Except, "zones-except", "", "do not count this `list` of names, classes or id:N")
	flags.StringVar((*string)(&rules.Anchor), "zones-anchor", string(zones.Ground), "an object is where it meets the ground, or wherever its mask is")
	rules.Loiter = flags.Int("zones-loiter", zones.DefaultLoiter, "after how many `ms` in a zone an object is loitering; 0 for never")
	rules.Hold = flags.Int("zones-hold", zones.DefaultHold, "for how many `ms` a hidden object stays in its zone")
	return func() (err error) {
		if o.Zones, err = source.Layout(); err == nil && o.Zones.Empty() && source.File != "" {
			return errors.New(source.File + " has no zones and no lines")
		}
		return err
	}
}
