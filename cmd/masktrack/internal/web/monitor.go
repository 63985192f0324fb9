package web

import (
	"net/http"

	"masktrack/internal/version"
)

// monitor is the routes that say how this worker is doing.
type monitor struct {
	url     string
	site    Site
	worker  Worker
	guard   *guard
	streams *streams
}

func (h Health) status() string {
	switch {
	case h.Fault != nil:
		return "failing"
	case !h.Ready:
		return "loading"
	}
	return "ok"
}

// health needs no token, so it gives no cause.
func (m *monitor) health(w http.ResponseWriter, _ *http.Request) error {
	h, code := m.worker.Health(), http.StatusOK
	if h.Fault != nil {
		code = http.StatusServiceUnavailable
	}
	return sendJSON(w, code, map[string]string{"status": h.status()})
}

func (m *monitor) status(w http.ResponseWriter, _ *http.Request) error {
	h := m.worker.Health()
	reply := map[string]string{"status": h.status(), "worker": h.Worker, "version": version.Number, "error": ""}
	if h.Fault != nil {
		reply["error"] = withoutLogin(h.Fault.Error())
	}
	return sendJSON(w, http.StatusOK, reply)
}
