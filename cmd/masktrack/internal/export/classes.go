package export

import (
	"cmp"
	"regexp"

	"masktrack/engine/mask"
)

var chosenName = regexp.MustCompile(`^(object-\d+)?$`)

// ClassOf is an object's class in formats that must have one: its own, or else the name that it was given, or else "object".
func ClassOf(o mask.Object) string {
	if o.Class == "" && chosenName.MatchString(o.Name) {
		return "object"
	}
	return cmp.Or(o.Class, o.Name)
}

// Classes numbers classes from 0, as they come. The zero value is empty.
type Classes struct {
	Names   []string
	numbers map[string]int
}

func classesOf(clip *Clip) (c Classes) {
	for _, name := range clip.Classes {
		c.Number(name)
	}
	return c
}

// Number adds a class if it is new.
func (c *Classes) Number(name string) int {
	n, known := c.numbers[name]
	if !known {
		if n = len(c.Names); n == 0 {
			c.numbers = map[string]int{}
		}
		c.Names, c.numbers[name] = append(c.Names, name), n
	}
	return n
}
