package command

import (
	"errors"
	"fmt"
)

func (c *Command) parseRename(found fields) (err error) {
	c.To, err = parseName("to", found.get("to"))
	return err
}

// checkRename is Validate for To, in a command of any kind.
func (c Command) checkRename() error {
	switch {
	case c.Op != Rename && c.To != "":
		return fmt.Errorf(`%s takes no "to"`, c.Op)
	case c.Op == Rename && (c.Name == "" || c.To == ""):
		return errors.New(`rename needs the object's name, and its new one as "to"`)
	case c.Op == Rename && (c.Box != nil || len(c.Points) > 0 || c.Mask != nil):
		return errors.New("rename takes no box, points or mask")
	}
	return checkName("to", c.To)
}
