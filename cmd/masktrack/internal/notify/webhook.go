package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"

	"masktrack/cmd/masktrack/internal/alert"
	"masktrack/cmd/masktrack/internal/site"
	"masktrack/internal/address"
	"masktrack/internal/version"
)

// A redirect would turn the POST into a GET, whose success would lose the event.
var client = &http.Client{
	Timeout:       answerTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// ParseWebhook reads the address of one. Its errors never quote the text.
func ParseWebhook(text string) (address.Address, error) {
	a, err := address.ParseService(text, "http", "https")
	if err != nil {
		return a, err
	} else if _, err := url.Parse(a.Location()); err != nil {
		return address.Address{}, errors.New("it is not a URL; write a % in it as %25")
	}
	return a, nil
}

// A webhook is a URL to which each event is posted.
type webhook struct {
	address address.Address
	log     *slog.Logger
}

func (w webhook) send(ctx context.Context, r site.Receiver, works func()) error {
	return r.Each(ctx, func(ctx context.Context, a alert.Alert) (err error) {
		var status int
		for _, login := range w.address.Logins() {
			if status, err = w.post(ctx, a, login); status != http.StatusUnauthorized {
				break
			}
		}
		switch {
		case err != nil:
			return err
		case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
			w.log.Error("the webhook refuses an event, which it is not sent again", "event", a.ID, "status", status) // or it would hold up all others
		case status/100 != 2:
			return fmt.Errorf("it answers %d %s", status, http.StatusText(status))
		}
		works()
		return nil
	})
}

func (w webhook) post(ctx context.Context, a alert.Alert, login address.Login) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address.Location(), bytes.NewReader(a.Line()))
	if err != nil {
		return 0, errors.Unwrap(err) // without the URL
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "masktrack/"+version.Number)
	request.Header.Set("Idempotency-Key", strconv.Quote(strconv.FormatUint(a.ID, 10)))
	if login != (address.Login{}) {
		request.SetBasicAuth(login.User, login.Password)
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, errors.Unwrap(err) // without the URL
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // so that the connection is used again
	return response.StatusCode, nil
}
