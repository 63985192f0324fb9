package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const folderContents = configFile + " and " + weightsFile

// inFolder checks that path is a folder with a model's files in it. What the files hold is for their reader to judge.
func inFolder(path string) (Model, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Model{}, fmt.Errorf("model %q is neither a published model nor a folder: choose from %s, or name a folder that holds %s",
			path, strings.Join(Names(), ", "), folderContents)
	case err != nil:
		return Model{}, fmt.Errorf("model folder: %w", err)
	case !info.IsDir():
		return Model{}, fmt.Errorf("model %q is a file: name the folder that holds %s", path, folderContents)
	}
	dir, err := filepath.Abs(path)
	if err != nil {
		return Model{}, fmt.Errorf("model folder: %w", err)
	}
	weights := weightsFile
	if _, err := os.Stat(filepath.Join(dir, indexFile)); err == nil {
		weights = indexFile
	}
	for _, name := range []string{configFile, weights} {
		info, err := os.Stat(filepath.Join(dir, name))
		switch {
		case errors.Is(err, fs.ErrNotExist), err == nil && !info.Mode().IsRegular():
			return Model{}, fmt.Errorf("model folder %s has no file %s: it must hold %s, as transformers' save_pretrained writes them",
				dir, name, folderContents)
		case err != nil:
			return Model{}, fmt.Errorf("model folder: %w", err)
		}
	}
	return Model{Name: filepath.Base(dir), Dir: dir}, nil
}
