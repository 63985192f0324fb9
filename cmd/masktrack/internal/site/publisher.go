package site

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

var errFenced = errors.New("the camera is not certain to be this worker's")

// A publisher is the one goroutine that writes a camera's objects and messages to NATS.
type publisher struct {
	*Handle
	revision        uint64 // of the objects' record
	roster, version uint64 // of the memory, when it was last stored
	savedAt         time.Time
	failing         bool
	likenesses      map[int][]byte // still to be stored
	stumbled        time.Time      // when one could not be

	unsent *letter
	told   Status // the last that was published
	toldAt time.Time
	toldIn uint64 // its epoch
}

// load reads the camera's objects, and writes them back so that no earlier worker's save can succeed. It reports whether
// it managed before the camera was stopped.
func (p *publisher) load() bool {
	for {
		r, err := p.read()
		if r.Life != p.life {
			r.Objects = nil
		}
		if err == nil {
			err = p.readLikenesses(r.Objects)
		}
		if err == nil {
			p.memory.restore(r.Saved)
			err = p.write()
		}
		if p.report(err); err == nil {
			return true
		}
		if !sleep(p.stopping, p.keeper.tick) {
			return false
		}
	}
}

// read returns the stored objects, unless a later worker has written them.
func (p *publisher) read() (r objectsRecord, err error) {
	k := p.keeper
	entry, err := within(context.Background(), k.Site, func(ctx context.Context) (jetstream.KeyValueEntry, error) {
		return k.objects.Get(ctx, p.key)
	})
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		p.revision = 0
		return r, nil
	} else if err != nil {
		return r, err
	}
	if err := json.Unmarshal(entry.Value(), &r); err != nil {
		p.log.Error("the camera's stored objects are damaged, so it starts with none", "error", err)
		r.Objects = nil
	}
	if epoch, ok := p.held(); r.Epoch > epoch && !ok {
		return r, errFenced
	}
	p.revision = entry.Revision()
	return r, nil
}

func (p *publisher) write() error {
	k := p.keeper
	roster, version := p.memory.changes()
	saved := p.memory.saved()
	epoch, ok := p.held()
	if !ok {
		return errFenced
	}
	data := objectsRecord{epoch, p.life, saved}.fit(k.room())
	revision, err := within(context.Background(), k.Site, func(ctx context.Context) (uint64, error) {
		if p.revision == 0 {
			return k.objects.Create(ctx, p.key, data)
		}
		return k.objects.Update(ctx, p.key, data, p.revision)
	})
	if err == nil {
		p.revision, p.roster, p.version, p.savedAt = revision, roster, version, time.Now()
	}
	return err
}

func (p *publisher) save() error {
	err := p.write()
	if errors.Is(err, jetstream.ErrKeyRevisionMismatch) { // a save arrived whose answer did not, or the camera has moved
		if _, err = p.read(); err == nil {
			err = p.write()
		}
	}
	p.report(err)
	return err
}

func (p *publisher) report(err error) {
	if errors.Is(err, errFenced) {
		return
	}
	if err != nil && !p.failing {
		p.log.Warn("cannot store the camera's objects", "error", p.keeper.unwritten(err))
	}
	p.failing = err != nil
}

// run publishes until ctx is done, and then sends and saves what is left.
func (p *publisher) run(ctx context.Context) {
	tick := time.NewTicker(p.keeper.tick)
	defer tick.Stop()
	for ctx.Err() == nil {
		if p.flush() != nil {
			sleep(ctx, p.keeper.tick/4)
			p.outbox.dropFrames()
			continue
		}
		select {
		case <-ctx.Done():
		case <-p.outbox.wake:
		case <-tick.C:
		}
	}
	p.savedAt = time.Time{}
	if p.flush() == nil {
		_ = p.keeper.data.FlushTimeout(p.keeper.period) // before the next worker's first message
	}
}

func (p *publisher) flush() error {
	for {
		if err := p.tell(); err != nil {
			return err
		}
		l, ok := letter{}, true
		if p.unsent != nil {
			l, p.unsent = *p.unsent, nil
		} else {
			l, ok = p.outbox.next()
		}
		p.saveLikenesses()
		// No id is published before it is stored. Masks can wait, so a failure to store only them holds nothing up.
		var err error
		if roster, version := p.memory.changes(); roster != p.roster {
			err = p.save()
		} else if version != p.version && time.Since(p.savedAt) >= p.keeper.period && p.save() != nil {
			p.savedAt = time.Now()
		}
		if err == nil && ok {
			kind, line := l.encode(p.keeper.room())
			if err = p.send(subject(keyOf(p.name), kind), line); err == nil && l.replyTo != "" {
				_ = p.send(l.replyTo, line) // its sender gives up in time
			}
		}
		if err != nil && ok && !l.isFrame() && !errors.Is(err, nats.ErrMaxPayload) {
			p.unsent = &l
		}
		if err != nil || !ok {
			return err
		}
	}
}

// tell publishes the status if it is due.
func (p *publisher) tell() error {
	status := p.Status()
	epoch, _ := p.held()
	status.Counts = p.tally.latest()
	same := status.State == p.told.State && status.Error == p.told.Error && status.Hiding == p.told.Hiding &&
		maps.EqualFunc(status.Counts, p.told.Counts, maps.Equal)
	if same && epoch == p.toldIn && time.Since(p.toldAt) < p.keeper.period {
		return nil
	}
	err := p.send(subject(keyOf(p.name), Statuses), encode(statusLine{"status", p.name, p.keeper.holder.worker.Name, status, p.life}))
	if err == nil {
		p.told, p.toldAt, p.toldIn = status, time.Now(), epoch
	}
	return err
}

func (p *publisher) send(subject string, line []byte) error {
	epoch, ok := p.held()
	if !ok {
		return errFenced
	}
	return p.keeper.data.PublishMsg(&nats.Msg{Subject: subject, Data: line, Header: nats.Header{epochHeader: {strconv.FormatUint(epoch, 10)}}})
}
