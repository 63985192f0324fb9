package detect

import (
	"maps"
	"slices"

	"masktrack/engine/internal/owlvit"
)

// cachedPhrases is how many phrases' embeddings are kept, at 2 kB each.
const cachedPhrases = 1024

// A cache keeps the embeddings that were used last.
type cache struct {
	entries map[key]*entry
	uses    int
}

// A key is a phrase's tokens, and zeros after them.
type key [owlvit.MaxTokens]int32

type entry struct {
	phrase    key
	embedding []float32
	used      int
}

// get gives a phrase's embedding, from embed if it is not kept.
func (c *cache) get(phrase key, embed func() ([]float32, error)) ([]float32, error) {
	e := c.entries[phrase]
	if e == nil {
		embedding, err := embed()
		if err != nil {
			return nil, err
		}
		if len(c.entries) == cachedPhrases {
			oldest := slices.MinFunc(slices.Collect(maps.Values(c.entries)), func(a, b *entry) int { return a.used - b.used })
			delete(c.entries, oldest.phrase)
		}
		e = &entry{phrase: phrase, embedding: embedding}
		c.entries[phrase] = e
	}
	c.uses++
	e.used = c.uses
	return e.embedding, nil
}
