package web

import "net/http"

func (s *Server) handler(_ Site, worker Worker) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if worker.Health().Fault != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	return mux
}
