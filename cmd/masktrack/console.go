package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// A console is where a verb writes: its result to out, and its progress to log. Any argument may hold a file's name, so
// only the format, and what is laidOut, can break a line or steer the terminal.
type console struct{ out, log io.Writer }

func (c console) printf(format string, args ...any) {
	_, _ = io.WriteString(c.out, string(layOut(format, args...)))
}

func (c console) logf(format string, args ...any) {
	_, _ = io.WriteString(c.log, string(layOut(format, args...)))
}

// printJSON prints a result as one line.
func (c console) printJSON(result any) error { return json.NewEncoder(c.out).Encode(result) }

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// laidOut is text, or an error, that is printed as it is.
type laidOut string

func (l laidOut) Error() string { return string(l) }

// layOut is fmt.Sprintf with the arguments' control characters written as escapes, such as \n and \x1b.
func layOut(format string, args ...any) laidOut {
	if false {
		_ = fmt.Sprintf(format, args...) // has vet check the callers
	}
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case laidOut, int: // which may be a width
			safe[i] = arg
		default:
			safe[i] = escaped{arg}
		}
	}
	return laidOut(fmt.Sprintf(format, safe...))
}

type escaped struct{ value any }

func (e escaped) Format(out fmt.State, verb rune) {
	for text := fmt.Sprintf(fmt.FormatString(out, verb), e.value); text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		if !utf8.ValidString(char) || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			char = strings.Trim(strconv.Quote(char), `"`)
		}
		_, _ = io.WriteString(out, char)
		text = text[size:]
	}
}
