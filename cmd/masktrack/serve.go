//go:build !nogstreamer

package main

import (
	"context"
	"log/slog"

	"golang.org/x/sync/errgroup"

	"masktrack/cmd/masktrack/internal/notify"
	"masktrack/cmd/masktrack/internal/restream"
	"masktrack/cmd/masktrack/internal/site"
	"masktrack/cmd/masktrack/internal/web"
	"masktrack/cmd/masktrack/internal/worker"
)

const serveSynopsis = `serve [OPTIONS] [[NAME=]rtsp://ADDRESS]...

Tracks objects on cameras, and serves a page to watch and click on them, an HTTP API and, with --rtsp, their video.
Cameras and their objects are kept in the data folder, and come back at the next start.
Each option but --config is also a setting of the config file.
`

func serve(ctx context.Context, args []string, c console) error {
	o, err := parseServe(args, c)
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(c.log, nil))
	o.web.Log, o.site.Log, o.worker.Log, o.rtsp.Log, o.notify.Log = log, log, log, log, log
	o.worker.Engine.Notify = func(text string) { log.Warn(text) }
	if err := o.run(ctx, c); ctx.Err() == nil {
		return err
	}
	return nil
}

func (o *serveOptions) run(ctx context.Context, c console) error {
	server, err := web.Listen(o.web)
	if err != nil {
		return err
	}
	defer server.Close()
	var streams *restream.Server
	if o.rtsp.Address != "" {
		if streams, err = restream.Listen(o.rtsp); err != nil {
			return err
		}
		defer streams.Close()
		o.worker.RTSP = streams.URL(server.URL())
	}
	s, err := site.Open(ctx, o.site)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := worker.Enlist(ctx, s, o.cameras); err != nil {
		return err
	}
	notifier, err := notify.New(ctx, s, o.notify)
	if err != nil {
		return err
	}
	o.worker.URL = server.URL()
	w := worker.New(s, o.worker)
	group, ctx := errgroup.WithContext(ctx)
	if streams != nil {
		c.printf("Streams are at %s/NAME\n", o.worker.RTSP)
		group.Go(func() error { streams.Serve(ctx, w); return nil })
	}
	c.printf("%s", whereToOpen(o.web, server.URL()))
	group.Go(func() error { notifier.Run(ctx); return nil })
	group.Go(func() error { return w.Run(ctx) })
	group.Go(func() error { return server.Serve(ctx, worker.Front(s), w) })
	return group.Wait()
}
