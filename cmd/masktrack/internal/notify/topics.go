package notify

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The usual prefixes of topics.
const (
	DefaultTopic     = "masktrack"
	DefaultDiscovery = "homeassistant"
	Off              = "off" // in place of the latter
)

// What topics of availability say. These are Home Assistant's defaults.
const (
	online  = "online"
	offline = "offline"
)

// topics are the places of one site on a broker.
type topics struct{ prefix, discovery string }

func (t topics) status() string { return t.prefix + "/status" }

func (t topics) availability(camera string) string {
	return t.prefix + "/" + level(camera) + "/availability"
}

// of returns a zone's or a line's topic of counts, event or snapshot.
func (t topics) of(camera, zone, what string) string {
	return t.prefix + "/" + level(camera) + "/" + level(zone) + "/" + what
}

func (t topics) config(component, id string) string {
	return t.discovery + "/" + component + "/" + t.node() + "/" + id + "/config"
}

// node is the site's name in discovery topics, which allow few characters, and its client's id.
func (t topics) node() string { return "masktrack_" + digest(t.prefix) }

// retained returns filters for all that may have been left for a camera or a zone that is gone.
func (t topics) retained() []string {
	filters := []string{t.prefix + "/+/availability", t.prefix + "/+/+/counts"}
	if t.discovery != Off {
		filters = append(filters, t.config("+", "+"))
	}
	return filters
}

func digest(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

// level makes a name one level of a topic, by percent-encoding no more than it must.
func level(name string) string {
	var text strings.Builder
	for _, r := range name {
		if r == '/' || r == '%' || forbidden(r) {
			text.WriteString(url.QueryEscape(string(r)))
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

// forbidden reports whether a broker may cut off a client that publishes a topic with some character.
func forbidden(r rune) bool {
	return r == '+' || r == '#' || unicode.IsControl(r) || unicode.Is(unicode.Noncharacter_Code_Point, r)
}

// checkPrefix also refuses a ~ in front, which Home Assistant takes for an abbreviation.
func checkPrefix(prefix string) error {
	if len(prefix) > 256 || !utf8.ValidString(prefix) || strings.ContainsFunc(prefix, forbidden) ||
		slices.Contains(strings.Split(prefix, "/"), "") || strings.ContainsAny(prefix[:1], "$~") {
		return errors.New("use a topic such as site/cameras, of at most 256 bytes, with no + or #, no empty level, and no $ or ~ in front")
	}
	return nil
}
