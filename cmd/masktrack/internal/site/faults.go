package site

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// JetStream's codes for which nats.go has no names.
const (
	errAccountFull          = 10002
	errNoPeers              = 10005
	errClusterUnavailable   = 10008
	errServerFull           = 10023
	errNoStorage            = 10047
	errWrongSequence        = 10071
	errNotClustered         = 10074
	errStoreFailed          = 10077
	errWrongClusterSequence = 10164
)

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, api.ErrorCode)
}

func isFull(err error) bool {
	return hasCode(err, errAccountFull, errServerFull, errNoStorage, errStoreFailed)
}

// unavailable says why a request to NATS has failed: it is an ErrFull or an ErrUnavailable.
func unavailable(err error) error {
	switch {
	case err == nil:
		return nil
	case isFull(err):
		return fmt.Errorf("%w: %w", ErrFull, err)
	case errors.Is(err, nats.ErrReconnectBufExceeded): // there is no such buffer
		err = nats.ErrDisconnected
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// unwritten is unavailable for a write. A server that cannot put one on its disk does not answer it at all.
func (s *Site) unwritten(err error) error {
	if !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, context.Canceled) {
		return unavailable(err)
	}
	if why := s.broken(); why != nil {
		return why
	}
	if s.server == nil && s.control.IsConnected() && s.view.now().err == nil {
		err = fmt.Errorf("it has not answered a write, as when its disk is full or it has no leader: %w", err)
	}
	return unavailable(err)
}
