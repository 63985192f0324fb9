// Package notify sends a site's events out: to an MQTT broker, in the form that Home Assistant discovers, and to
// webhooks. Events wait in the site for a receiver that is away, so none of this can hold a camera up.
package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"masktrack/cmd/masktrack/internal/site"
	"masktrack/internal/address"
)

const (
	answerTimeout = 10 * time.Second // for a receiver

	// The wait between tries doubles from the one to the other.
	shortestWait = 250 * time.Millisecond
	longestWait  = 15 * time.Second
)

// Options say where events go.
type Options struct {
	Broker    address.Address // none if it is zero
	CA        string          // a PEM file of the authorities that its certificate may come from, beside the system's
	Topic     string          // under which all but discovery goes
	Discovery string          // Home Assistant's prefix, or Off

	Webhooks []address.Address

	Log *slog.Logger // by default, slog's
}

// Check returns the first option that is wrong, by its name on the command line, and why.
func (o Options) Check() (option string, err error) {
	if err := checkPrefix(o.Topic); err != nil {
		return "mqtt-topic", err
	} else if err := checkPrefix(o.Discovery); err != nil {
		return "mqtt-discovery", err
	} else if o.CA != "" && !secure(o.Broker) {
		return "mqtt-ca", errors.New("it is for a broker whose address begins with mqtts://")
	}
	_, err = loadTLS(o.CA)
	return "mqtt-ca", err
}

// A Notifier sends events to the receivers of some Options.
type Notifier struct{ routes []route }

// A route is one way out. Its send returns only when ctx is done or it has failed, and says meanwhile when it works.
type route struct {
	site.Receiver
	log  *slog.Logger
	send func(ctx context.Context, r site.Receiver, works func()) error
}

// New has the site keep events for the receivers from now on. Call it before the cameras run.
func New(ctx context.Context, s *site.Site, o Options) (*Notifier, error) {
	log, routes := cmp.Or(o.Log, slog.Default()), map[string]route{}
	if !o.Broker.IsZero() {
		b, err := newBroker(s, o, log)
		if err != nil {
			return nil, err
		}
		routes["mqtt "+o.Topic] = route{log: b.log, send: b.send}
	}
	for i, a := range o.Webhooks {
		log := log.With("webhook", i+1, "host", a.Host()) // the rest of such an address is often its secret
		routes[a.Location()] = route{log: log, send: webhook{a, log}.send}
	}
	n := new(Notifier)
	for name, r := range routes {
		var err error
		if r.Receiver, err = s.Receiver(ctx, name); err != nil {
			return nil, fmt.Errorf("storing where events go: %w", err)
		}
		n.routes = append(n.routes, r)
	}
	return n, nil
}

// Run sends until ctx is done.
func (n *Notifier) Run(ctx context.Context) {
	var all sync.WaitGroup
	for _, r := range n.routes {
		all.Go(func() { r.Serve(ctx, r.persist) })
	}
	all.Wait()
}

// persist never gives up. A receiver that is away for a month is logged once.
func (r route) persist(ctx context.Context) {
	wait, failing := shortestWait, false
	for {
		err := r.send(ctx, r.Receiver, func() {
			if failing {
				r.log.Info("events go out again")
			}
			wait, failing = shortestWait, false
		})
		if ctx.Err() != nil {
			return
		}
		if !failing {
			r.log.Warn("cannot send events, so they wait", "error", err)
		}
		select {
		case <-time.After(wait):
			wait, failing = min(2*wait, longestWait), true
		case <-ctx.Done():
			return
		}
	}
}
