//go:build !nogstreamer

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"masktrack/cmd/masktrack/internal/natstest"
	"masktrack/engine/command"
	"masktrack/engine/enginetest"
	"masktrack/engine/mask"
	"masktrack/internal/proctest"
	"masktrack/internal/rtsptest"
)

const (
	failOverLimit = 10 * time.Second
	pastAnyLease  = 5 * time.Second
)

// The steps follow from each other, and share one site because it takes long to start.
func TestClusterOutlastsItsWorkersAndNATS(t *testing.T) {
	t.Parallel()
	c := newCluster(t, rtsptest.Options{Width: 160, Height: 120, Rate: 5}, "--model", enginetest.Miniature(t))
	workers := []*clusterWorker{c.join(), c.join(), c.join()}
	cameras := []string{"door", "gate", "yard", "dock"}
	_, err := c.bucket("masktrack").PutString("strict", "true") // as if it has had a private camera
	c.check(err)
	for i, camera := range cameras {
		w := workers[i%3] // any of them reaches any camera
		c.add(w, camera)
		for _, name := range []string{"van", "gone", "courier", "last"} {
			c.seed(w, camera, name)
		}
		for _, name := range []string{"gone", "last"} {
			c.command(w, command.Command{Op: command.Drop, Camera: camera, Name: name})
		}
		c.objects[camera] = map[int]string{1: "van", 3: "courier"}
	}
	c.awaitTracking(nil)
	for _, w := range workers {
		if len(c.camerasOf(w)) == 0 {
			t.Fatalf("%s has no camera", w.name)
		}
	}

	t.Log("NATS is killed, and comes back when all leases have run out")
	before := c.tenures()
	c.nats.Kill()
	time.Sleep(pastAnyLease)
	meanwhile := map[string]int64{}
	for camera, was := range before {
		first := c.onScreen(was.worker, camera)
		was.worker.Await(camera+" to be tracked with no NATS", func() bool {
			now := c.onScreen(was.worker, camera)
			meanwhile[camera] = now.Number
			return now.TrackedFrame > first.Number && c.isTracked(now)
		})
		if c.isClear(was.worker, camera) {
			t.Errorf("%s may have been made private meanwhile, but is shown in the clear", camera)
		}
	}
	c.nats.Restart()
	c.awaitTracking(before)
	for camera, now := range c.tenures() {
		if now.worker != before[camera].worker || now.first < meanwhile[camera]-5 {
			t.Errorf("%s was at frame %d on %s, and went on with frame %d on %s",
				camera, meanwhile[camera], before[camera].worker.name, now.first, now.worker.name)
		}
		now.worker.Await(camera+" to be clear again", func() bool { return c.isClear(now.worker, camera) })
	}

	t.Log("a worker is killed")
	c.lose(workers[0], syscall.SIGKILL)

	t.Log("a worker is frozen, and thawed when its cameras have moved")
	frozen, held := workers[1], c.camerasOf(workers[1])
	c.lose(frozen, syscall.SIGSTOP)
	frozen.Signal(syscall.SIGCONT)
	for camera := range held {
		frozen.Await("it to let go of "+camera, func() bool { return strings.Contains(frozen.Output(), `no longer this worker's" camera=`+camera) })
	}

	t.Log("the third worker is stopped, and hands its cameras to the thawed one")
	c.lose(workers[2], syscall.SIGTERM)
	if err := workers[2].Wait(); err != nil {
		t.Errorf("it ended with %v", err)
	}
	c.seed(frozen, "door", "late")
	c.objects["door"][5] = "late"
	c.awaitTracking(nil)
	frozen.Await("its likeness to be stored", func() bool {
		keys, _ := c.bucket("masktrack_objects").Keys()
		return slices.ContainsFunc(keys, regexp.MustCompile(`^likeness\.\w+\.5$`).MatchString)
	})

	t.Log("everything is killed, and a new worker starts")
	before = c.tenures()
	frozen.Kill()
	c.nats.Restart()
	last := c.join()
	c.awaitTracking(before)
	for camera, want := range map[string]int{"door": 6, "yard": 5} {
		if id := c.seed(last, camera, "new"); id != want {
			t.Errorf("the next id on %s is %d, want %d", camera, id, want)
		}
	}
}

