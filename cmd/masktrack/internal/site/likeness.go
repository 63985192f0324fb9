package site

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const likenessPrefix = "likeness."

// An object's likeness is far larger than its mask, and changes far less often, so each has a key of its own.
func likenessKey(life string, id int) string { return likenessPrefix + life + "." + strconv.Itoa(id) }

// learn replaces an object's likeness, or with nil forgets it. The lock must be held.
func (m *memory) learn(id int, likeness []byte) {
	if likeness != nil {
		m.likenesses[id], m.unstored[id] = likeness, true
	} else if m.likenesses[id] != nil {
		delete(m.likenesses, id)
		m.unstored[id] = true
	}
}

// takeUnstored returns the likenesses that have changed, and nil for each that is gone.
func (m *memory) takeUnstored() map[int][]byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	changed := map[int][]byte{}
	for id := range m.unstored {
		changed[id] = m.likenesses[id]
	}
	clear(m.unstored)
	return changed
}

// readLikenesses gives objects theirs, as far as they have any.
func (p *publisher) readLikenesses(objects []Object) error {
	for i, o := range objects {
		entry, err := within(context.Background(), p.keeper.Site, func(ctx context.Context) (jetstream.KeyValueEntry, error) {
			return p.keeper.objects.Get(ctx, likenessKey(p.life, o.ID))
		})
		if err == nil {
			objects[i].Likeness = entry.Value()
		} else if !errors.Is(err, jetstream.ErrKeyNotFound) {
			return err
		}
	}
	return nil
}

// saveLikenesses holds nothing else up if it fails, and tries again after a while.
func (p *publisher) saveLikenesses() {
	k := p.keeper
	maps.Copy(p.likenesses, p.memory.takeUnstored())
	if _, held := p.held(); !held || time.Since(p.stumbled) < k.period {
		return
	}
	for id, likeness := range p.likenesses {
		_, err := within(context.Background(), k.Site, func(ctx context.Context) (uint64, error) {
			if likeness == nil || len(likeness) > k.room() {
				return 0, k.purge(ctx, "KV_"+objectsBucket, kvSubject(objectsBucket, likenessKey(p.life, id))) // a deletion would leave a marker
			}
			return k.objects.Put(ctx, likenessKey(p.life, id), likeness)
		})
		if p.report(err); err != nil {
			p.stumbled = time.Now()
			return
		}
		delete(p.likenesses, id)
	}
}
