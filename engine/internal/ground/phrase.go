package ground

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const maxPhrase = 1024 // bytes

// plain makes a phrase safe to put in a prompt. Servers do not escape prompts, and models' control tokens are written
// in angle or square brackets (<image>, <|im_end|>, [INST]), so those become round. Tokenizers fold compatibility forms
// such as a full-width <, so we fold them first.
func plain(phrase string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case r == '<' || r == '[':
			return '('
		case r == '>' || r == ']':
			return ')'
		case unicode.IsControl(r):
			return ' '
		}
		return r
	}, norm.NFKC.String(phrase))), " ")
}

// letters is what is left of a phrase however a tokenizer has respaced it.
func letters(phrase string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, phrase)
}
