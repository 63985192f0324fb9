package web

import (
	"embed"
	"io/fs"
	"net/http"
	"strings"
)

//go:embed page
var page embed.FS

func (s *Server) handler(site Site, worker Worker) http.Handler {
	g := newGuard(s.options.Token, s.hosts, s.tls)
	c := &cameras{site}
	streams := newStreams(site)
	events := events{site, streams}
	pictures := newPictures(s, site, worker)
	uploads := newUploads(worker)
	m := &monitor{url: s.url, site: site, worker: worker, guard: g, streams: streams}

	mux := http.NewServeMux()
	for pattern, route := range map[string]route{
		"GET /api/cameras":                       c.list,
		"POST /api/cameras":                      c.add,
		"GET /api/cameras/{name}":                c.get,
		"PATCH /api/cameras/{name}":              c.change,
		"DELETE /api/cameras/{name}":             c.remove,
		"GET /api/cameras/{name}/picture?width":  pictures.one,
		"POST /api/pictures":                     pictures.many,
		"POST /api/commands":                     newCommands(site).serve,
		"GET /api/stream?camera&results":         streams.serve,
		"GET /api/cameras/{name}/zones":          c.zones,
		"PUT /api/cameras/{name}/zones":          c.setZones,
		"GET /api/cameras/{name}/counts":         c.counts,
		"DELETE /api/cameras/{name}/counts?zone": c.resetCounts,
		"GET /api/events?" + listQuery:           events.list,
		"GET /api/events/stream?" + followQuery:  events.stream,
		"GET /api/events/{id}/snapshot":          events.snapshot,
		"GET /api/status":                        m.status,
		"GET /metrics":                           m.metrics,
		"POST /upload_rle":                       uploads.answer(sendRLE),
		"POST /upload":                           uploads.answer(sendPNG),
	} {
		pattern, parameters, _ := strings.Cut(pattern, "?")
		mux.Handle(pattern, g.private(route.taking(parameters)))
	}
	mux.Handle("GET /healthz", route(m.health))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, page, "page/index.html") })
	files, _ := fs.Glob(page, "page/*")
	for _, file := range files {
		mux.Handle("GET /"+file, http.FileServerFS(page))
	}
	return g.around(mux)
}
