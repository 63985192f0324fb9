package zones

import "slices"

// SetLayout replaces the zones and lines, or changes nothing if they are not valid.
//
// A shape that keeps its name, or else its points, keeps its totals and its occupants. Whoever is in a zone that is
// gone leaves it at the next Step.
func (c *Counter) SetLayout(layout Layout) error {
	zoneRules, lineRules, err := layout.rules()
	if err != nil {
		return err
	}
	zones, gone := carryOver(c.zones, zoneRules, func() *zone { return &zone{visits: map[int]*visit{}} })
	c.zones, c.removed = zones, append(c.removed, slices.DeleteFunc(gone, func(z *zone) bool { return len(z.visits) == 0 })...)
	c.lines, _ = carryOver(c.lines, lineRules, func() *line { return &line{approaches: map[int]*approach{}} })
	c.place()
	return nil
}

// A tally is a zone or a line.
type tally interface {
	current() *rule
	adopt(rule)
}

// carryOver returns a tally for each rule, an old one where it can, and the old ones that are left.
func carryOver[T tally](old []T, rules []rule, create func() T) (tallies, gone []T) {
	for _, r := range rules {
		i := slices.IndexFunc(old, func(t T) bool { return t.current().name == r.name })
		if i < 0 {
			i = slices.IndexFunc(old, func(t T) bool {
				was := t.current()
				return slices.Equal(was.drawn, r.drawn) && !slices.ContainsFunc(rules, func(r rule) bool { return r.name == was.name })
			})
		}
		t := create()
		if i >= 0 {
			t = old[i]
			old = slices.Delete(old, i, i+1)
		}
		t.adopt(r)
		tallies = append(tallies, t)
	}
	return tallies, old
}

func (r *rule) current() *rule { return r }

func (r *rule) adopt(next rule) {
	if slices.Equal(r.drawn, next.drawn) {
		next.basis = r.basis
	}
	if slices.Equal(r.objects, next.objects) {
		next.unmatched = r.unmatched
	}
	*r = next
}

// adopt sees to it that nobody crosses a line because it is the line that has moved.
func (l *line) adopt(next rule) {
	if !slices.Equal(l.drawn, next.drawn) || l.anchor != next.anchor {
		clear(l.approaches)
	}
	l.rule.adopt(next)
}
