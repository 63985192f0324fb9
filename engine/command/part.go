package command

import (
	"errors"
	"fmt"
)

// A Part says that a Refine's box is round a part, and not round the whole object.
type Part string

// What is done with a part.
const (
	Add Part = "add" // the thing in the box joins the object
	Cut Part = "cut" // all that is in the box leaves it
)

const knownParts = `"add" or "cut"`

func (c *Command) parsePart(found fields) error {
	raw := found.get("part")
	if raw == nil {
		return nil
	}
	part, _ := asString(raw)
	if c.Part = Part(part); part == "" {
		return fmt.Errorf("part is %s, but must be %s", show(raw), knownParts)
	}
	return nil
}

// checkPart is Validate for Part, in a command of any kind.
func (c Command) checkPart() error {
	switch {
	case c.Part == "":
		return nil
	case c.Part != Add && c.Part != Cut:
		return fmt.Errorf("part is %.40q, but must be %s", c.Part, knownParts)
	case c.Op != Refine:
		return fmt.Errorf("%s takes no part", c.Op)
	case c.Name == "" || c.Box == nil || len(c.Points) > 0:
		return errors.New("a part needs its object's name and a box, and takes no points")
	}
	return nil
}
