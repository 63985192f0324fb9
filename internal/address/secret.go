package address

import (
	"net/url"
	"regexp"
	"strings"
)

// String returns a path, or a URL without its user and password. Some cameras take those as parameters, so the query,
// and all of the path after an equals sign, are left out too.
func (a Address) String() string {
	p := a.parts()
	if p.scheme == "" {
		return p.path
	}
	path := p.path
	if cut := strings.IndexAny(path, "=?#:"); cut >= 0 {
		path = path[:cut+1] + "…"
	}
	return p.scheme + "://" + p.host + p.port + path
}

var (
	urlInText   = regexp.MustCompile(`(?i)\b(?:rtsp[a-z]?|https?)://\S+`)
	secretValue = regexp.MustCompile(`(?i)(?:pass\w*?|pwd|token|key|auth)=([^&;/_]+)`)
)

// Scrub returns text, such as an error from GStreamer, without the address's secrets. They go only where they stand as
// in an address, after a colon or an equals sign: a gap in "the … cannot be reached" would give the password away.
func (a Address) Scrub(text string) string {
	p := a.parts()
	if p.scheme == "" {
		return text
	}
	var secrets []string
	for _, login := range a.Logins() {
		secrets = append(secrets, url.UserPassword("", login.Password).String()[1:], login.Password)
	}
	for _, match := range secretValue.FindAllStringSubmatch(p.path, -1) {
		secrets = append(secrets, match[1])
	}
	between := urlInText.Split(strings.ReplaceAll(text, p.typed, a.String()), -1) // as typed, it may have spaces
	for i := range between {
		for _, secret := range secrets {
			if secret != "" {
				between[i] = strings.NewReplacer(":"+secret, ":…", "="+secret, "=…").Replace(between[i])
			}
		}
	}
	return strings.Join(between, a.String())
}
