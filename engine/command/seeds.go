package command

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ParseSeeds reads the shorthand of the seeds pad property: boxes (name:x0,y0,x1,y1) and clicks (name:x,y),
// separated by spaces. The commands name no camera and no frame.
func ParseSeeds(text string) ([]Command, error) {
	var seeds []Command
	names := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		seed, err := parseSeed(word)
		if err != nil {
			return nil, fmt.Errorf("seed %.80q: %w", word, err)
		}
		if names[seed.Name] {
			return nil, fmt.Errorf("seed %.80q: the name is used twice", word)
		}
		names[seed.Name] = true
		seeds = append(seeds, seed)
	}
	return seeds, nil
}

func parseSeed(word string) (Command, error) {
	errForm := errors.New("write name:x0,y0,x1,y1 for a box or name:x,y for a click, with spaces only between seeds")
	colon := strings.LastIndexByte(word, ':')
	parts := strings.Split(word[colon+1:], ",")
	// A comma in the name means seeds that were joined by something other than a space.
	if colon < 1 || strings.Contains(word[:colon], ",") || len(parts) != 2 && len(parts) != 4 {
		return Command{}, errForm
	}
	var numbers [4]float64
	for i, part := range parts {
		var err error
		if numbers[i], err = strconv.ParseFloat(part, 64); err != nil {
			return Command{}, fmt.Errorf("%.40q is not a number; %w", part, errForm)
		}
	}
	seed := Command{Op: Seed, Name: word[:colon], Origin: Origin{Source: "seeds"}}
	if len(parts) == 4 {
		seed.Box = &numbers
	} else {
		seed.Points = []Point{{X: numbers[0], Y: numbers[1]}}
	}
	return seed, seed.Validate()
}
