package mot

import (
	"math"
	"slices"
)

// A pair is a row and a column.
type pair struct{ row, column int }

// assign pairs rows with columns, each at most once, for the greatest sum of gains, and leaves out pairs that gain nothing.
// It is the Hungarian method, by shortest augmenting paths.
func assign(rows, columns int, gain func(row, column int) float64) (pairs []pair) {
	if rows > columns {
		pairs = assign(columns, rows, func(row, column int) float64 { return gain(column, row) })
		for i, p := range pairs {
			pairs[i] = pair{p.column, p.row}
		}
		return pairs
	}
	const none = -1
	start := columns // a column of its own, from which each new row's path sets out
	rowPrice, columnPrice := make([]float64, rows), make([]float64, columns+1)
	owner, from := slices.Repeat([]int{none}, columns+1), make([]int, columns)
	for row := range rows {
		distance, reached := slices.Repeat([]float64{math.Inf(1)}, columns), make([]bool, columns+1)
		at := start
		for owner[start] = row; owner[at] != none; {
			reached[at] = true
			next := none
			for c := range columns {
				if reached[c] {
					continue
				}
				if d := -gain(owner[at], c) - rowPrice[owner[at]] - columnPrice[c]; d < distance[c] {
					distance[c], from[c] = d, at
				}
				if next == none || distance[c] < distance[next] {
					next = c
				}
			}
			step := distance[next]
			for c, done := range reached {
				if done {
					rowPrice[owner[c]] += step
					columnPrice[c] -= step
				} else {
					distance[c] -= step
				}
			}
			at = next
		}
		for ; at != start; at = from[at] {
			owner[at] = owner[from[at]]
		}
	}
	for column, row := range owner[:columns] {
		if row != none && gain(row, column) > 0 {
			pairs = append(pairs, pair{row, column})
		}
	}
	return pairs
}
