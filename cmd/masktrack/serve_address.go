//go:build !nogstreamer

package main

import (
	"net"
	"net/url"

	"masktrack/cmd/masktrack/internal/web"
)

// whereToOpen tells of the page. A server on every address goes by its host's name, which in a container means nothing
// outside it. So loopback comes first, unless the user has chosen the name or a certificate wants it.
func whereToOpen(o web.Options, own string) laidOut {
	host, _, _ := net.SplitHostPort(o.Address) // Listen has checked it
	everywhere := o.Address != "" && (host == "" || net.ParseIP(host).IsUnspecified())
	u, err := url.Parse(own)
	if err != nil || !everywhere || o.Advertise != "" || o.CertFile != "" {
		return layOut("Open %s/\n", own)
	}
	return layOut("Open http://127.0.0.1:%s/\nFrom other machines, if they know this one's name: %s/\n", u.Port(), own)
}