// BenchmarkClusterFailOver times how long a lost worker's cameras go without masks, on real weights.
func BenchmarkClusterFailOver(b *testing.B) {
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "frozen": syscall.SIGSTOP, "stopped": syscall.SIGTERM} {
		b.Run(name, func(b *testing.B) {
			c := newCluster(b, rtsptest.Options{Width: 640, Height: 360, Rate: 15, Shared: true}, "--model", enginetest.RealModel(b))
			c.square = true
			workers := []*clusterWorker{c.join(), c.join()}
			c.add(workers[0], "door")
			c.objects["door"] = map[int]string{c.seed(workers[0], "door", "square"): "square"}
			c.awaitTracking(nil)
			var times []float64
			for b.Loop() {
				c.join()
				victim := c.tenures()["door"].worker
				times = append(times, c.lose(victim, signal).Seconds())
				victim.Kill()
			}
			if slices.Sort(times); times[len(times)-1] > failOverLimit.Seconds() {
				b.Errorf("the camera was tracked again after %v s, want %v at most", times, failOverLimit)
			}
			b.ReportMetric(times[0], "s-least")
			b.ReportMetric(times[len(times)/2], "s-median")
			b.ReportMetric(times[len(times)-1], "s-most")
		})
	}
}

// A cluster is a site of real processes, and a plain NATS client that holds them to what docs/cluster.md promises.
type cluster struct {
	tb      testing.TB
	nats    *natstest.Server
	client  *nats.Conn
	stream  string
	middle  image.Point
	options []string
	objects map[string]map[int]string // the names that each camera must have, by id
	square  bool                      // the model is real, so that masks must be of the test pattern's square

	mu      sync.Mutex
	workers map[string]*clusterWorker
	now     map[string]*tenure // by camera
}

type clusterWorker struct {
	*proctest.Process
	name, url string
	frozenAt  time.Time
}

// A tenure is what has been heard of a camera in one epoch.
type tenure struct {
	epoch   uint64
	worker  *clusterWorker
	first   int64      // the number of its first result
	latest  mask.Frame // its Number is negative until there is one
	earlier *tenure
	late    bool // a result of it has come after the next had begun
}

func newCluster(tb testing.TB, video rtsptest.Options, options ...string) *cluster {
	c := &cluster{
		tb: tb, nats: natstest.Start(tb), stream: rtsptest.Start(tb, video).URL(rtsptest.H264), options: options,
		middle:  image.Pt(video.Width/2, video.Height/2),
		objects: map[string]map[int]string{}, workers: map[string]*clusterWorker{}, now: map[string]*tenure{},
	}
	client, err := nats.Connect(c.nats.URL(), nats.MaxReconnects(-1), nats.ReconnectWait(10*time.Millisecond), nats.ReconnectJitter(0, 0))
	c.check(err)
	c.client = client
	sub, err := client.Subscribe("masktrack.camera.>", c.hear)
	c.check(err)
	ended := make(chan struct{})
	sub.SetClosedHandler(func(string) { close(ended) })
	tb.Cleanup(func() { client.Close(); <-ended })
	c.check(client.Flush())
	return c
}

func (c *cluster) check(err error) {
	c.tb.Helper()
	if err != nil {
		c.tb.Fatal(err)
	}
}

func (c *cluster) bucket(name string) nats.KeyValue {
	c.tb.Helper()
	js, err := c.client.JetStream()
	c.check(err)
	kv, err := js.KeyValue(name)
	c.check(err)
	return kv
}

