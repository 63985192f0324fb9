package worker

import (
	"context"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/cmd/masktrack/internal/site"
	"masktrack/zones"
)

func (f front) ChangeZones(ctx context.Context, camera string, change func(*zones.Layout) error) error {
	return classify(f.site.EditCamera(ctx, camera, func(c *site.Camera) error { return change(&c.Layout) }))
}

func (f front) Counts(ctx context.Context, camera string) (totals alert.Totals, err error) {
	c, err := f.site.Camera(camera)
	if err == nil {
		totals, _, err = f.site.Counts(ctx, c.Camera)
	}
	return totals, classify(err)
}

func (f front) ResetCounts(ctx context.Context, camera, zone string) error {
	return classify(f.site.ResetCounts(ctx, camera, zone))
}

func (f front) Alerts(ctx context.Context, filter alert.Filter, before uint64, limit int) (alert.Page, error) {
	page, err := f.site.Alerts(ctx, filter, before, limit)
	return page, classify(err)
}

func (f front) LatestAlert(ctx context.Context) (uint64, error) { return f.site.LatestAlert(ctx) }

func (f front) FollowAlerts(ctx context.Context, filter alert.Filter, after uint64, take func(alert.Alert) error) error {
	return f.site.FollowAlerts(ctx, filter, after, take)
}

func (f front) Snapshot(ctx context.Context, id uint64) ([]byte, error) {
	jpeg, err := f.site.Snapshot(ctx, id)
	return jpeg, classify(err)
}
