// Package hub turns a model's name, or a folder, into files on disk.
//
// A published model is downloaded from Hugging Face once, at a pinned revision, and is checked against its SHA-256
// every time it is used. HF_ENDPOINT, HF_TOKEN and HF_HUB_OFFLINE mean what they mean to huggingface_hub.
package hub

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Model says where a model's files are.
type Model struct {
	// Name is the published name, or the last element of the folder's path.
	Name string
	// Dir is the absolute path of the folder that holds config.json and model.safetensors.
	Dir string
	// Published reports that the files were checked against the published hashes.
	Published bool
}

// Options adjusts [Resolve] and [Pull]. The zero value downloads silently.
type Options struct {
	// NoDownload makes a model that is not in the cache an error.
	NoDownload bool
	// Progress, if set, is called on the caller's goroutine as a file's bytes arrive, many times a second.
	// A download goes on from where the last one ended, or else starts again from zero.
	Progress func(file string, done, total int64)
	// Notify, if set, is told why a download waits.
	Notify func(text string)
}

// Resolve finds model, which is one of [Names] or else a folder, and downloads what the cache lacks.
// A damaged file in the cache is an error: only [Pull] replaces one. A complete cache is never written to.
func Resolve(ctx context.Context, model string, o Options) (Model, error) {
	r, published := catalog[model]
	if !published {
		return inFolder(model)
	}
	return inCache(ctx, model, r, o, func(problem error) bool { return errors.Is(problem, errMissing) })
}

// Pull downloads whichever files of the published model or detector name are missing from the cache or damaged.
func Pull(ctx context.Context, name string, o Options) (Model, error) {
	r, published := catalog[name]
	if !published {
		r, published = detectors[name]
	}
	if !published {
		return Model{}, fmt.Errorf("no published model is called %q: choose from %s", name, strings.Join(append(Names(), Detectors()...), ", "))
	}
	return inCache(ctx, name, r, o, func(problem error) bool {
		return errors.Is(problem, errMissing) || errors.Is(problem, errDamaged)
	})
}

// inCache checks each file of r in the cache, and downloads those whose problem is mendable.
func inCache(ctx context.Context, name string, r release, o Options, mendable func(error) bool) (Model, error) {
	dir, err := cacheDir(name, r)
	if err != nil {
		return Model{}, err
	}
	for _, f := range r.files {
		path := filepath.Join(dir, f.name)
		err := f.check(path)
		switch {
		case mendable(err):
			err = fetch(ctx, name, r, f, path, o)
		case errors.Is(err, errDamaged):
			err = fmt.Errorf("%w: run `masktrack pull %s` to replace it", err, name)
		}
		if err != nil {
			return Model{}, fmt.Errorf("model %s: %w", name, err)
		}
	}
	return Model{Name: name, Dir: dir, Published: true}, nil
}

// fetch downloads f to path, if downloads are allowed.
func fetch(ctx context.Context, name string, r release, f file, path string, o Options) error {
	if o.NoDownload {
		return fmt.Errorf("%s is missing and downloads are turned off: run `masktrack pull %s` first", path, name)
	}
	if variable, set := offline(); set {
		return fmt.Errorf("%s has to be downloaded, but %s is set: run `masktrack pull %s` without it", path, variable, name)
	}
	from, err := endpointFromEnvironment()
	if err != nil {
		return err
	}
	return f.store(ctx, path, func(part string) error {
		return (&download{from, r, f, part, o}).run(ctx)
	})
}