// hear fails the test if two workers publish one camera at once.
func (c *cluster) hear(m *nats.Msg) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var line struct{ Type, Camera, Worker string }
	var frame mask.Frame
	epoch, err := strconv.ParseUint(m.Header.Get("Masktrack-Epoch"), 10, 64)
	if err != nil || json.Unmarshal(m.Data, &line) != nil || line.Type == "frame" && frame.UnmarshalJSON(m.Data) != nil {
		c.tb.Errorf("%s brought %v and %s", m.Subject, m.Header, m.Data)
		return
	} else if line.Camera == "" {
		return
	}
	t := c.now[line.Camera]
	if t == nil || epoch > t.epoch {
		t = &tenure{epoch: epoch, first: -1, latest: mask.Frame{Number: -1}, earlier: t}
		c.now[line.Camera] = t
	}
	switch old := t.earlier; {
	case epoch < t.epoch:
		// A worker may be frozen between its look at the lease and its write to the socket.
		if old == nil || old.late || old.worker == nil || line.Type != "frame" || !frame.UTC.Before(old.worker.frozenAt) {
			c.tb.Errorf("in epoch %d came this of epoch %d: %.200s", t.epoch, epoch, m.Data)
			return
		}
		old.late = true
	case line.Type == "status":
		if t.worker != nil && t.worker.name != line.Worker {
			c.tb.Errorf("both %s and %s have %s in epoch %d", t.worker.name, line.Worker, line.Camera, epoch)
		}
		t.worker = c.workers[line.Worker]
	case line.Type == "frame":
		if frame.Number <= t.latest.Number {
			c.tb.Errorf("%s gave frame %d after %d in epoch %d", line.Camera, frame.Number, t.latest.Number, epoch)
		}
		if t.latest = frame; t.first < 0 {
			t.first = frame.Number
		}
	}
}

func (c *cluster) tenures() map[string]tenure {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := map[string]tenure{}
	for camera, t := range c.now {
		all[camera] = *t
	}
	return all
}

func (c *cluster) camerasOf(w *clusterWorker) map[string]tenure {
	all := c.tenures()
	maps.DeleteFunc(all, func(_ string, t tenure) bool { return t.worker != w })
	return all
}

// join starts a worker, and waits until it can take cameras.
func (c *cluster) join() *clusterWorker {
	c.tb.Helper()
	self, err := os.Executable()
	c.check(err)
	c.mu.Lock()
	w := &clusterWorker{name: fmt.Sprint("worker-", len(c.workers)+1)}
	c.workers[w.name] = w
	c.mu.Unlock()
	args := []string{"serve", "--nats", c.nats.URL(), "--listen=127.0.0.1:0", "--name", w.name, "--device=cpu", "--threads=1"}
	cmd := exec.Command(self, append(args, c.options...)...)
	cmd.Env = append(os.Environ(), asToolKey+"=1", "MASKTRACK_TOKEN=")
	w.Process = proctest.Start(c.tb, cmd)
	w.Await(w.name+" to join", func() bool { return strings.Contains(w.Output(), "joined the site") })
	w.url = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(w.Output())
	return w
}

// lose signals a worker, and returns how long it took until others tracked all of its cameras.
func (c *cluster) lose(w *clusterWorker, signal syscall.Signal) time.Duration {
	c.tb.Helper()
	held, start := c.camerasOf(w), time.Now()
	if len(held) == 0 {
		c.tb.Fatalf("%s has no camera to lose", w.name)
	}
	if w.Signal(signal); signal == syscall.SIGSTOP {
		c.mu.Lock()
		w.frozenAt = time.Now()
		c.mu.Unlock()
	}
	c.awaitTracking(held)
	took := time.Since(start)
	c.tb.Logf("%s's cameras were tracked again after %v", w.name, took.Round(10*time.Millisecond))
	return took
}

// awaitTracking waits until every camera has had new masks for its objects twice, since the first may be only the seeds.
// Those in ended must be in a later epoch.
func (c *cluster) awaitTracking(ended map[string]tenure) {
	c.tb.Helper()
	waiting, first := maps.Clone(c.objects), map[string]tenure{}
	for start := time.Now(); len(waiting) > 0; time.Sleep(10 * time.Millisecond) {
		all := c.tenures()
		for camera := range waiting {
			switch now := all[camera]; {
			case now.epoch > ended[camera].epoch && now.worker != nil && c.isTracked(now.latest):
				if first[camera].epoch != now.epoch {
					first[camera] = now
				} else if now.latest.TrackedFrame > first[camera].latest.TrackedFrame {
					delete(waiting, camera)
				}
			case time.Since(start) > time.Minute:
				c.tb.Fatalf("%s should have %v after epoch %d, but in epoch %d has %s",
					camera, waiting[camera], ended[camera].epoch, now.epoch, now.latest.WithoutMasks().AppendJSON(nil))
			}
		}
		if time.Since(start) > 2*time.Minute {
			c.tb.Fatalf("no new masks come for %v; the first were %+v, and the latest %+v", waiting, first, all)
		}
	}
}

