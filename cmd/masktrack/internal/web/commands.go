package web

import (
	"context"
	"errors"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"masktrack/engine/command"
)

const (
	commandTimeout = 5 * time.Minute // an everything may take that long on a busy CPU
	maxCommands    = 256             // that await their replies
	commandBytes   = 64 << 20        // in all of them
)

// commands is the route that sends one, and waits for its reply.
type commands struct {
	site Site
	room *semaphore.Weighted // in bytes
}

func newCommands(site Site) *commands { return &commands{site, semaphore.NewWeighted(commandBytes)} }

// weight is the room that a request's body may take, from least to most.
func weight(r *http.Request, least, most int64) int64 {
	if r.ContentLength < 0 {
		return most
	}
	return min(max(r.ContentLength, least), most)
}

func (c *commands) serve(w http.ResponseWriter, r *http.Request) error {
	room := weight(r, commandBytes/maxCommands, command.MaxLineBytes)
	if !c.room.TryAcquire(room) {
		return refuse(http.StatusTooManyRequests, "the limit of %d commands, or %d MiB of them, are waiting for replies", maxCommands, commandBytes>>20)
	}
	defer c.room.Release(room)
	body, err := readBody(w, r, command.MaxLineBytes)
	if err != nil {
		return err
	}
	cmd, err := command.Parse(body)
	var reply command.Event
	if err != nil {
		err = refuse(http.StatusBadRequest, "%v", err)
	} else {
		reply, err = c.send(r.Context(), cmd)
	}
	switch {
	case err != nil:
		reply = cmd.Reply(err)
		reply.Camera, reply.Error = withoutLogin(reply.Camera), explain(r.Context(), err)
		return sendJSON(w, statusOf(err), reply)
	case !reply.OK:
		return sendJSON(w, http.StatusUnprocessableEntity, reply)
	}
	return sendJSON(w, http.StatusOK, reply)
}

func (c *commands) send(ctx context.Context, cmd command.Command) (command.Event, error) {
	if cmd.Camera == "" {
		all, err := listCameras(ctx, c.site)
		if err != nil {
			return command.Event{}, err
		}
		if len(all) != 1 {
			return command.Event{}, refuse(http.StatusBadRequest, "camera is missing, and there are %d", len(all))
		}
		cmd.Camera = all[0].Name
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	reply, err := c.site.Command(ctx, cmd)
	if errors.Is(err, context.DeadlineExceeded) {
		err = refuse(http.StatusGatewayTimeout, "no reply came in time; the command may yet be carried out")
	}
	return reply, err
}
