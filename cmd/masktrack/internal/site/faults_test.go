package site

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
)

func TestALeafNodeOnItsOwnHoldsASite(t *testing.T) {
	t.Parallel()
	hub := serve(t, &server.Options{LeafNode: server.LeafNodeOpts{Host: "127.0.0.1", Port: server.RANDOM_PORT}})
	address := &url.URL{Scheme: "nats", Host: fmt.Sprint("127.0.0.1:", must(hub.Varz(nil)).LeafNode.Port)}
	leaf := serve(t, &server.Options{
		ServerName: "edge", JetStreamDomain: "edge", LeafNode: server.LeafNodeOpts{Remotes: []*server.RemoteLeafOpts{{URLs: []*url.URL{address}}}},
	})
	s := open(t, Options{NATS: leaf.ClientURL()})
	if s.control.ConnectedClusterName() == "" {
		t.Error("the server does not pass for a cluster, so this shows nothing")
	}
	add(t, s, "door")
}

func TestAFullStoreIsCalledSo(t *testing.T) {
	t.Parallel()
	s := open(t, Options{NATS: serve(t, &server.Options{JetStreamMaxStore: 16 << 10, JetStreamMaxMemory: 1 << 20}).ClientURL()})
	var err error
	for n := 0; err == nil && n < 1000; n++ {
		err = s.AddCamera(t.Context(), camera(fmt.Sprintf("%0200d", n)))
	}
	if !errors.Is(err, ErrFull) || strings.Contains(err.Error(), ErrUnavailable.Error()) {
		t.Errorf("got %v", err)
	}
}
