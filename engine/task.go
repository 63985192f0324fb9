package engine

import (
	"cmp"
	"context"
	"slices"

	"masktrack/engine/internal/runner"
	"masktrack/engine/internal/sam2"
	"masktrack/engine/internal/schedule"
)

// A task is a slice of the work on a still, which waits for the model as a camera's frames do.
type task struct {
	*job
	queued *schedule.Job[*job] // nil if it was refused
}

// startTask queues a job that decodes so many prompts, or with none embeds its picture.
func (c *Camera) startTask(ctx context.Context, j *job, prompts int) task {
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	j.camera, j.done, j.err = c, make(chan struct{}), ctx.Err()
	if c.closed || e.closed {
		j.err = ErrClosed
	}
	if j.err != nil {
		j.releaseFrame()
		close(j.done)
		return task{job: j}
	}
	e.wake.Signal()
	return task{j, e.jobs.SubmitTask(&c.account, j.view.Lane, j, prompts)}
}

// wait returns when the task has ended. Once ctx is done it gives the task up.
func (t task) wait(ctx context.Context) error {
	select {
	case <-t.done:
	case <-ctx.Done():
		t.cancel(ctx.Err())
	}
	return t.err
}

// cancel ends the task, unless it has ended. The worker may still be running it.
func (t task) cancel(cause error) {
	e := t.camera.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	e.finish(t.queued, cause)
}

// decoded is one prompt's candidates.
type decoded runner.Decoded

func (d decoded) logits(candidate int) []float32 {
	size := len(d.Logits) / len(d.Quality)
	return d.Logits[candidate*size:][:size]
}

// decode runs prompts a batch at a time, and shows each one's candidates to take, which must not keep them. The model
// works on one batch while the last is taken in, so two are in memory however many prompts there are.
func (s *Still) decode(ctx context.Context, prompts [][]sam2.Point, take func(prompt int, d decoded)) error {
	embedding := s.embedding.Load()
	if embedding == nil {
		return ErrClosed
	}
	batches := batches(prompts, s.camera.engine.plan)
	var tasks [2]task
	var results [2]runner.Decoded
	start := func(n int) {
		if n >= len(batches) {
			return
		}
		var points [][]sam2.Point
		for _, i := range batches[n] {
			points = append(points, prompts[i])
		}
		run := func(r *runner.Runner, _ int) error { return r.Decode(embedding, points, &results[n%2]) }
		tasks[n%2] = s.camera.startTask(ctx, &job{view: s.view, task: run}, len(points))
	}
	start(0)
	for n, batch := range batches {
		start(n + 1)
		if err := tasks[n%2].wait(ctx); err != nil {
			if n+1 < len(batches) {
				tasks[(n+1)%2].cancel(err)
			}
			return err
		}
		all := results[n%2]
		logits, qualities := len(all.Logits)/len(batch), len(all.Quality)/len(batch)
		for row, i := range batch {
			take(i, decoded{all.Logits[row*logits:][:logits], all.Quality[row*qualities:][:qualities]})
		}
	}
	return nil
}

// batches groups the prompts' indices. Prompts of different lengths cannot share a batch, since padding is attended to.
func batches(prompts [][]sam2.Point, plan runner.Plan) (out [][]int) {
	order := make([]int, len(prompts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(prompts[a]), len(prompts[b])) })
	for _, i := range order {
		last, points := len(out)-1, len(prompts[i])
		if last < 0 || len(prompts[out[last][0]]) != points || len(out[last]) == plan.DecodeBatch(points) {
			out, last = append(out, nil), last+1
		}
		out[last] = append(out[last], i)
	}
	return out
}
