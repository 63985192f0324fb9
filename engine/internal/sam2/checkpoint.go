package sam2

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// IndexFile takes the place of WeightsFile in a checkpoint that is cut into shards. It says which holds each tensor.
const IndexFile = WeightsFile + ".index.json"

// readWeights opens the tensors in a folder. Like transformers, it prefers the single file.
func readWeights(dir string) (Source, error) {
	source, err := readSafetensors(filepath.Join(dir, WeightsFile))
	if !errors.Is(err, fs.ErrNotExist) {
		return source, err
	}
	path := filepath.Join(dir, IndexFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var index struct {
		Files map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(string(text), "\ufeff")), &index); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	shards := map[string]Source{}
	for _, file := range index.Files {
		if !filepath.IsLocal(file) {
			return nil, fmt.Errorf("%s names %q, which is not in its folder", path, file)
		}
		if shards[file] == nil {
			if shards[file], err = readSafetensors(filepath.Join(dir, file)); err != nil {
				return nil, err
			}
		}
	}
	return func(name string, shape []int) ([]float32, error) {
		if file, ok := index.Files[name]; ok {
			return shards[file](name, shape)
		}
		return nil, fmt.Errorf("tensor %s is missing", name)
	}, nil
}
