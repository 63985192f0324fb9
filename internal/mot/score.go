package mot

import (
	"maps"
	"math"
	"slices"
)

// thresholds is how many HOTA averages over: IoUs from 0.05 to 0.95.
const thresholds = 19

// A Score is how well tracks agree with labels. HOTA, IDF1 and MOTA are out of 100.
type Score struct {
	Labels, Tracks int // boxes that count
	Found          int // pairs of them, at an IoU of 0.5
	Switches       int // times that a label was found by another track than the last
	IDs            int // of the tracks

	faithful    int // pairs, if each label may have only one track for good
	hits        [thresholds]int
	association [thresholds]float64 // the sum over the hits of how well their label and track agree over time
}

// Compare scores tracks on every frame that has a box of either kind. As in MOT17, ignored labels need not be found, and
// a track on one that Excuses it is left out.
func Compare(labels, tracks []Box) (s Score) {
	frames := byFrame(labels, tracks)
	labelled, tracked := map[int]int{}, map[int]int{} // how many frames each id is on
	for _, f := range frames {
		s.Labels, s.Tracks = s.Labels+len(f.labels), s.Tracks+len(f.tracks)
		for _, b := range f.labels {
			labelled[b.ID]++
		}
		for _, b := range f.tracks {
			tracked[b.ID]++
		}
	}
	s.IDs = len(tracked)
	s.countSwitches(frames)
	s.countFaithful(frames, slices.Sorted(maps.Keys(labelled)), slices.Sorted(maps.Keys(tracked)))
	s.countHits(frames, func(t tie, together float64) float64 {
		return together / (float64(labelled[t.label]+tracked[t.track]) - together)
	})
	return s
}

// countSwitches is the CLEAR metrics' matching (Bernardin and Stiefelhagen, 2008).
func (s *Score) countSwitches(frames []frame) {
	last, before := map[int]int{}, map[int]int{} // each label's track: ever, and on the previous frame
	for _, f := range frames {
		if len(f.labels) == 0 || len(f.tracks) == 0 {
			continue
		}
		pairs := f.matchWell(before)
		clear(before)
		for _, p := range pairs {
			t := f.tie(p)
			if track, had := last[t.label]; had && track != t.track {
				s.Switches++
			}
			last[t.label], before[t.label] = t.track, t.track
		}
		s.Found += len(pairs)
	}
}

// countFaithful is IDF1's matching (Ristani et al., 2016).
func (s *Score) countFaithful(frames []frame, labels, tracks []int) {
	together := map[tie]int{}
	for _, f := range frames {
		for _, p := range f.overlaps() {
			if f.iou(p) >= enough {
				together[f.tie(p)]++
			}
		}
	}
	gain := func(row, column int) float64 { return float64(together[tie{labels[row], tracks[column]}]) }
	for _, p := range assign(len(labels), len(tracks), gain) {
		s.faithful += int(gain(p.row, p.column))
	}
}

// countHits is HOTA's matching (Luiten et al., 2021). Agreement is the share of a label's and a track's frames that they
// spend together.
func (s *Score) countHits(frames []frame, agreement func(t tie, together float64) float64) {
	likely := map[tie]float64{} // frames together, each shared among the rivals by overlap
	for _, f := range frames {
		pairs, rows, columns := f.overlaps(), make([]float64, len(f.labels)), make([]float64, len(f.tracks))
		for _, p := range pairs {
			rows[p.row] += f.iou(p)
			columns[p.column] += f.iou(p)
		}
		for _, p := range pairs {
			likely[f.tie(p)] += f.iou(p) / (rows[p.row] + columns[p.column] - f.iou(p))
		}
	}
	var ties []tie // in a fixed order, so that the sums are too
	hits := map[tie]*[thresholds]int{}
	for _, f := range frames {
		for _, p := range f.match(func(p pair) float64 { return agreement(f.tie(p), likely[f.tie(p)]) * f.iou(p) }) {
			t := f.tie(p)
			if hits[t] == nil {
				ties, hits[t] = append(ties, t), new([thresholds]int)
			}
			for i := 0; i < thresholds && f.iou(p) >= 0.05*float64(i+1)-epsilon; i++ {
				hits[t][i]++
			}
		}
	}
	for _, t := range ties {
		for i, n := range hits[t] {
			s.hits[i] += n
			s.association[i] += float64(n) * agreement(t, float64(n))
		}
	}
}

// Add takes in another sequence's score.
func (s *Score) Add(other Score) {
	s.Labels += other.Labels
	s.Tracks += other.Tracks
	s.Found += other.Found
	s.Switches += other.Switches
	s.IDs += other.IDs
	s.faithful += other.faithful
	for i := range thresholds {
		s.hits[i] += other.hits[i]
		s.association[i] += other.association[i]
	}
}

// Missed counts the labels with no track on them.
func (s Score) Missed() int { return s.Labels - s.Found }

// False counts the tracks' boxes that are on no label.
func (s Score) False() int { return s.Tracks - s.Found }

// HOTA weighs finding and keeping identities alike.
func (s Score) HOTA() (mean float64) {
	for i, hits := range s.hits {
		mean += 100 * math.Sqrt(s.association[i]/float64(max(s.Labels+s.Tracks-hits, 1))) / thresholds
	}
	return mean
}

// IDF1 is the share of boxes that have the right identity.
func (s Score) IDF1() float64 { return 200 * float64(s.faithful) / float64(max(s.Labels+s.Tracks, 1)) }

// MOTA falls with each missed box, false box and switch, and may be negative.
func (s Score) MOTA() float64 {
	return 100 * float64(s.Found-s.False()-s.Switches) / float64(max(s.Labels, 1))
}
