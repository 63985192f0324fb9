package street

import (
	"slices"
	"testing"
)

func TestEachBoxCountsOnce(t *testing.T) {
	people := []Person{{Box: [4]float64{0, 0, 30, 90}}, {Box: [4]float64{10, 0, 40, 90}}, {Box: [4]float64{99, 0, 110, 90}, Partial: true}}
	head, second, cone := [4]float64{0, 0, 12, 15}, [4]float64{8, 0, 38, 90}, [4]float64{200, 0, 210, 20}
	var s Score
	boxOf := s.Add(people, [][4]float64{head, second, cone})
	if want := (Score{Clear: 2, ClearFound: 1, Partial: 1, Extra: 1, False: 1}); s != want || !slices.Equal(boxOf, []int{-1, 1, -1}) {
		t.Errorf("got %+v and %v, want %+v", s, boxOf, want)
	}
}
