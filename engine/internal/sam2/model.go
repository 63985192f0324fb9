// Package sam2 builds the ONNX graphs of SAM 2.1 or EdgeTAM from a checkpoint in transformers' format.
//
// Each sub-network has a file, with a type that mirrors its weights, a function that loads them and applies the exact
// rewrites that concern it, and a forward method. Shapes are in comments: B is the batch, N the number of tokens at
// stride 16, C the width of the features (256) and M the width of a memory (64).
package sam2

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"masktrack/engine/internal/graph"
)

// The files of a checkpoint.
const (
	ConfigFile  = "config.json"
	WeightsFile = "model.safetensors"
)

// A Model is a checkpoint, rewritten and ready to be built into graphs.
type Model struct {
	Config     Config
	Parameters int    // that were read
	Digest     uint32 // of the first few of each tensor, which tells one checkpoint from another

	fused     bool // see Fuse
	trunk     trunk
	neck      neck
	attention memoryAttention
	prompts   promptEncoder
	decoder   decoder
	encoder   memoryEncoder
}

// Load reads the checkpoint in a folder.
func Load(dir string) (*Model, error) {
	text, err := os.ReadFile(filepath.Join(dir, ConfigFile))
	if err != nil {
		return nil, err
	}
	config, err := ParseConfig(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, ConfigFile), err)
	}
	source, err := readWeights(dir)
	if err != nil {
		return nil, err
	}
	model, err := New(config, source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return model, nil
}

// ParseConfig reads and checks the text of a config.json.
func ParseConfig(text []byte) (Config, error) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	var c Config
	err := json.Unmarshal(text, &c)
	if err == nil && c.IsEdgeTAM() { // again, over its defaults
		c = EdgeTAM()
		err = json.Unmarshal(text, &c)
	}
	if err != nil {
		return c, err
	}
	return c, c.check()
}

// New makes a model from the tensors that config calls for.
func New(config Config, source Source) (m *Model, err error) {
	defer catchWeightError(&err)
	m, c := &Model{Config: config}, &config
	w := weights{source: func(name string, shape []int) ([]float32, error) {
		m.Parameters += graph.Elements(shape)
		values, err := source(name, shape)
		first, _ := binary.Append(nil, binary.LittleEndian, values[:min(len(values), 16)])
		m.Digest ^= crc32.ChecksumIEEE(append(first, name...))
		return values, err
	}}
	m.trunk = loadTrunk(w, c)
	m.prompts = loadPromptEncoder(w, c)
	m.decoder = loadDecoder(w, c)
	m.neck = loadNeck(w, c)
	m.attention = loadMemoryAttention(w, c, m.prompts.noMask)
	m.encoder = loadMemoryEncoder(w, c)
	return m, nil
}

// ForPrompts is the little of the model that Tokens and Times need. Keeping only that lets the rest of the
// weights go once the runtime has its own copies.
func (m *Model) ForPrompts() *Model {
	attention := m.attention
	attention.layers, attention.rotaries = nil, nil
	return &Model{
		Config:    m.Config,
		prompts:   m.prompts,
		attention: attention,
		decoder:   decoder{learned: m.decoder.learned, transformer: twoWay{blocks: m.decoder.transformer.blocks[:1]}},
	}
}
