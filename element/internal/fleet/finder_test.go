package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"masktrack/engine"
	"masktrack/internal/lazy"
)

// A slowFinder takes 10 ms for a look.
type slowFinder struct {
	broken         error
	opened, closed int
}

func (*slowFinder) Find(context.Context, engine.Query) (engine.Sighting, error) {
	time.Sleep(10 * time.Millisecond)
	return engine.Sighting{}, nil
}

func (f *slowFinder) Close() { f.closed++ }

func withFinder(t *testing.T, test func(*testing.T, *slowFinder)) {
	fake := new(slowFinder)
	openFinder = func(context.Context, engine.FinderConfig) (engine.Finder, error) {
		fake.opened++
		return fake, fake.broken
	}
	defer func() { openFinder = engine.OpenFinder }()
	synctest.Test(t, func(t *testing.T) { test(t, fake) })
}

func nothing() engine.Query { return engine.Query{} }

func TestAFinderIsOpenedWhenFirstAskedAndShared(t *testing.T) {
	withFinder(t, func(t *testing.T, fake *slowFinder) {
		a, b := AcquireFinder(engine.FinderConfig{}), AcquireFinder(engine.FinderConfig{})
		var got string
		ask := func(f *Finder) {
			_, err := f.Find(t.Context(), false, nil, nothing)
			got += fmt.Sprint(fake.opened, fake.closed, err, "; ")
		}
		synctest.Wait()
		fake.broken = errors.New("offline")
		ask(a)
		fake.broken = nil
		ask(b)
		time.Sleep(2 * lazy.RetryAfter)
		ask(a)
		a.Release()()
		ask(b)
		b.Release()()
		if want := "1 0 offline; 1 0 offline; 2 0 <nil>; 2 0 <nil>; "; got != want || fake.closed != 1 {
			t.Errorf("got %q, want %q; closed %d times", got, want, fake.closed)
		}
	})
}

func TestCamerasThatStartTogetherSpreadTheirLooks(t *testing.T) {
	withFinder(t, func(t *testing.T, _ *slowFinder) {
		f := AcquireFinder(engine.FinderConfig{})
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		var times []time.Time
		var cameras sync.WaitGroup
		for range 8 {
			cameras.Go(func() {
				f.Repeat(ctx, func() time.Duration {
					_, _ = f.Find(ctx, true, nil, func() engine.Query {
						times = append(times, time.Now())
						return nothing()
					})
					return time.Second
				})
			})
		}
		cameras.Wait()
		f.Release()()
		var gaps []time.Duration
		for i := 9; i < len(times); i++ {
			gaps = append(gaps, times[i].Sub(times[i-1]))
		}
		if len(gaps) < 65 || slices.Min(gaps) < time.Second/8 {
			t.Errorf("the gaps between looks are %v", gaps)
		}
	})
}

func TestAFindGoesAheadOfRegularLooks(t *testing.T) {
	withFinder(t, func(t *testing.T, _ *slowFinder) {
		f := AcquireFinder(engine.FinderConfig{})
		var cameras sync.WaitGroup
		for range 64 {
			cameras.Go(func() { _, _ = f.Find(t.Context(), true, nil, nothing) })
		}
		synctest.Wait()
		start := time.Now()
		if _, err := f.Find(t.Context(), false, nil, nothing); err != nil || time.Since(start) > 20*time.Millisecond {
			t.Errorf("it took %v: %v", time.Since(start), err)
		}
		cameras.Wait()
		f.Release()()
	})
}
