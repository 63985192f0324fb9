// Package ground asks a grounding server, which the user runs, where phrases are on a frame.
package ground

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"

	"golang.org/x/sync/errgroup"

	"masktrack/engine/command"
	"masktrack/engine/internal/find"
	geometry "masktrack/internal/box"
)

const (
	maxPhrases = command.MaxPhrases
	maxBoxes   = 256  // for one phrase
	maxText    = 4096 // bytes of the server's words, for one phrase
	maxClass   = 256  // bytes of a name that the server gives
)

// A protocol is one kind of server's requests and replies.
type protocol interface {
	// size is that of the picture to send for a frame.
	size(frame image.Point) image.Point
	// request asks for one phrase, which is plain, or with none for whatever is there.
	request(s upload, phrase string) (contentType string, body []byte, err error)
	// parse reads the reply to that request.
	parse(reply []byte, sent image.Point, phrase string) (sighting, error)
}

// A sighting is what one reply says.
type sighting struct {
	things []thing
	text   string
}

type thing struct {
	name string // the server's, if it was asked for no phrase
	box  box
}

// A Finder is a client of one server.
type Finder struct {
	protocol protocol
	server   *server
	guesses  bool // so its boxes are taken only for what the user has said is there
}

var _ find.Finder = (*Finder)(nil)

// Close does nothing: no connection outlives its request.
func (f *Finder) Close() {}

// Find sends the frame once for each phrase. If one request fails they all do, since an answer that lacked a phrase
// would say that its objects had left. Servers give no confidence, so the query's is not used. Only ctx
// bounds the wait.
func (f *Finder) Find(ctx context.Context, q find.Query) (find.Answer, error) {
	if q.Following && f.guesses {
		return find.Answer{}, fmt.Errorf("%s draws a box for a thing that is absent, so follow would start objects that are not there: "+
			"use find or another finder, or add ?follow=true to its address if what you follow is always in view", f.server.name)
	}
	phrases, err := f.phrases(q.Phrases)
	if err != nil {
		return find.Answer{}, err
	}
	if err := ctx.Err(); err != nil {
		return find.Answer{}, err
	}
	s, err := newUpload(q.Picture, q.Size, f.protocol.size(q.Size))
	if err != nil {
		return find.Answer{}, fmt.Errorf("preparing the frame for %s: %w", f.server.name, err)
	}
	sightings, err := f.ask(ctx, s, phrases)
	if err != nil {
		if ctx.Err() != nil {
			return find.Answer{}, ctx.Err()
		}
		// The cause is not wrapped, since it may quote a server that echoes its credentials.
		return find.Answer{}, fmt.Errorf("%s %s", f.server.name, f.server.quote(err.Error(), maxError))
	}
	return f.answer(q, sightings), nil
}

// phrases gives what to ask for, a request each.
func (f *Finder) phrases(given []string) ([]string, error) {
	if len(given) == 0 {
		if _, captions := f.protocol.(kosmos); !captions {
			return nil, fmt.Errorf("%s needs a phrase to look for", f.server.name)
		}
		return []string{""}, nil
	}
	if len(given) > maxPhrases {
		return nil, fmt.Errorf("%d phrases are too many: a server is asked for at most %d", len(given), maxPhrases)
	}
	phrases := make([]string, len(given))
	for i, phrase := range given {
		if len(phrase) > maxPhrase {
			return nil, fmt.Errorf("a phrase of %d bytes is too long: the most is %d", len(phrase), maxPhrase)
		}
		if phrases[i] = plain(phrase); letters(phrases[i]) == "" {
			return nil, fmt.Errorf("the phrase %q has no words in it", phrase)
		}
	}
	return phrases, nil
}

func (f *Finder) ask(ctx context.Context, s upload, phrases []string) ([]sighting, error) {
	sightings := make([]sighting, len(phrases))
	group, ctx := errgroup.WithContext(ctx)
	for i, phrase := range phrases {
		group.Go(func() error {
			reply, err := f.server.post(ctx, func() (string, []byte, error) { return f.protocol.request(s, phrase) })
			if err != nil {
				return err
			}
			if sightings[i], err = read(f.protocol, reply, s.size, phrase); err != nil {
				return fmt.Errorf("gave a reply that cannot be used: %w", err)
			}
			return nil
		})
	}
	return sightings, group.Wait()
}

// read parses a reply. If the reply has words but no sense, they end the error.
func read(p protocol, reply []byte, sent image.Point, phrase string) (sighting, error) {
	s, err := p.parse(reply, sent, phrase)
	if err == nil && len(s.things) > maxBoxes {
		err = fmt.Errorf("it has %d boxes, and the most is %d", len(s.things), maxBoxes)
	}
	if err != nil && s.text != "" {
		return sighting{}, errors.New(err.Error() + "; it said: " + s.text)
	}
	return s, err
}

// answer joins the sightings. Of boxes round the same thing, the first is kept.
func (f *Finder) answer(q find.Query, sightings []sighting) find.Answer {
	var a find.Answer
	var texts []string
	for i, s := range sightings {
		if s.text != "" {
			texts = append(texts, f.server.quote(s.text, maxText))
		}
		for _, t := range s.things {
			b := t.box.on(q.Size)
			if geometry.Area(b) == 0 || b.among(a.Detections) {
				continue
			}
			class := f.server.quote(t.name, maxClass)
			if len(q.Phrases) > 0 {
				class = q.Phrases[i]
			}
			a.Detections = append(a.Detections, find.Detection{Class: class, Box: b, Confidence: 1})
		}
	}
	a.Text = strings.Join(texts, "\n")
	return a
}

// Requests is the most that are in flight at once.
func (f *Finder) Requests() int { return cap(f.server.turns) }
