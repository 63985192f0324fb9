package web

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"
	"time"
)

const (
	peerTimeout  = 2 * time.Second
	maxPeerReply = 64 << 20

	// relayedHeader marks a request that is not to be passed on again, as it might be while a camera moves.
	relayedHeader = "Masktrack-Relayed"
)

// peers fetches pictures from other workers.
type peers struct {
	client *http.Client
	token  string
}

func newPeers(token string, own *tls.Config) *peers {
	transport := &http.Transport{MaxIdleConnsPerHost: 8, IdleConnTimeout: 30 * time.Second} // with no proxy
	if own != nil {
		transport.TLSClientConfig = &tls.Config{RootCAs: own.RootCAs}
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &peers{&http.Client{Transport: transport, Timeout: peerTimeout, CheckRedirect: stay}, token}
}

// fetch returns an outcome for each wish, from the worker that has a camera.
func (p *peers) fetch(ctx context.Context, of Camera, wishes []wish) []outcome {
	parts, err := p.ask(ctx, of.WorkerURL, wishes)
	outcomes := make([]outcome, len(wishes))
	for i := range outcomes {
		n := strconv.Itoa(i)
		if err != nil {
			outcomes[i].err = refuse(http.StatusBadGateway, "worker %s gives no pictures: %v", of.Worker, err)
		} else if text, ok := parts["error-"+n]; ok {
			outcomes[i].err = errors.New(string(text))
		} else {
			outcomes[i].Picture = Picture{JPEG: parts["picture-"+n], Result: parts["result-"+n]}
		}
	}
	return outcomes
}

func (p *peers) ask(ctx context.Context, address string, wishes []wish) (parts map[string][]byte, err error) {
	body, _ := json.Marshal(wishes)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address+"/api/pictures", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set(relayedHeader, "1")
	if p.token != "" {
		request.Header.Set("Authorization", "Bearer "+p.token)
	}
	response, err := p.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized {
		return nil, errors.New("its token is not the same as this worker's")
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %s", address, response.Status)
	}
	return readForm(response.Header.Get("Content-Type"), io.LimitReader(response.Body, maxPeerReply))
}

func readForm(contentType string, body io.Reader) (map[string][]byte, error) {
	_, params, err := mime.ParseMediaType(contentType)
	if err != nil {
		return nil, err
	}
	parts := map[string][]byte{}
	for form := multipart.NewReader(body, params["boundary"]); ; {
		part, err := form.NextPart()
		if errors.Is(err, io.EOF) {
			return parts, nil
		}
		if err == nil {
			parts[part.FormName()], err = io.ReadAll(part)
		}
		if err != nil {
			return nil, err
		}
	}
}
