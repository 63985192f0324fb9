package site

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"masktrack/cmd/masktrack/internal/alert"
)

// A clerk is the one goroutine that writes a camera's counts, events and snapshots to NATS.
type clerk struct {
	*Handle
	revision uint64 // of the ledger
	erased   bool   // the snapshots from before the camera was private
	failing  bool

	// How far it has got with one entry.
	entry    *entry
	jpeg     []byte
	archived int  // of its events
	unsure   bool // more of them may have arrived, whose answers did not
}

// load takes up the stored counts, and the events that the last worker did not get to archive. It reports whether it
// managed before the camera was stopped.
func (c *clerk) load() bool {
	for ; ; sleep(c.stopping, c.keeper.tick) {
		err := c.read()
		if c.report(err); err == nil || c.stopping.Err() != nil {
			return err == nil
		}
	}
}

func (c *clerk) read() error {
	l, revision, err := c.keeper.readLedger(c.stopping, c.life)
	if err != nil {
		return err
	}
	if c.revision = revision; len(l.Pending) > 0 {
		c.entry, c.unsure = &entry{ledger: l}, true
	}
	c.tally.resume(l, c.Camera().Layout)
	return nil
}

// catchUp passes over the entry's events that are in the archive after all. NATS would know them again by their ids, but
// only for two minutes.
func (c *clerk) catchUp() error {
	last, err := c.keeper.newest(context.Background(), eventsStream, eventsPrefix+c.life)
	for i := range c.entry.Pending {
		if last != nil && last.Header.Get(jetstream.MsgIDHeader) == c.entry.messageID(i) {
			c.archived = i + 1
		}
	}
	c.unsure = err != nil
	return err
}

// messageID has NATS ignore an event that is sent again because its answer was lost.
func (l ledger) messageID(i int) string { return fmt.Sprint(l.Batch, ".", i) }

// run stores entries until ctx is done, and then those that are left.
func (c *clerk) run(ctx context.Context) {
	for ctx.Err() == nil {
		wake := c.tally.wake
		if c.flush() != nil {
			wake = nil
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-time.After(c.keeper.tick):
		}
	}
	c.tally.close()
	_ = c.flush()
	now := c.keeper.view.now()
	if stored, exists := now.cameras[c.key]; now.removed[c.key] || exists && stored.value.Life != c.life {
		c.keeper.erase(context.Background(), c.life) // what was on its way as the camera was removed
	}
}

func (c *clerk) flush() error {
	for {
		if private := c.Camera().Private; private != c.erased {
			if c.erased = private; private {
				c.keeper.eraseClear(context.Background(), c.life) // what was on its way as the camera was made private
			}
		}
		if c.entry == nil {
			if c.entry, c.archived = c.tally.next(), 0; c.entry == nil {
				return nil
			}
		}
		err := c.store()
		if errors.Is(err, jetstream.ErrNoStreamResponse) { // the archive may have been deleted, or left out of a backup
			err = errors.Join(err, c.keeper.makeArchive(context.Background()))
		}
		if c.report(err); err != nil {
			return err
		}
		c.entry = nil
	}
}

// store may be called again after it has failed at any step.
func (c *clerk) store() error {
	e := c.entry
	if err := c.storeSnapshot(); err != nil {
		return err
	}
	if err := c.write(e.ledger); err != nil || len(e.Pending) == 0 {
		return err
	}
	if c.unsure {
		if err := c.catchUp(); err != nil {
			return err
		}
	}
	for ; c.archived < len(e.Pending); c.archived++ {
		if _, err := c.archive(eventsPrefix+c.life, encode(e.Pending[c.archived]), e.messageID(c.archived)); err != nil {
			c.unsure = true
			return err
		}
	}
	_ = c.keeper.data.Publish(keptSubject, nil) // or else readers find them at their next look
	e.Pending, e.Batch = nil, ""
	return c.write(e.ledger)
}

func (c *clerk) storeSnapshot() error {
	e := c.entry
	if e.snapshot.JPEG != nil {
		c.jpeg, e.snapshot.JPEG = <-e.snapshot.JPEG, nil
	}
	if c.jpeg == nil || c.Camera().Private && !e.snapshot.Hidden {
		c.jpeg = nil
		return nil
	}
	sequence, err := c.archive(snapshotSubject(c.life, e.snapshot.Hidden), c.jpeg, e.Batch)
	if api, ok := errors.AsType[*jetstream.APIError](err); ok && api.ErrorCode != errClusterUnavailable || errors.Is(err, nats.ErrMaxPayload) {
		c.log.Warn("an event goes without its snapshot", "error", err)
	} else if err != nil {
		return err
	}
	for i := range e.Pending {
		e.Pending[i].Snapshot, e.Pending[i].Hidden = sequence, e.snapshot.Hidden
	}
	c.jpeg = nil
	return nil
}

func (c *clerk) archive(subject string, data []byte, id string) (sequence uint64, err error) {
	if _, ok := c.held(); !ok {
		return 0, errFenced
	}
	ack, err := within(context.Background(), c.keeper.Site, func(ctx context.Context) (*jetstream.PubAck, error) {
		return c.keeper.bulk.Publish(ctx, subject, data, jetstream.WithMsgID(id))
	})
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

// write fails if another worker's write has come between.
func (c *clerk) write(l ledger) error {
	k := c.keeper
	if _, ok := c.held(); !ok {
		return errFenced
	}
	data := encode(l)
	if len(data) > k.room() { // thousands of events in one frame
		l.Pending = []alert.Alert{}
		data = encode(l)
	}
	revision, err := within(context.Background(), k.Site, func(ctx context.Context) (uint64, error) {
		return k.objects.Update(ctx, countsPrefix+c.life, data, c.revision)
	})
	if errors.Is(err, jetstream.ErrKeyRevisionMismatch) { // a write arrived whose answer did not, or the camera has moved
		if _, revision, err := k.readLedger(context.Background(), c.life); err == nil {
			c.revision = revision
		}
	} else if err == nil {
		c.revision = revision
	}
	return err
}

func (c *clerk) report(err error) {
	if errors.Is(err, errFenced) || c.stopping.Err() != nil {
		return
	}
	if err != nil && !c.failing {
		c.log.Warn("cannot store the camera's events", "error", c.keeper.unwritten(err))
	}
	c.failing = err != nil
}
