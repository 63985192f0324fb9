package detect

import (
	"context"
	"fmt"
	"strings"

	"masktrack/engine/internal/owlvit"
)

// maxPhraseBytes is more than any phrase that fits the model has, and bounds the tokenizer's time.
const maxPhraseBytes = 512

// cachedPhrases is how many phrases' embeddings are kept, at 2 kB each.
const cachedPhrases = 1024

// A key is a phrase's tokens, and zeros after them.
type key [owlvit.MaxTokens]int32

const person = "a person"

// wording gives a phrase the indefinite article, in place of any other. The model's confidence depends on that far more
// than on the picture: the same pedestrian is about 0.12 as "person" and 0.55 as "a person".
func wording(phrase string) string {
	text := bare(phrase)
	switch {
	case len(classesOf(text, []string{"person"})) > 0: // "people" itself gets a tenth of the confidence
		return person
	case strings.IndexAny(text, "aeiou") == 0:
		return "an " + text
	}
	return "a " + text
}

func (m *owlModel) tokenize(phrase string) ([]int32, error) {
	const added = 3 // the start, the article and the end
	if len(phrase) <= maxPhraseBytes {
		if tokens := m.tokenizer.Encode(wording(phrase)); len(tokens) == added {
			return nil, fmt.Errorf("the phrase %q has no words", phrase)
		} else if len(tokens) <= owlvit.MaxTokens {
			return tokens, nil
		}
	}
	return nil, fmt.Errorf("the phrase %.60q is too long: the built-in finder reads %d tokens, which is about ten English words",
		phrase, owlvit.MaxTokens-added)
}

func (m *owlModel) embed(ctx context.Context, tokens []int32) ([]float32, error) {
	var padded key
	copy(padded[:], tokens)
	embedding, known := m.phrases.Get(padded)
	if !known {
		copy(view[int32](m.text.input), padded[:])
		if err := m.text.run(ctx, 1); err != nil {
			return nil, err
		}
		embedding = owlvit.Phrase(m.text.outputs[0], len(tokens))
		m.phrases.Add(padded, embedding)
	}
	return embedding, nil
}
