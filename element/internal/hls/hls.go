// Package hls reads an HTTP Live Streaming playlist's segments as one stream of bytes. It speaks nothing but HTTP, whereas
// GStreamer's own demuxers open any file that a playlist names.
package hls

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"time"
)

const (
	maxPlaylistBytes  = 8 << 20
	maxEncryptedBytes = 128 << 20 // of a segment, which is decrypted whole
	headStart         = 3         // segments from a live playlist's end, as RFC 8216 asks
)

// A Status is an HTTP status that is a refusal.
type Status int

func (s Status) Error() string { return fmt.Sprintf("HTTP status %d", int(s)) }

type reader struct {
	client *http.Client
	origin *url.URL // whose login goes to its own host, and to no other
}

// Copy writes the stream until its playlist ends, and then returns nil. A login in the address is sent as basic authentication.
func Copy(ctx context.Context, to io.Writer, address string) error {
	at, err := url.Parse(address)
	if err != nil {
		return errors.New("the address is not a URL")
	}
	jar, _ := cookiejar.New(nil) // which cannot fail
	r := reader{&http.Client{Jar: jar}, at}
	list, base, err := r.load(ctx, at)
	if err == nil && list.variant != "" {
		if at, err = base.Parse(list.variant); err == nil {
			list, base, err = r.load(ctx, at)
		}
	}
	var next int64
	if n := len(list.segments); n > headStart && !list.ended {
		next = list.segments[n-headStart].number
	}
	for header := (piece{}); err == nil; list, base, err = r.load(ctx, at) {
		due := time.After(max(list.target/2, 250*time.Millisecond))
		for _, s := range list.segments {
			if s.number < next {
				continue
			}
			if s.header != header && s.header.uri != "" {
				header, err = s.header, r.copy(ctx, to, base, s.header)
			}
			if err == nil {
				err = r.copy(ctx, to, base, s.piece)
			}
			if err != nil {
				return err
			}
			next = s.number + 1
		}
		if list.ended {
			return nil
		}
		select {
		case <-ctx.Done():
		case <-due:
		}
	}
	return err
}

// load also returns where the playlist was found, after any redirects.
func (r reader) load(ctx context.Context, at *url.URL) (playlist, *url.URL, error) {
	reply, err := r.get(ctx, at, piece{})
	if err != nil {
		return playlist{}, nil, err
	}
	defer reply.Body.Close()
	text, err := readAtMost(reply.Body, maxPlaylistBytes)
	if err != nil {
		return playlist{}, nil, err
	}
	list, err := parse(string(text))
	return list, reply.Request.URL, err
}

func (r reader) get(ctx context.Context, base *url.URL, p piece) (*http.Response, error) {
	at, err := base.Parse(p.uri)
	if err != nil || at.Scheme != "http" && at.Scheme != "https" {
		return nil, errors.New("the playlist names something that is not an HTTP address")
	}
	if at.Scheme == r.origin.Scheme && at.Host == r.origin.Host {
		at.User = r.origin.User
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, at.String(), nil)
	if err != nil {
		return nil, err
	}
	want := http.StatusOK
	if p.length > 0 {
		want = http.StatusPartialContent
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", p.offset, p.offset+p.length-1))
	}
	reply, err := r.client.Do(request)
	if err == nil && reply.StatusCode != want {
		reply.Body.Close()
		return nil, Status(reply.StatusCode)
	}
	return reply, err
}

func (r reader) copy(ctx context.Context, to io.Writer, base *url.URL, p piece) error {
	var key bytes.Buffer
	if p.key != "" {
		if err := r.copy(ctx, limited{&key, aes.BlockSize}, base, piece{uri: p.key}); err != nil {
			return err
		}
	}
	reply, err := r.get(ctx, base, p)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if p.key == "" {
		_, err = io.Copy(to, reply.Body)
		return err
	}
	data, err := readAtMost(reply.Body, maxEncryptedBytes)
	if err != nil {
		return err
	}
	block, err := aes.NewCipher(key.Bytes())
	if err != nil || len(data) == 0 || len(data)%aes.BlockSize != 0 {
		return errors.New("a segment of the stream cannot be decrypted")
	}
	cipher.NewCBCDecrypter(block, p.iv[:]).CryptBlocks(data, data)
	_, err = to.Write(data[:len(data)-min(int(data[len(data)-1]), aes.BlockSize)]) // without its padding
	return err
}

func readAtMost(from io.Reader, limit int) ([]byte, error) {
	var data bytes.Buffer
	_, err := io.Copy(limited{&data, limit}, from)
	return data.Bytes(), err
}

// limited is a buffer that takes only so many bytes.
type limited struct {
	buffer *bytes.Buffer
	limit  int
}

func (l limited) Write(data []byte) (int, error) {
	if l.buffer.Len()+len(data) > l.limit {
		return 0, fmt.Errorf("a part of the stream is longer than the limit of %d bytes", l.limit)
	}
	return l.buffer.Write(data)
}
