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
	"strings"
	"time"
)

// largestConfig bounds a file whose size is not known.
const largestConfig = 1 << 20

// stallTimeout is how long a server may stay silent.
var stallTimeout = time.Minute

var (
	errStalled   = errors.New("the server stopped sending")
	errWrongFile = errors.New("what the server sent is not the published file")
)

// A download brings one file of a release to part, going on from what is there.
type download struct {
	from    endpoint
	release release
	file    file
	part    string
	Options
}

// run completes the file and checks it, trying again after failures that may pass. What has come is kept for the next
// run, unless it is wrong.
func (d *download) run(ctx context.Context) error {
	var retries patience
	for {
		err := d.complete(ctx)
		if err == nil {
			return nil
		}
		if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == d.part {
			_ = os.Remove(d.part) // it may be what has filled the disk
			return unwritable(err)
		}
		if status, ok := errors.AsType[statusError](err); ok && status.refusesLogin() && d.from.token != "" {
			d.notify(d.from.String() + " refuses HF_TOKEN, so the download goes on without it") // every published model is public
			d.from.token = ""
			continue
		}
		wait, err := retries.after(err, d.held())
		if err == nil && wait >= longWait {
			d.notify(fmt.Sprintf("%s is busy: the download of %s goes on in %v", d.from, d.file.name, wait.Round(time.Second)))
		}
		if err == nil {
			pause(ctx, wait)
		}
		if ctx.Err() != nil {
			return fmt.Errorf("downloading %s: %w", d.file.name, ctx.Err())
		}
		if err != nil {
			return fmt.Errorf("downloading %s of %s from %s: %w: %s, or name a folder that holds %s",
				d.file.name, d.release.repository, d.from, err, d.from.remedy(err), folderContents)
		}
	}
}

func (d *download) notify(text string) {
	if d.Notify != nil {
		d.Notify(text)
	}
}

// held is how many bytes there are to go on from. A file whose size is not known is small, and always starts again.
func (d *download) held() int64 {
	info, err := os.Stat(d.part)
	if err != nil {
		return 0
	}
	return min(info.Size(), d.file.size)
}

// complete fetches the rest of the file, and then all of it if the two do not make the published one.
func (d *download) complete(ctx context.Context) error {
	for offset := d.held(); ; offset = 0 {
		var err error
		if offset == 0 || offset < d.file.size {
			err = d.request(ctx, offset)
		}
		if err == nil {
			err = d.file.check(d.part)
		}
		if status, _ := errors.AsType[statusError](err); offset > 0 && status.code == http.StatusRequestedRangeNotSatisfiable {
			continue
		}
		if !errors.Is(err, errDamaged) {
			return err
		}
		if err := os.Remove(d.part); err != nil || offset == 0 {
			return cmp.Or(err, errWrongFile)
		}
	}
}

// request asks once for the file from offset on, and writes the answer.
func (d *download) request(ctx context.Context, offset int64) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallTimeout, func() { cancel(errStalled) })
	defer watchdog.Stop()

	response, err := d.from.get(ctx, d.release, d.file, offset)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	partial := response.StatusCode == http.StatusPartialContent
	switch {
	case partial && strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset)):
	case response.StatusCode != http.StatusOK:
		return statusError{response.StatusCode, askedWait(response.Header)}
	case d.file.size > 0 && response.ContentLength >= 0 && response.ContentLength != d.file.size:
		return errWrongFile // a network's sign-in page, say, which must not cost what has come
	default:
		offset = 0
	}

	// One byte more than was published is enough to fail the check, however long the answer would go on.
	limit := cmp.Or(d.file.size, largestConfig) + 1 - offset
	body := io.TeeReader(io.LimitReader(response.Body, limit), &meter{done: offset, report: func(done int64) {
		watchdog.Reset(stallTimeout)
		if d.Progress != nil && d.file.size > 0 {
			d.Progress(d.file.name, min(done, d.file.size), d.file.size)
		}
	}})
	if err := writeFrom(d.part, offset, body); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if partial && d.held() < d.file.size { // a server may give less than was asked for
		return io.ErrUnexpectedEOF
	}
	return nil
}

// writeFrom puts body in place of what path holds from offset on, and waits for it to reach the disk.
func writeFrom(path string, offset int64, body io.Reader) error {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	if err = out.Truncate(offset); err == nil {
		_, err = io.Copy(out, body)
	}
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
