package site

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// A share is a worker's load as a part of its capacity.
type share struct {
	lease          string
	load, capacity int
}

// compare orders shares as they would be with more cameras each.
func (a share) compare(b share, more int) int {
	return cmp.Or(cmp.Compare((a.load+more)*b.capacity, (b.load+more)*a.capacity), cmp.Compare(a.lease, b.lease))
}

func (n *snapshot) shares() (shares []share) {
	loads := n.loads()
	for lease, w := range n.workers {
		shares = append(shares, share{lease, loads[lease], cmp.Or(w.Capacity, MaxCameras)})
	}
	return shares
}

// free lists the cameras that no live worker has.
func (n *snapshot) free() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(n.cameras)), func(key string) bool { return n.holder(key) != "" })
}

// emptiest returns the share that would be least with one more camera.
func emptiest(shares []share) *share {
	best := &shares[0]
	for i := range shares {
		if shares[i].compare(*best, 1) < 0 {
			best = &shares[i]
		}
	}
	return best
}

// due returns the free cameras that a worker should take. Each goes to the emptiest worker. All workers work this out
// alike, and where their views differ, compare-and-set decides.
func (n *snapshot) due(lease string) (keys []string) {
	shares := n.shares()
	if len(shares) == 0 {
		return nil
	}
	for _, key := range n.free() {
		best := emptiest(shares)
		if best.load >= best.capacity {
			break
		}
		if best.load++; best.lease == lease {
			keys = append(keys, key)
		}
	}
	return keys
}

// overloaded reports whether a worker should give a camera up: it is the fullest, and the emptiest, which has been there
// for settle, would be no fuller than it afterwards. So no camera moves back.
func (n *snapshot) overloaded(lease string, settle time.Duration) bool {
	shares := n.shares()
	if len(shares) < 2 || len(n.free()) > 0 {
		return false
	}
	from, to := slices.MaxFunc(shares, func(a, b share) int { return a.compare(b, 0) }), emptiest(shares)
	return from.lease == lease && n.at.Sub(n.workers[to.lease].since) >= settle &&
		(to.load+1)*from.capacity <= (from.load-1)*to.capacity
}
