package ground

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode"
)

// keyVariable is our own, so that a key for one service is never sent to another because it happened to be set.
const keyVariable = "MASKTRACK_FINDER_KEY"

// authorize sets the headers for the address's user and the environment's key, and notes what must never be shown.
func (s *server) authorize(user *url.Userinfo, keyIn string) error {
	key := strings.TrimSpace(os.Getenv(keyVariable))
	switch {
	case key == "":
	case strings.ContainsFunc(key, unicode.IsControl):
		return fmt.Errorf("%s has a line break or a control character in it", keyVariable)
	case keyIn != "":
		s.header.Set(keyIn, key)
	case user != nil:
		return fmt.Errorf("the address has a user and %s is set, but only one of them can be sent", keyVariable)
	default:
		s.header.Set("Authorization", "Bearer "+key)
	}
	s.secrets = []string{key}
	if user != nil {
		password, _ := user.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		s.header.Set("Authorization", "Basic "+basic)
		s.secrets = append(s.secrets, basic, cmp.Or(password, user.Username())) // a user alone is a token
	}
	s.secrets = slices.DeleteFunc(s.secrets, func(secret string) bool { return secret == "" })
	slices.SortFunc(s.secrets, func(a, b string) int { return len(b) - len(a) }) // one may hold another
	return nil
}

// quote makes a server's words fit to show: no secrets, nothing that steers a terminal, and at most limit bytes
// before an ellipsis.
func (s *server) quote(words string, limit int) string {
	for _, secret := range s.secrets {
		words = strings.ReplaceAll(words, secret, "***")
	}
	words = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, words)
	if len(words) > limit {
		return strings.ToValidUTF8(words[:limit], "") + "…"
	}
	return words
}
