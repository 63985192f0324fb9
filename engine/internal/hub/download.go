package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"time"
)

// largestConfig bounds a file whose size is not known.
const largestConfig = 1 << 20

var (
	// stallTimeout is how long a server may stay silent.
	stallTimeout = time.Minute
	// retryDelays holds the pause before each further attempt.
	retryDelays = []time.Duration{time.Second, 2 * time.Second, 4 * time.Second}
)

var (
	errStalled   = errors.New("the server stopped sending")
	errWrongFile = errors.New("what the server sent is not the published file")
)

// A statusError is an HTTP status other than 200.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}

// download writes f to path and checks it, trying again after failures that may pass.
func download(ctx context.Context, from endpoint, r release, f file, path string, progress func(string, int64, int64)) error {
	for retries := 0; ; retries++ {
		err := attempt(ctx, from, r, f, path, progress)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return fmt.Errorf("downloading %s: %w", f.name, ctx.Err())
		}
		if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == path {
			return unwritable(err)
		}
		if retries == len(retryDelays) || !mayPass(err) {
			return fmt.Errorf("downloading %s of %s from %s: %w: check the network and HF_ENDPOINT, or name a folder that holds %s",
				f.name, r.repository, from, err, folderContents)
		}
		select {
		case <-time.After(retryDelays[retries]):
		case <-ctx.Done():
		}
	}
}

// mayPass reports whether another attempt could end differently.
func mayPass(err error) bool {
	if status, ok := errors.AsType[statusError](err); ok {
		return status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	}
	return !errors.Is(err, errWrongFile)
}

// attempt makes one request for f.
func attempt(ctx context.Context, from endpoint, r release, f file, path string, progress func(string, int64, int64)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallTimeout, func() { cancel(errStalled) })
	defer watchdog.Stop()

	response, err := from.get(ctx, r, f)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return statusError(response.StatusCode)
	}

	// One byte more than was published is enough to fail the check, however long the answer would go on.
	body := io.TeeReader(io.LimitReader(response.Body, cmp.Or(f.size, largestConfig)+1), &meter{report: func(done int64) {
		watchdog.Reset(stallTimeout)
		if progress != nil && f.size > 0 {
			progress(f.name, min(done, f.size), f.size)
		}
	}})
	if err := writeFile(path, body); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if err := f.check(path); !errors.Is(err, errDamaged) {
		return err
	}
	return errWrongFile
}

// writeFile copies body to path and waits for it to reach the disk.
func writeFile(path string, body io.Reader) error {
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, body)
	return cmp.Or(err, out.Sync(), out.Close())
}

// A meter reports how many bytes have been written to it.
type meter struct {
	done   int64
	report func(done int64)
}

func (m *meter) Write(p []byte) (int, error) {
	m.done += int64(len(p))
	m.report(m.done)
	return len(p), nil
}