// isTracked reports whether a result has masks of just the objects that its camera must have.
func (c *cluster) isTracked(f mask.Frame) bool {
	names := map[int]string{}
	for _, o := range f.Objects {
		const area = rtsptest.Side * rtsptest.Side
		if o.Mask != nil && (!c.square || c.middle.In(o.Mask.Box) && o.Mask.Area > area*4/5 && o.Mask.Area < area*5/4) {
			names[o.ID] = o.Name
		}
	}
	return len(names) == len(f.Objects) && maps.Equal(names, c.objects[f.Camera]) && len(names) > 0
}

func (c *cluster) send(w *clusterWorker, method, path string, body any) *http.Response {
	c.tb.Helper()
	var text []byte
	if body != nil {
		text, _ = json.Marshal(body)
	}
	request, err := http.NewRequestWithContext(c.tb.Context(), method, w.url+path, bytes.NewReader(text))
	c.check(err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	c.check(err)
	return response
}

func (c *cluster) call(w *clusterWorker, method, path string, body any) string {
	c.tb.Helper()
	response := c.send(w, method, path, body)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if c.check(err); response.StatusCode/100 != 2 {
		c.tb.Fatalf("%s %s on %s: %s: %s", method, path, w.name, response.Status, answer)
	}
	return string(answer)
}

func (c *cluster) add(w *clusterWorker, camera string) {
	c.tb.Helper()
	c.call(w, "POST", "/api/cameras", map[string]string{"name": camera, "address": c.stream})
	w.Await(camera+" to run", func() bool {
		return strings.Contains(c.call(w, "GET", "/api/cameras/"+camera, nil), `"state":"running"`)
	})
}

func (c *cluster) command(w *clusterWorker, cmd command.Command) (reply command.Event) {
	c.tb.Helper()
	c.check(json.Unmarshal([]byte(c.call(w, "POST", "/api/commands", cmd)), &reply))
	return reply
}

// seed starts an object in the middle of the picture, and returns its id.
func (c *cluster) seed(w *clusterWorker, camera, name string) int {
	c.tb.Helper()
	x, y, reach := float64(c.middle.X), float64(c.middle.Y), rtsptest.Side*0.75
	return c.command(w, command.Command{Op: command.Seed, Camera: camera, Name: name, Box: &[4]float64{x - reach, y - reach, x + reach, y + reach}}).ID
}

// isClear reports whether a camera's picture shows the checks in its corner.
func (c *cluster) isClear(w *clusterWorker, camera string) bool {
	c.tb.Helper()
	response := c.send(w, "GET", "/api/cameras/"+camera+"/picture", nil)
	defer response.Body.Close()
	if response.StatusCode == http.StatusServiceUnavailable { // as while its worker takes it back
		return false
	}
	picture, err := jpeg.Decode(response.Body)
	c.check(err)
	_, one, _, _ := picture.At(4, 4).RGBA()
	_, next, _, _ := picture.At(12, 4).RGBA()
	return (max(one, next)-min(one, next))>>8 > 30
}

// onScreen returns the result that a worker shows with a camera's picture, which does not pass through NATS.
func (c *cluster) onScreen(w *clusterWorker, camera string) (f mask.Frame) {
	c.tb.Helper()
	response := c.send(w, "POST", "/api/pictures", []map[string]string{{"camera": camera}})
	defer response.Body.Close()
	form := http.Request{Method: "POST", Header: response.Header, Body: response.Body}
	if err := f.UnmarshalJSON([]byte(form.FormValue("result-0"))); err != nil {
		c.tb.Fatalf("%s shows no picture of %s: %s, %s: %v", w.name, camera, response.Status, form.FormValue("error-0"), err)
	}
	return f
}
