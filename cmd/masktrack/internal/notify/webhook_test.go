package notify

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"masktrack/internal/address"
)

func TestAWebhookIsTriedAgainAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	type post struct {
		object int
		answer chan<- int
	}
	posts := map[string]chan post{"/s3cret": make(chan post), "/other": make(chan post)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var e struct{ Event, ID int }
		err := json.NewDecoder(r.Body).Decode(&e)
		if _, password, _ := r.BasicAuth(); err != nil || r.Method != http.MethodPost || password != "s3cr@t" || r.Header.Get("Idempotency-Key") != fmt.Sprintf(`"%d"`, e.Event) {
			t.Errorf("%s %s came with %v: %v", r.Method, r.URL, r.Header, err)
			return
		}
		answer := make(chan int)
		posts[r.URL.Path] <- post{e.ID, answer}
		w.Header().Set("Location", "/moved")
		if status := <-answer; status != 0 {
			w.WriteHeader(status)
		} else {
			panic(http.ErrAbortHandler)
		}
	}))
	t.Cleanup(server.Close)
	expect := func(path string, object, answer int) {
		t.Helper()
		p := <-posts[path]
		if p.answer <- answer; p.object != object {
			t.Errorf("%s got object %d, want %d", path, p.object, object)
		}
	}
	var hooks []address.Address
	for path := range posts {
		a, err := ParseWebhook(strings.Replace(server.URL, "://", "://me:s3cr@t@", 1) + path)
		check(t, err)
		hooks = append(hooks, a)
	}
	r := newRig(t)
	stop := r.notify(Options{Webhooks: hooks})
	h := r.add("door", "gate")
	show(h, 3, "")
	for object := range 3 {
		expect("/other", object+1, http.StatusOK)
	}
	for _, answer := range []int{0, http.StatusFound, http.StatusServiceUnavailable, http.StatusNoContent} {
		expect("/s3cret", 1, answer)
	}
	expect("/s3cret", 2, http.StatusUnprocessableEntity)
	expect("/s3cret", 3, http.StatusOK)
	r.awaitLog("refuses an event")

	stop()
	show(h, 4, "")
	r.notify(Options{Webhooks: hooks})
	for path := range posts {
		expect(path, 4, http.StatusOK)
	}
}
