package mot

import (
	"maps"
	"slices"

	"masktrack/internal/box"
)

const (
	enough  = 0.5     // the IoU from which a track is on a label
	epsilon = 0x1p-52 // by which an IoU may fall short of a threshold
)

// A frame is the labels and tracks that count on one frame.
type frame struct{ labels, tracks []Box }

// A tie is a label's id and a track's.
type tie struct{ label, track int }

func (f frame) tie(p pair) tie { return tie{f.labels[p.row].ID, f.tracks[p.column].ID} }

func (f frame) iou(p pair) float64 { return box.IoU(f.labels[p.row].Edges, f.tracks[p.column].Edges) }

// overlaps lists the pairs that have any.
func (f frame) overlaps() (pairs []pair) {
	for row := range f.labels {
		for column := range f.tracks {
			if p := (pair{row, column}); f.iou(p) > 0 {
				pairs = append(pairs, p)
			}
		}
	}
	return pairs
}

// match pairs labels with tracks for the greatest gain.
func (f frame) match(gain func(pair) float64) []pair {
	gains := make([]float64, len(f.labels)*len(f.tracks))
	for _, p := range f.overlaps() {
		gains[p.row*len(f.tracks)+p.column] = gain(p)
	}
	return assign(len(f.labels), len(f.tracks), func(row, column int) float64 { return gains[row*len(f.tracks)+column] })
}

// matchWell pairs only those that overlap enough, and before all others those that were paired before.
func (f frame) matchWell(before map[int]int) []pair {
	const loyalty = 1000
	return f.match(func(p pair) float64 {
		t := f.tie(p)
		switch track, had := before[t.label]; {
		case f.iou(p) < enough-epsilon:
			return 0
		case had && track == t.track:
			return loyalty + f.iou(p)
		}
		return f.iou(p)
	})
}

// byFrame sorts boxes into frames, without the ignored labels and the tracks that they excuse.
func byFrame(labels, tracks []Box) (frames []frame) {
	all := map[int]frame{}
	for _, b := range labels {
		all[b.Frame] = frame{labels: append(all[b.Frame].labels, b)}
	}
	for _, b := range tracks {
		all[b.Frame] = frame{all[b.Frame].labels, append(all[b.Frame].tracks, b)}
	}
	for _, n := range slices.Sorted(maps.Keys(all)) {
		f, excused := all[n], map[int]bool{}
		for _, p := range f.matchWell(nil) {
			excused[f.tie(p).track] = f.labels[p.row].Excuses()
		}
		frames = append(frames, frame{
			slices.DeleteFunc(f.labels, func(b Box) bool { return b.Ignored }),
			slices.DeleteFunc(f.tracks, func(b Box) bool { return excused[b.ID] }),
		})
	}
	return frames
}
