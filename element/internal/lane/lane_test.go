package lane

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
)

func TestAFlushFreesTheProducerAndCancelsTheConsumer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, putDown := New[int](), make(chan struct{})
		putFrame := func(i int) bool { return l.PutFrame(i, 1) }
		var handled, refused []int
		go l.Consume(func(ctx context.Context, item int) {
			if item == 0 {
				<-ctx.Done()
				<-putDown
			}
			handled = append(handled, item)
		})
		go func() {
			for i, put := range []func(int) bool{putFrame, putFrame, l.PutEvent, putFrame} {
				if !put(i) {
					refused = append(refused, i)
				}
			}
		}()
		synctest.Wait()
		flushed := l.Flush()
		synctest.Wait()
		if !slices.Equal(flushed, []int{1, 2}) || !slices.Equal(refused, []int{3}) || l.Drain() {
			t.Errorf("flushed %v and refused %v", flushed, refused)
		}

		go l.Resume()
		synctest.Wait()
		if l.PutEvent(4) {
			t.Error("the lane resumed while the consumer held an item from before the flush")
		}
		close(putDown)
		synctest.Wait()
		if !putFrame(5) || !l.Drain() || !slices.Equal(handled, []int{0, 5}) {
			t.Errorf("handled %v", handled)
		}
		l.Close()
		if l.Resume() || l.PutEvent(6) {
			t.Error("a closed lane resumed")
		}
	})
}

func TestAnOutboxDropsWhatDoesNotFitAndSaysSoOnce(t *testing.T) {
	o := NewOutbox(4)
	o.Add([]byte("early"))
	o.Begin([]byte("a"))
	o.Begin([]byte("again"))
	var overflows []bool
	for _, text := range []string{"bb", "cc", "dd", "e"} {
		overflows = append(overflows, o.Add([]byte(text)))
	}
	o.End()

	ctx, cancel := context.WithCancel(t.Context())
	var got string
	o.Consume(ctx, func(p Post) {
		got += string(p.Text) + "|"
		if p.Mark == End {
			cancel()
		}
	})
	if got != "|a|bb|e||" || !slices.Equal(overflows, []bool{false, true, false, false}) {
		t.Errorf("got %q with the overflows %v", got, overflows)
	}
}
