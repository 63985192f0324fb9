package main

import (
	"errors"
	"strings"
	"testing"
)

func TestOnlyTheFormatSteersTheTerminal(t *testing.T) {
	const text = "é 猫 \\ \" 👩\u200d🚒 \ufffd"
	got := layOut("%s\n%-*s|%v %q %.1f %s", "a\nb\r\x1b[2J\u009b\u202e\xff", 3, "c", errors.New("d\a"), "e\n", 0.25, laidOut("\n")+layOut("%s", text))
	if want := `a\nb\r\x1b[2J\u009b\u202e\xff` + "\n" + `c  |d\a "e\n" 0.2 ` + "\n" + text; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoVerbPrintsAFileNameRaw(t *testing.T) {
	const name = "./no\nsuch\x1b[2J"
	for _, args := range [][]string{{"eval", name}, {"doctor", "--device=cpu", "--model", name}, {"bench", "--device=cpu", "--model", name}, {"pull", "-" + name}} {
		var out strings.Builder
		if status := run(t.Context(), args, console{&out, &out}); status == 0 || strings.Contains(out.String(), "\x1b") || !strings.Contains(out.String(), `no\nsuch\x1b[2J`) {
			t.Errorf("%s: status %d, and %q", args[0], status, &out)
		}
	}
}
