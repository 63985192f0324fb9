package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"mime/multipart"
	"net/http"
	"runtime"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	maxWishes          = 128 // cameras in a request
	minWidth, maxWidth = 64, 1920
	maxViewers         = 64 // requests for pictures at one time
)

// A wish is for a camera's newest picture.
type wish struct {
	Camera string `json:"camera"`
	Width  int    `json:"width"`
	Have   *int64 `json:"have,omitempty"` // the frame that the viewer has, and is not to get again
}

// An outcome is what comes of a wish. It is empty if there is nothing new.
type outcome struct {
	Picture
	err error
}

// pictures are the routes that give them. Viewers ask for each, and nothing is queued for them: so one that is slow
// gets fewer pictures, and never old ones. One request serves a whole wall, as browsers open only six connections.
type pictures struct {
	url      string
	site     Site
	worker   Worker
	peers    *peers
	viewers  *semaphore.Weighted
	encoders *semaphore.Weighted // leaves most cores to tracking, however many watch
}

func newPictures(s *Server, site Site, worker Worker) *pictures {
	return &pictures{
		url: s.url, site: site, worker: worker, peers: newPeers(s.options.Token, s.tls),
		viewers: semaphore.NewWeighted(maxViewers), encoders: semaphore.NewWeighted(int64(max(runtime.GOMAXPROCS(0)/4, 1))),
	}
}

func (p *pictures) admit() error {
	if !p.viewers.TryAcquire(1) {
		return refuse(http.StatusTooManyRequests, "the limit of %d requests for pictures are being answered", maxViewers)
	}
	return nil
}

func (p *pictures) one(w http.ResponseWriter, r *http.Request) error {
	width, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("width"), "0"))
	if err != nil {
		return refuse(http.StatusBadRequest, "width must be a whole number")
	}
	if err := p.admit(); err != nil {
		return err
	}
	defer p.viewers.Release(1)
	s := p.gather(r.Context(), []wish{{Camera: r.PathValue("name"), Width: width}}, true)[0]
	if s.err != nil {
		return s.err
	}
	var result struct{ Frame int64 }
	if s.JPEG == nil || json.Unmarshal(s.Result, &result) != nil {
		return errors.New("the camera has sent no picture yet")
	}
	w.Header().Set("Masktrack-Frame", strconv.FormatInt(result.Frame, 10))
	send(w, http.StatusOK, "image/jpeg", s.JPEG)
	return nil
}

// many answers with a form, which browsers and most HTTP libraries can take apart.
func (p *pictures) many(w http.ResponseWriter, r *http.Request) error {
	var wishes []wish
	if err := readJSON(w, r, &wishes, `[{"camera":"door","width":640,"have":120}]`); err != nil {
		return err
	}
	if len(wishes) > maxWishes {
		return refuse(http.StatusBadRequest, "more than the limit of %d cameras in a request", maxWishes)
	}
	if err := p.admit(); err != nil {
		return err
	}
	defer p.viewers.Release(1)
	outcomes := p.gather(r.Context(), wishes, r.Header.Get(relayedHeader) == "")

	// Pictures are shared among viewers, and written from where they lie. A write fails only if the viewer has gone.
	form := multipart.NewWriter(w)
	w.Header().Set("Content-Type", form.FormDataContentType())
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	_ = form.WriteField("count", strconv.Itoa(len(wishes))) // some readers refuse an empty form
	for i, s := range outcomes {
		n := strconv.Itoa(i)
		if s.err != nil {
			_ = form.WriteField("error-"+n, explain(r.Context(), s.err))
		} else if s.JPEG != nil {
			_ = form.WriteField("result-"+n, string(s.Result))
			if file, err := form.CreateFormFile("picture-"+n, n+".jpg"); err == nil {
				_, _ = file.Write(s.JPEG)
			}
		}
	}
	_ = form.Close()
	return nil
}

// gather takes this worker's pictures, and if relay is set, asks each other worker once for its own.
func (p *pictures) gather(ctx context.Context, wishes []wish, relay bool) []outcome {
	outcomes := make([]outcome, len(wishes))
	self := p.worker.Health().Worker
	known := map[string]Camera{}
	elsewhere := map[string][]int{} // by worker's URL
	var wg sync.WaitGroup
	for i, w := range wishes {
		switch c, err := p.site.Camera(w.Camera); {
		case !relay || err != nil || c.on(self, p.url):
			wg.Go(func() { outcomes[i] = p.own(ctx, w) })
		case c.Worker == "":
			outcomes[i].err = errors.New("no worker has this camera")
		case c.Private && !c.Hiding:
			outcomes[i].err = errors.New("its worker has not made this camera private yet")
		default:
			known[w.Camera], elsewhere[c.WorkerURL] = c, append(elsewhere[c.WorkerURL], i)
		}
	}
	for _, places := range elsewhere {
		wg.Go(func() {
			theirs := make([]wish, len(places))
			for k, i := range places {
				theirs[k] = wishes[i]
			}
			for k, s := range p.peers.fetch(ctx, known[theirs[0].Camera], theirs) {
				outcomes[places[k]] = s
			}
		})
	}
	wg.Wait()
	return outcomes
}

func (p *pictures) own(ctx context.Context, w wish) outcome {
	if err := p.encoders.Acquire(ctx, 1); err != nil {
		return outcome{err: err}
	}
	defer p.encoders.Release(1)
	width := min(max(cmp.Or(w.Width, maxWidth), minWidth), maxWidth)
	picture, err := p.worker.Picture(ctx, w.Camera, width, *cmp.Or(w.Have, new(int64(-1))))
	if errors.Is(err, ErrNotFound) {
		err = refuse(http.StatusNotFound, "no camera named %.100q is running here", withoutLogin(w.Camera))
	}
	return outcome{picture, err}
}
