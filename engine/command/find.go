package command

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Limits on what is looked for, and on ids.
const (
	MaxPhrases = 32
	MaxID      = 1_000_000_000
)

// A Match is one thing that a Find has found.
type Match struct {
	ID         int     `json:"id,omitempty"` // this and Name are of the object that it is, if it is tracked
	Name       string  `json:"name,omitempty"`
	New        bool    `json:"new"` // the object was not tracked before
	Class      string  `json:"class"`
	Confidence float32 `json:"confidence"`
	Box        [4]int  `json:"box"` // left, top, right, bottom, the last two exclusive
}

// Phrases splits a list such as "person, red forklift". The field is named in errors.
func Phrases(field, text string) (phrases []string, err error) {
	if err := checkName(field, text); err != nil {
		return nil, err
	}
	for phrase := range strings.SplitSeq(text, ",") {
		if phrase = strings.TrimSpace(phrase); phrase != "" && !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	if len(phrases) > MaxPhrases {
		return nil, fmt.Errorf("%s has more than the limit of %d phrases", field, MaxPhrases)
	}
	return phrases, nil
}

var findFields = []string{"text", "confidence", "id", "class", "followed"}

// parseFind reads the fields of a Find, and those that say who a seed is.
func (c *Command) parseFind(found fields) error {
	var ok bool
	for _, f := range []struct {
		name string
		to   *string
	}{{"text", &c.Text}, {"class", &c.Class}} {
		if raw := found.get(f.name); raw != nil {
			if *f.to, ok = asString(raw); !ok {
				return fmt.Errorf("%s is %s, but must be a string", f.name, show(raw))
			}
		}
	}
	if raw := found.get("confidence"); raw != nil {
		if c.Confidence, ok = asNumber(raw); !ok {
			return fmt.Errorf("confidence is %s, but must be a number from 0 to 1", show(raw))
		}
	}
	if raw := found.get("id"); raw != nil {
		id, ok := asInteger(raw)
		if c.ID = int(id); !ok || id < 1 || id > MaxID {
			return fmt.Errorf("id is %s, but must be a whole number from 1 to %d", show(raw), MaxID)
		}
	}
	if raw := found.get("followed"); raw != nil {
		if c.Followed = string(raw) == "true"; !c.Followed && string(raw) != "false" {
			return fmt.Errorf("followed is %s, but must be true or false", show(raw))
		}
	}
	return nil
}

// checkFind is Validate for the fields that parseFind reads, in a command of any kind.
func (c Command) checkFind() error {
	prompt := c.Box != nil || len(c.Points) > 0 || c.Mask != nil
	switch {
	case c.Op != Find && (c.Text != "" || c.Confidence != 0):
		return fmt.Errorf("%s takes no text or confidence", c.Op)
	case c.Op != Seed && (c.Class != "" || c.Followed):
		return fmt.Errorf("%s takes no class or followed", c.Op)
	case c.Op != Seed && c.Op != Reserve && c.ID != 0:
		return fmt.Errorf("%s takes no id", c.Op)
	case c.Op == Find && (prompt || c.Name != ""):
		return errors.New("find takes no name, box, points or mask")
	case c.Op == Reserve && (prompt || c.Name != "" || c.ID == 0):
		return errors.New("reserve takes an id, and no name, box, points or mask")
	}
	_, err := Phrases("text", c.Text)
	return cmp.Or(err, checkName("class", c.Class), checkRange("confidence", c.Confidence, 0, 1), checkRange("id", c.ID, 0, MaxID))
}
