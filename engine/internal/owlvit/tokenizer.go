package owlvit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	startToken = 49406
	endToken   = 49407
	endOfWord  = "</w>"
)

// words is how CLIP cuts text before it merges bytes. Its marks for the start and the end are text like any other here.
var words = regexp.MustCompile(`'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\v\x{85}\p{Z}\p{L}\p{N}]+`)

// A Tokenizer is CLIP's byte-pair encoding.
type Tokenizer struct {
	ids     map[string]int32
	ranks   map[[2]string]int // of the merges: the lowest goes first
	symbols [256]string       // how the files spell each byte
}

// ReadTokenizer reads vocab.json and merges.txt in a folder.
func ReadTokenizer(dir string) (*Tokenizer, error) {
	t := &Tokenizer{ranks: map[[2]string]int{}}
	vocabulary, err := os.ReadFile(filepath.Join(dir, "vocab.json"))
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(vocabulary, &t.ids); err != nil {
		return nil, fmt.Errorf("vocab.json: %w", err)
	}
	merges, err := os.ReadFile(filepath.Join(dir, "merges.txt"))
	if err != nil {
		return nil, err
	}
	for rank, line := range strings.Split(string(merges), "\n")[1:] { // after the version
		if left, right, ok := strings.Cut(line, " "); ok {
			t.ranks[[2]string{left, right}] = rank
		}
	}
	spare := rune(len(t.symbols))
	for b := range t.symbols {
		symbol := rune(b)
		if b <= ' ' || 0x7f <= b && b <= 0xa0 || b == 0xad { // those that Latin-1 does not print
			symbol, spare = spare, spare+1
		}
		t.symbols[b] = string(symbol)
	}
	return t, nil
}

// Encode gives the tokens of a text, between the start and end tokens. Its time is quadratic in a word's length.
func (t *Tokenizer) Encode(text string) []int32 {
	text = strings.ReplaceAll(norm.NFC.String(text), "İ", "i\u0307") // the one letter that is two in lower case
	tokens := []int32{startToken}
	for _, word := range words.FindAllString(strings.ToLower(text), -1) {
		for _, piece := range t.merge(word) {
			tokens = append(tokens, t.ids[piece])
		}
	}
	return append(tokens, endToken)
}

func (t *Tokenizer) merge(word string) []string {
	pieces := make([]string, len(word))
	for i := range pieces {
		pieces[i] = t.symbols[word[i]]
	}
	pieces[len(pieces)-1] += endOfWord
	for {
		at, lowest := -1, len(t.ranks)
		for i := range len(pieces) - 1 {
			if rank, ok := t.ranks[[2]string{pieces[i], pieces[i+1]}]; ok && rank < lowest {
				at, lowest = i, rank
			}
		}
		if at < 0 {
			return pieces
		}
		pieces = slices.Replace(pieces, at, at+2, pieces[at]+pieces[at+1])
	}
}
