package zones

import (
	"cmp"

	"masktrack/engine/command"
)

// A line counts who goes over it. A crossing counts once the object is clear of the line on the other side, so all the
// steps to and fro before that come to one crossing, or to none.
type line struct {
	rule
	in, out    int64
	approaches map[int]*approach
}

// An approach is what an object has done since it was last clear of a line.
type approach struct {
	side   int // 1 on the side that In leads to, -1 on the other, and 0 while it has only been on the line itself
	passes int // between the line's ends: those that led to side 1, less the others
	over   wait
}

// judge takes in where an object is on a frame.
func (l *line) judge(b *body, m *moment) {
	if !b.placed || !l.chooses(b.object) {
		delete(l.approaches, b.object.ID)
		return
	}
	a := l.approaches[b.object.ID]
	if a == nil {
		a = new(approach)
		l.approaches[b.object.ID] = a
	}
	at := b.now.by(l.anchor)
	l.move(a, b.before.by(l.anchor), at)
	if a.passes == 0 {
		return
	}
	if gap := l.points.gap(at); gap <= b.slack() && b.object.Mask != nil {
		a.over = wait{}
	} else if gap > b.margin() || a.over.reaches(l.hold, m.step) {
		l.settle(b, m)
	}
}

// move takes a step as straight, also if the object was hidden on the way.
func (l *line) move(a *approach, from, to point) {
	p, q := l.points[0], l.points[1]
	was, is := turn(p, q, from), turn(p, q, to)
	side := cmp.Compare(is, 0)
	if side == 0 || side == a.side {
		return
	}
	if was*is < 0 {
		from = between(from, to, was/(was-is))
	}
	if share := along(p, q, from); a.side != 0 && share >= 0 && share <= 1 {
		a.passes += side
	}
	a.side, a.over = side, wait{}
}

// settle counts an object that has come over the line to the side that it is on, and not back round an end.
func (l *line) settle(b *body, m *moment) {
	a := l.approaches[b.object.ID]
	if a == nil {
		return
	}
	if a.passes*a.side > 0 {
		direction, total := command.In, &l.in
		if a.side < 0 {
			direction, total = command.Out, &l.out
		}
		*total++
		m.report(command.Crossed, b, command.Passage{Zone: l.name, Direction: direction})
	}
	*a = approach{side: a.side}
}
